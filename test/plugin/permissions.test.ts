import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { grantConsentsRpc } from "../../src/contracts/permissions";
import { createPathWithoutSandbox, findOpenRequest, startPermissionFixture } from "../support/permissions";

const SUCCEEDING_SCRIPT = "#!/bin/sh\nexit 0\n";

/** The role is named after its provider. */
function buildConfinedRole(provider, writePaths = ["src/ui"]) {
  return { name: provider, provider, folders: writePaths, confined: true };
}

function buildAllowActions(actionIds) {
  return actionIds.map((id) => ({ id, label: id, behavior: "allow" }));
}

function hasProjectFile(fixture, path) {
  return existsSync(join(fixture.root, path));
}

/** A stub of bubblewrap makes the tests behave the same on every Linux machine. */
async function startAppliedTeam(roles, options = {}) {
  const env = { PATH: createPathWithoutSandbox({ bwrap: SUCCEEDING_SCRIPT }) };
  const fixture = await startPermissionFixture({ roles, env, ...options });
  await fixture.applyTeam();
  return fixture;
}

/** Expects that the plugin leaves the request of `sendRequest` to the user, and then denies it as the user. */
async function expectLeftToUser(fixture, turn, sendRequest, description?) {
  const response = sendRequest();
  await fixture.waitUntil(async () => (await fixture.getAgent(turn.agent.id)).pendingPermissions[0]);
  const request = await findOpenRequest(fixture, turn);
  expect(request, description).toBeDefined();
  const agent = fixture.paseo.agents.ref(turn.agent.id);
  await agent.respondToPermission({ requestId: request.id, response: { behavior: "deny" } });
  await response;
}

describe("modes and consents", () => {
  test.for(["0.13", "later"])(
    "an unconfined editor starts in its provider's automatic mode on %s",
    async (profile) => {
      const providers = ["claude", "codex", "opencode", "cursor", "pi", "antigravity"];
      const roles = providers.map((provider) => ({ name: provider, provider }));
      const fixture = await startAppliedTeam(roles, { profile });
      const settingsByProvider = {};
      for (const provider of providers) {
        const { modeId, featureValues } = await fixture.runInRoleTurn(provider, (turn) => turn.config);
        settingsByProvider[provider] = [modeId, featureValues?.auto_accept];
      }
      expect(settingsByProvider).toEqual({
        claude: ["auto", undefined],
        codex: ["auto-review", undefined],
        opencode: ["build", true],
        cursor: ["agent", true],
        pi: [undefined, undefined],
        antigravity: ["full-access", undefined],
      });
    },
  );

  test("a mode that never asks needs consent, which survives a restart", async () => {
    const fixture = await startPermissionFixture({ roles: [{ name: "a", provider: "antigravity" }] });

    async function listMissingConsents(teammate) {
      const { consents } = await fixture.previewPermissions(teammate);
      return consents.map(({ id }) => id).sort();
    }

    const requiredIds = ["mode:antigravity:full-access", "readOnly:antigravity"];
    expect(await listMissingConsents({ provider: "antigravity" })).toEqual(requiredIds);
    expect(await listMissingConsents({ provider: "opencode" })).toEqual(["autoAccept:opencode"]);
    expect(await listMissingConsents({ provider: "claude" })).toEqual([]);
    await expect(fixture.applyTeam(undefined, [])).rejects.toThrow(/consent/i);
    expect((await fixture.paseo.agents.list()).entries).toEqual([]);

    await fixture.call(grantConsentsRpc, { ids: requiredIds });
    await fixture.restartDaemon();
    expect(await listMissingConsents({ provider: "antigravity" })).toEqual([]);
    expect(await listMissingConsents({ provider: "cursor", authority: "read-only" })).toEqual([
      "readOnly:cursor",
    ]);
    await fixture.applyTeam(undefined, []);
  });

  test("a draft shows its enforcement level and mode, also for a provider alias", async () => {
    const fixture = await startAppliedTeam([buildConfinedRole("claude")]);
    fixture.setProvider("alias", { extends: "codex" });

    async function summarizePreview(teammate) {
      const { enforcement, mode } = await fixture.previewPermissions(teammate);
      return [
        enforcement.level,
        mode,
        ...enforcement.notes.map(({ key }) => key.replace("authority.note.", "")),
      ];
    }

    const expectedSummaries = [
      [buildConfinedRole("claude"), ["enforced", "Always Ask"]],
      [buildConfinedRole("claude", ["a.json"]), ["enforced", "Always Ask", "shellLocked"]],
      [buildConfinedRole("alias"), ["enforced", "Default Permissions", "subagents", "localNetwork"]],
      [
        buildConfinedRole("codex", ["src", "other/a.txt"]),
        ["partly", "Default Permissions", "filesAsk", "subagents", "localNetwork"],
      ],
      [buildConfinedRole("opencode"), ["partly", "Build", "shellAsks"]],
      [buildConfinedRole("cursor"), ["checked", "Agent", "unenforced"]],
      [{ provider: "cursor", authority: "read-only" }, ["checked", "Ask", "unenforced"]],
      [{ provider: "claude", folders: ["src"] }, ["checked", "Auto mode", "unconfined"]],
    ];
    for (const [teammate, expectedSummary] of expectedSummaries) {
      expect(await summarizePreview(teammate)).toEqual(expectedSummary);
    }
    await fixture.previewPermissions(buildConfinedRole("codex", ["missing/directory"]));
    expect(hasProjectFile(fixture, "missing")).toBe(false);
    await expect(fixture.previewPermissions({ provider: "unknown" })).rejects.toThrow("providerUnknown");
  });
});

describe.each(["claude", "opencode", "cursor"])("requests of a confined %s role", (provider) => {
  test("are evaluated by their real path", async () => {
    const fixture = await startAppliedTeam([buildConfinedRole(provider, ["src/ui", "notes.md"])]);
    symlinkSync("../../other/absent.txt", join(fixture.root, "src/ui/dangling"));
    symlinkSync("a.txt", join(fixture.root, "src/ui/inner"));
    const allowedPaths = ["src/ui/a.txt", "src/ui/new/deep/b.txt", "src/ui/inner", "notes.md"];
    const deniedPaths = [
      "other/b.txt",
      "src/ui-kit/b.txt",
      "src/UI/b.txt",
      "src/ui/link/b.txt",
      "src/ui/dangling",
      "notes.md.bak",
    ];
    const writtenPaths = [];
    await fixture.runInRoleTurn(provider, async (turn) => {
      for (const path of [...allowedPaths, ...deniedPaths]) {
        const isWritten = await turn.write(join(fixture.root, path), "new");
        if (isWritten) writtenPaths.push(path);
      }
    });
    expect(writtenPaths).toEqual(allowedPaths);
    expect(hasProjectFile(fixture, "other/b.txt")).toBe(false);
    expect(hasProjectFile(fixture, "other/absent.txt")).toBe(false);
  });

  test("are left to the user if they write settings or cannot be resolved", async () => {
    const fixture = await startAppliedTeam([buildConfinedRole(provider)]);
    symlinkSync("loop", join(fixture.root, "src/ui/loop"));
    await fixture.runInRoleTurn(provider, async (turn) => {
      for (const path of [".git/hooks/pre-commit", ".claude/settings.json", "opencode.json", "loop/a.txt"]) {
        await expectLeftToUser(
          fixture,
          turn,
          () => turn.write(join(fixture.root, "src/ui", path), "new"),
          path,
        );
      }
    });
  });
});

test("a denial says how to proceed, and an allow applies to one call", async () => {
  const fixture = await startAppliedTeam([buildConfinedRole("opencode")]);
  // `join` would remove `..`.
  const toAbsolutePath = (path) => `${fixture.root}/${path}`;
  const actions = buildAllowActions(["allow_always", "allow_once"]);
  await fixture.runInRoleTurn("opencode", async (turn) => {
    function requestEdit(path, otherMetadata = {}) {
      const metadata = { filepath: toAbsolutePath(path), ...otherMetadata };
      return turn.request({ name: "edit", kind: "tool", input: { metadata }, actions });
    }

    expect(await requestEdit("src/ui/b.txt")).toEqual({ behavior: "allow", selectedActionId: "allow_once" });
    expect((await requestEdit("src/ui/../b.txt")).message).toMatch(/src\/b.txt is outside.*src\/ui.*owner/);
    expect((await requestEdit("src/ui/link/../b.txt")).behavior).toBe("deny");
    const files = [{ filePath: toAbsolutePath("src/ui/a.txt"), movePath: toAbsolutePath("other/b.txt") }];
    expect((await requestEdit("src/ui/a.txt", { files })).behavior).toBe("deny");
  });
});

test("OpenCode 2's requests are evaluated by every line of their description", async () => {
  const fixture = await startAppliedTeam([buildConfinedRole("opencode")]);
  const actions = buildAllowActions(["always", "once"]);
  await fixture.runInRoleTurn("opencode", async (turn) => {
    const sendRequest = (name, lines) =>
      turn.request({ name, kind: "tool", description: lines.join("\n"), actions });
    const allowOnce = { behavior: "allow", selectedActionId: "once" };
    expect(await sendRequest("edit", ["src/ui/a.txt", "src/ui/새 파일.txt"])).toEqual(allowOnce);
    expect((await sendRequest("edit", ["src/ui/a.txt", "other/a.txt"])).behavior).toBe("deny");
    expect(await sendRequest("shell", ["git status", "pwd"])).toEqual(allowOnce);
    await expectLeftToUser(fixture, turn, () => sendRequest("shell", ["ls", "> other/a.txt"]));
  });
});

test("a shell with no sandbox runs only read-only commands without asking", async () => {
  const fixture = await startAppliedTeam([buildConfinedRole("opencode")], { team: { checks: ["node -v"] } });
  const askingCommands = [
    "node -v",
    "true; > other/b.txt",
    "node -v > other/b.txt",
    "git diff --output=other/b.txt",
    "ls\necho > other/b.txt",
  ];
  await fixture.runInRoleTurn("opencode", async (turn) => {
    expect(await turn.shell("git status --short")).toBe(true);
    for (const command of askingCommands) {
      await expectLeftToUser(fixture, turn, () => turn.shell(command), command);
    }
  });
});

test("an ACP agent runs the project's exact checks without asking", async () => {
  const fixture = await startAppliedTeam([buildConfinedRole("cursor")], { team: { checks: ["node -v"] } });
  const toolCall = { kind: "execute", rawInput: { command: "node -v" } };
  const request = { name: "execute", kind: "tool", metadata: { rawRequest: { toolCall } } };
  expect(await fixture.runInRoleTurn("cursor", (turn) => turn.request(request))).toEqual({
    behavior: "allow",
  });
});

describe.each(["0.13", "later", "opencode2"])("on Paseo %s", (profile) => {
  test.each(["claude", "codex", "opencode"])(
    "a restart grants %s no further permissions",
    async (provider) => {
      const fixture = await startAppliedTeam([buildConfinedRole(provider)], { profile });

      async function attemptWrites(turn) {
        const canWriteInside = await turn.write(join(fixture.root, "src/ui/b.txt"), "new");
        const canWriteOutside = await turn.write(join(fixture.root, "other/b.txt"), "new");
        return { agentId: turn.agent.id, canWriteInside, canWriteOutside };
      }

      async function probeBothAgents() {
        const editor = await fixture.runInRoleTurn(provider, attemptWrites);
        const reviewer = await fixture.runInRoleTurn(provider, attemptWrites, "review");
        return { editor, reviewer };
      }

      const initialResults = await probeBothAgents();
      expect(initialResults).toMatchObject({
        editor: { canWriteInside: true, canWriteOutside: false },
        reviewer: { canWriteInside: false, canWriteOutside: false },
      });
      await fixture.restartDaemon();
      expect(await probeBothAgents()).toEqual(initialResults);
    },
  );

  test("a read-only OpenCode agent is restricted before the plugin's first message", async () => {
    const lead = { provider: "opencode", authority: "read-only" };
    const fixture = await startPermissionFixture({ lead, roles: [buildConfinedRole("claude")], profile });
    const { agentId } = await fixture.applyTeam();
    fixture.script(async (turn) => String(await turn.write("other/b.txt", "new")));
    const { lastMessage } = await fixture.paseo.agents.ref(agentId).run("Write it.");
    expect(lastMessage).toBe("false");
    expect(hasProjectFile(fixture, "other/b.txt")).toBe(false);
  });
});

test("each task restores the required mode", async () => {
  const fixture = await startAppliedTeam([buildConfinedRole("claude")]);
  const agentId = await fixture.runInRoleTurn("claude", (turn) => turn.agent.id);
  await fixture.requestAsApp("setMode", { agentId, modeId: "bypassPermissions" });
  expect(await fixture.runInRoleTurn("claude", (turn) => turn.agent.currentModeId)).toBe("default");
});

test.runIf(process.platform === "linux").each([
  ["missing", {}],
  ["blocked", { bwrap: '#!/bin/sh\n[ "$1" = --version ]\n', socat: SUCCEEDING_SCRIPT }],
])("with the sandbox %s, Apply reports it and the shell asks the user", async (state, scriptsByName) => {
  const roles = [buildConfinedRole("claude"), buildConfinedRole("codex")];
  const fixture = await startAppliedTeam(roles, { env: { PATH: createPathWithoutSandbox(scriptsByName) } });
  const expectedSummary = ["partly", `authority.sandbox.${state}`];
  const { plan } = await fixture.reviewTeam();
  const summaries = plan.roles.map(({ hold: enforcement }) => [enforcement.level, enforcement.notes[0].key]);
  expect(summaries).toEqual([expectedSummary, expectedSummary]);
  for (const { name } of roles) {
    await fixture.runInRoleTurn(name, (turn) =>
      expectLeftToUser(fixture, turn, () => turn.shell(`echo new > ${fixture.root}/other/b.txt`)),
    );
  }
  expect(hasProjectFile(fixture, "other/b.txt")).toBe(false);
});
