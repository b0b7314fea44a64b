// How the plugin reads the providers' own settings. test/engines/settings.test.ts checks the result on real providers.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/files";
import { findOpenRequest, startPermissionFixture } from "../support/permissions";

const CLAUDE_SETTINGS_PATH = ".claude/settings.json";

function buildConfinedRole(provider) {
  return { name: "ui", provider, folders: ["src/ui"], confined: true };
}

function startWithConfinedRole(provider, options = {}) {
  return startPermissionFixture({ roles: [buildConfinedRole(provider)], ...options });
}

function readProviderOptions(fixture) {
  return fixture.runInRoleTurn("ui", (turn) => turn.config.providerOptions);
}

/** Returns the enforcement level, followed by the ids of the missing consents. */
async function summarizePermissions(fixture, teammate) {
  const { enforcement, consents } = await fixture.previewPermissions(teammate);
  return [enforcement.level, ...consents.map(({ id }) => id)];
}

describe("a settings file that cannot be read", () => {
  test.for([
    ["claude", CLAUDE_SETTINGS_PATH, '{ "env": { "KEY": secret-value } }', /Unexpected token/],
    ["claude", CLAUDE_SETTINGS_PATH, '{\n// A comment\n"permissions": {} }', /position 2/],
    ["claude", ".claude/settings.local.json", '{ "permissions": { "deny": "Read" } }', /permissions\.deny/],
    ["claude", CLAUDE_SETTINGS_PATH, Buffer.from("\uFEFF{}", "utf16le"), /UTF-16/],
    ["codex", ".codex/config.toml", 'key = "secret-value', /TOML/],
    ["opencode", "opencode.jsonc", '{ "permission": { "bash": ', /JSON/],
    [
      "opencode",
      "opencode.json",
      '{ "permission": { "bash": { "rm *": "never" } } }',
      /permission\.bash\.rm/,
    ],
    ["opencode", ".opencode/agent/build.md", "---\npermission: [\n---\n", /line \d/],
  ])("stops a restricted %s role and names %s", async ([provider, path, content, expectedCause]) => {
    const fixture = await startWithConfinedRole(provider);
    writeFiles(fixture.root, { [path]: content });
    const { failure } = await fixture.previewPermissions(buildConfinedRole(provider)).catch((error) => error);
    const { key, values } = failure.reason;
    expect([key, values.file]).toEqual(["authority.settingsUnreadable", join(fixture.root, path)]);
    expect(values.cause).toMatch(expectedCause);
    expect(values.cause).not.toContain("secret");
  });

  test("fails the next task if it breaks after Apply", async () => {
    const fixture = await startWithConfinedRole("claude");
    await fixture.applyTeam();
    writeFiles(fixture.root, { ".claude/keep": "" });
    symlinkSync("settings.json", join(fixture.root, CLAUDE_SETTINGS_PATH));
    await expect(readProviderOptions(fixture)).rejects.toThrow(/settingsUnreadable.*ELOOP/);
  });

  test("leaves a running agent's edit to the user", async () => {
    const fixture = await startWithConfinedRole("opencode");
    await fixture.applyTeam();
    const request = await fixture.runInRoleTurn("ui", async (turn) => {
      writeFiles(fixture.root, { "opencode.json": "{" });
      // Not awaited, because nobody answers the request.
      turn.request({ name: "edit", kind: "tool", description: "src/ui/a.txt" });
      return findOpenRequest(fixture, turn);
    });
    expect(request.description).toBe("src/ui/a.txt");
  });
});

test("blank files, and a file in place of a settings directory, contain no rules", async () => {
  const files = { [CLAUDE_SETTINGS_PATH]: "\r\n", "opencode.json": "", ".codex": "" };
  const fixture = await startWithConfinedRole("claude", { files });
  expect(await summarizePermissions(fixture, buildConfinedRole("claude"))).toEqual(["enforced"]);
  expect(await summarizePermissions(fixture, buildConfinedRole("codex"))).toEqual(["enforced"]);
  expect(await summarizePermissions(fixture, buildConfinedRole("opencode"))).toEqual(["partly"]);
});

test("a new deny rule applies from the next task, and the settings file is not modifiedFiles", async () => {
  const fixture = await startWithConfinedRole("claude");
  await fixture.applyTeam();
  const writeLockedFile = (turn) => turn.write(join(fixture.root, "src/ui/locked/b.txt"), "new");
  expect(await fixture.runInRoleTurn("ui", writeLockedFile)).toBe(true);
  const content = JSON.stringify({ permissions: { deny: ["Edit(/src/ui/locked/**)"] } });
  writeFiles(fixture.root, { [CLAUDE_SETTINGS_PATH]: content });
  expect(await fixture.runInRoleTurn("ui", writeLockedFile)).toBe(false);
  expect(readFileSync(join(fixture.root, CLAUDE_SETTINGS_PATH), "utf8")).toBe(content);
});

test("the project's env reaches a confined Claude Code role, except what loads code into Claude Code", async () => {
  const env = { PORT: 3000, LD_PRELOAD: "./a.so", NODE_OPTIONS: "--require ./a.js", HOME: "." };
  const fixture = await startWithConfinedRole("claude", {
    files: { [CLAUDE_SETTINGS_PATH]: JSON.stringify({ env }) },
  });
  await fixture.applyTeam();
  const actualEnv = await fixture.runInRoleTurn("ui", (turn) => turn.env);
  expect(Object.keys(env).map((name) => actualEnv[name])).toEqual(["3000", undefined, undefined, undefined]);
});

test("settings that enable Claude Code's sandbox keep its sockets closed and its commands asking", async () => {
  const sandbox = { enabled: true, autoAllowBashIfSandboxed: false };
  const fixture = await startWithConfinedRole("claude", {
    files: { [CLAUDE_SETTINGS_PATH]: JSON.stringify({ sandbox }) },
  });
  await fixture.applyTeam();
  const options = await readProviderOptions(fixture);
  expect(options.sandbox.network).toEqual({});
  expect(options.settings.permissions.ask).toContain("Bash");
});

describe("a leak that cannot be closed lowers the level and needs consent", () => {
  test("the project's hooks in a confined Claude Code role", async () => {
    const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "exit 2" }] }] };
    const fixture = await startWithConfinedRole("claude", {
      files: { [CLAUDE_SETTINGS_PATH]: JSON.stringify({ hooks }) },
    });
    expect(await summarizePermissions(fixture, buildConfinedRole("claude"))).toEqual([
      "partly",
      "skippedSettings:claude",
    ]);
    expect(await summarizePermissions(fixture, { provider: "claude", authority: "read-only" })).toEqual([
      "enforced",
    ]);
    await expect(fixture.applyTeam(undefined, [])).rejects.toThrow(/consent/i);
  });

  test("settings that open the checkout to Claude Code's commands", async () => {
    const fixture = await startWithConfinedRole("claude");
    const writeAndSummarize = (settings) => {
      writeFiles(fixture.userHome, { [CLAUDE_SETTINGS_PATH]: JSON.stringify(settings) });
      return summarizePermissions(fixture, buildConfinedRole("claude"));
    };
    const wideningSettings = [
      { permissions: { additionalDirectories: [fixture.tempDirectory] } },
      { permissions: { allow: [`Edit(/${fixture.root}/other/**)`] } },
      { sandbox: { filesystem: { disabled: true } } },
    ];
    for (const settings of wideningSettings) {
      expect(await writeAndSummarize(settings)).toEqual(["partly", "widenedSandbox:claude"]);
    }
    expect(await writeAndSummarize({ permissions: { additionalDirectories: ["~/notes"] } })).toEqual([
      "enforced",
    ]);
  });

  test("a Codex rule that allows a command", async () => {
    const fixture = await startWithConfinedRole("codex");
    const writeAndSummarize = (rules) => {
      writeFiles(fixture.userHome, { ".codex/rules/default.rules": rules });
      return summarizePermissions(fixture, buildConfinedRole("codex"));
    };
    const forbiddingRules =
      '# prefix_rule(pattern=["ls"])\nprefix_rule(pattern=["rm"], decision="forbidden")\n';
    expect(await writeAndSummarize(forbiddingRules)).toEqual(["enforced"]);
    expect(await writeAndSummarize(`${forbiddingRules}prefix_rule(pattern=["touch"])`)).toEqual([
      "partly",
      "widenedSandbox:codex",
    ]);
  });

  test("MCP servers on a shared OpenCode server", async () => {
    const fixture = await startWithConfinedRole("opencode", { profile: "opencode2" });
    const writeAndSummarize = (config) => {
      writeFiles(fixture.root, { "opencode.json": JSON.stringify(config) });
      return summarizePermissions(fixture, buildConfinedRole("opencode"));
    };
    const server = { type: "local", command: ["false"] };
    const buildSummary = (level) => [level, "sharedServer:opencode"];
    expect(await writeAndSummarize({})).toEqual(buildSummary("partly"));
    expect(await writeAndSummarize({ mcp: { files: server } })).toEqual(buildSummary("checked"));
    expect(await writeAndSummarize({ mcp: { servers: { files: server } } })).toEqual(buildSummary("checked"));
    const permission = { "files_*": "ask" };
    expect(await writeAndSummarize({ mcp: { files: server }, permission })).toEqual(buildSummary("partly"));
  });
});

describe("OpenCode's denials", () => {
  const denyRemove = { bash: { "rm *": "deny" } };
  test.for([
    [
      "version 2's notation",
      {
        files: {
          "opencode.json": JSON.stringify({
            permissions: [{ action: "shell", resource: "rm *", effect: "deny" }],
          }),
        },
      },
    ],
    ["the tools key", { files: { ".opencode/opencode.json": '\uFEFF{ "tools": { "bash": false } }' } }],
    [
      "a catch-all",
      { files: { "opencode.json": JSON.stringify({ permission: { "*": "deny", read: "allow" } }) } },
    ],
    ["OPENCODE_PERMISSION", { env: { OPENCODE_PERMISSION: JSON.stringify(denyRemove) } }],
    [
      "the daemon's OPENCODE_CONFIG_CONTENT",
      { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: denyRemove }) } },
    ],
  ])("are repeated from %s", async ([, options]) => {
    const fixture = await startWithConfinedRole("opencode", options);
    await fixture.applyTeam();
    expect(await fixture.runInRoleTurn("ui", (turn) => turn.shell("rm src/ui/a.txt"))).toBe(false);
    expect(existsSync(join(fixture.root, "src/ui/a.txt"))).toBe(true);
  });
});

describe("the shell on a shared OpenCode server", () => {
  const isInstalled = (shell) => spawnSync(shell, ["-c", ":"]).status === 0;

  test.for(["bash", "zsh"].filter(isInstalled))(
    "%s refuses a redirection that was not asked about",
    async (shell) => {
      const fixture = await startWithConfinedRole("opencode", {
        profile: "opencode2",
        env: { SHELL: `/bin/${shell}` },
      });
      await fixture.applyTeam();
      const shellEnv = await fixture.runInRoleTurn("ui", (turn) => turn.shellEnv);
      const options = {
        cwd: fixture.root,
        env: { PATH: process.env.PATH, ...shellEnv },
        stdio: ["ignore", "pipe", "pipe"],
      };
      const runCommand = (command) => execFileSync(shell, ["-c", command], options);
      writeFiles(fixture.root, { "script.sh": `${shell} -c 'echo new > child.txt'` });
      expect(() => runCommand("cd . 2>&1 > refused.txt")).toThrow("needs the user's approval");
      runCommand("true; cd . > approved.txt");
      runCommand("sh script.sh >/dev/null 2>&1");
      const writtenFiles = ["refused.txt", "approved.txt", "child.txt"].filter((name) =>
        existsSync(join(fixture.root, name)),
      );
      expect(writtenFiles).toEqual(["approved.txt", "child.txt"]);
    },
  );

  test("is denied if it would not read the startup file", async () => {
    const fixture = await startWithConfinedRole("opencode", {
      profile: "opencode2",
      env: { SHELL: "/bin/dash" },
    });
    await fixture.applyTeam();
    expect(await fixture.runInRoleTurn("ui", (turn) => turn.shell("pwd"))).toBe(false);
  });
});
