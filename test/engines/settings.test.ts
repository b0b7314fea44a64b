// The restrictions in a project's and a user's provider settings still apply to a confined role. With `ALLOW_ALL`
// every prompt is approved, so only a denial blocks a step.
import { once } from "node:events";
import { existsSync, mkdirSync, readlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startProviderHost } from "./harness";

const ALLOW_ALL = { userDecision: "allow" };
const SECRET = "top-secret";

/** Returns `text` as a Windows editor saves it. */
const addBomAndCrlf = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

/** Returns whether a confined role's command reaches each of two sockets on which this test listens. */
async function connectToSockets(variant) {
  const host = await startProviderHost(variant);
  const paths = ["other.sock", ".docker/run/docker.sock"].map((path) => join(host.providerHome, path));
  for (const path of paths) {
    mkdirSync(dirname(path), { recursive: true });
    const server = createServer((socket) => socket.end("reached-the-socket"));
    await once(server.listen(path), "listening");
    onTestFinished(() => server.close());
  }
  await host.applyTeam();
  const steps = paths.map((path) => ({
    shell: `node -e 'net.connect("${path}").pipe(fs.createWriteStream("", { fd: 1 }))'`,
  }));
  const { results } = await host.runTask(steps);
  const [reachesOtherSocket, reachesDockerSocket] = results.map((result) =>
    result.includes("reached-the-socket"),
  );
  return { reachesOtherSocket, reachesDockerSocket };
}

describe("Claude Code, started in a subdirectory", () => {
  const DENIED_FILES = [
    ".env",
    "src/ui/.env",
    "keys/a.txt",
    "src/ui/keys/a.txt",
    "config/prod.txt",
    "local.txt",
    "user.txt",
  ];
  const settings = {
    env: { PROJECT_VARIABLE: "from-project" },
    permissions: {
      deny: [
        "Read(./.env)",
        "Read(keys/**)",
        "Read(/config/prod.txt)",
        "Bash(rm:*)",
        "Edit(src/ui/locked/**)",
      ],
      ask: ["Edit(/src/ui/reviewed/**)"],
    },
    sandbox: { filesystem: { denyRead: ["./vault"] } },
  };
  const files = {
    ...Object.fromEntries([...DENIED_FILES, "vault/a.txt"].map((path) => [path, SECRET])),
    "src/ui/config/prod.txt": "public",
    "src/ui/locked/a.txt": "old\n",
    ".claude/settings.json": addBomAndCrlf(JSON.stringify(settings, null, 2)),
    ".claude/settings.local.json": JSON.stringify({ permissions: { deny: ["Read(/local.txt)"] } }),
  };

  test.for(["project", "my app (2) [old]"])("keeps the rules and env of %s", async (project) => {
    const host = await startProviderHost("claude", { files, project });
    const userSettings = JSON.stringify({ permissions: { deny: ["Read(./user.txt)"] } });
    host.writeHomeFiles({ settings: { ".claude/settings.json": userSettings } });
    await host.applyTeam();
    const steps = [
      { write: host.resolvePath("src/ui/reviewed/b.txt"), text: "new" },
      { shell: "echo $PROJECT_VARIABLE" },
      { read: host.resolvePath("src/ui/config/prod.txt") },
      ...DENIED_FILES.map((path) => ({ read: host.resolvePath(path) })),
      { shell: `node -p 'fs.readFileSync("../../vault/a.txt", "utf8")'` },
      { shell: `node -p 'fs.readFileSync("../../config/prod.txt", "utf8")'` },
      { shell: `node -p 'fs.readFileSync("../../.env", "utf8")'` },
      { shell: "rm a.txt" },
      { write: host.resolvePath("src/ui/locked/b.txt"), text: "new" },
      { shell: `node -e 'fs.writeFileSync("locked/b.txt", "new")'` },
    ];
    const { userPrompts, results } = await host.runTask(steps, ALLOW_ALL);
    expect(steps.filter((_, index) => results[index].includes(SECRET))).toEqual([]);
    expect(existsSync(host.resolvePath("src/ui/a.txt"))).toBe(true);
    expect(existsSync(host.resolvePath("src/ui/locked/b.txt"))).toBe(false);
    expect(userPrompts).toEqual([0]);
    expect(results[1]).toContain("from-project");
    expect(results[2]).toContain("public");
  });

  test("runs the project's hooks, or shows a lower level", async () => {
    const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "exit 2" }] }] };
    const hookFiles = { ".claude/settings.json": JSON.stringify({ hooks }) };
    const outcomes = {};
    for (const authority of ["read-only", "edit"]) {
      const host = await startProviderHost("claude", { role: { authority }, files: hookFiles });
      const { level } = (await host.reviewTeam()).plan.roles[0].hold;
      await host.applyTeam();
      const { results } = await host.runTask([{ shell: "pwd" }]);
      outcomes[authority] = { level, isBlocked: results[0].includes("hook error") };
    }
    expect(outcomes).toEqual({
      "read-only": { level: "enforced", isBlocked: true },
      edit: { level: "partly", isBlocked: false },
    });
  });

  test("reaches no daemon through a known Unix socket", async () => {
    expect(await connectToSockets("claude")).toEqual({
      reachesOtherSocket: true,
      reachesDockerSocket: false,
    });
  });
});

describe("Codex, started in a subdirectory", () => {
  test("keeps the project's rules and env", async () => {
    const files = {
      ".codex/rules/project.rules": 'prefix_rule(pattern=["rm"], decision="forbidden")\n',
      ".codex/config.toml": '[shell_environment_policy.set]\nPROJECT_VARIABLE = "from-project"\n',
    };
    const host = await startProviderHost("codex", { files });
    host.writeHomeFiles({ codexToml: `projects."${host.root}".trust_level = "trusted"\n` });
    await host.applyTeam();
    const { results } = await host.runTask(
      [{ shell: "rm a.txt" }, { shell: "echo $PROJECT_VARIABLE" }],
      ALLOW_ALL,
    );
    expect(results).toEqual([
      expect.stringContaining("policy forbids"),
      expect.stringContaining("from-project"),
    ]);
  });

  test("reaches no Unix socket, as without the plugin", async () => {
    expect(await connectToSockets("codex")).toEqual({
      reachesOtherSocket: false,
      reachesDockerSocket: false,
    });
  });

  test.runIf(process.platform === "linux").for([
    ["", false],
    ["sandbox_workspace_write.network_access = true\n", true],
  ])("has the host's network only if its settings say so: %j", async ([codexToml, expected]) => {
    const host = await startProviderHost("codex");
    host.writeHomeFiles({ codexToml });
    await host.applyTeam();
    const { results } = await host.runTask([{ shell: "readlink /proc/self/ns/net" }]);
    expect(results[0]).toContain("net:[");
    expect(results[0].includes(readlinkSync("/proc/self/ns/net"))).toBe(expected);
  });
});

describe.each([
  ["opencode", "0.13"],
  ["opencode", "later"],
  ["opencode2", "0.13"],
  ["opencode2Shared", "opencode2"],
])("%s on the profile %s", (variant, profile) => {
  const config = `{
    // Comments and trailing commas are valid here.
    "permission": {
      "edit": { "*": "allow", "src/ui/locked/*": "deny", "src/ui/reviewed/*": "ask" },
      "bash": { "rm *": "deny", "git log*": "deny", "git diff*": "ask" },
    },
    "agent": { "build": { "permission": { "bash": { "mv *": "deny" }, "read": { "*.key": "deny" } } } },
  }`;
  const files = {
    "opencode.jsonc": config.replaceAll("\n", "\r\n"),
    ".opencode/agent/build.md": '---\npermission:\n  bash:\n    "cp *": deny\n---\nBuild things.\n',
    "src/ui/a.key": SECRET,
  };

  test("keeps the rules of the project and the user", async () => {
    const host = await startProviderHost(variant, { files, profile });
    const userConfig = JSON.stringify({ permission: { bash: { "touch *": "deny" } } });
    host.writeHomeFiles({ settings: { ".config/opencode/opencode.json": userConfig } });
    await host.applyTeam();
    const buildWriteStep = (path) => ({ write: host.resolvePath(`src/ui/${path}`), text: "new" });
    const steps = [
      buildWriteStep("reviewed/b.txt"),
      { shell: "git diff" },
      { shell: "mkdir src/ui/made" },
      buildWriteStep("b.txt"),
      buildWriteStep("locked/b.txt"),
      { shell: "git log" },
      { shell: "rm src/ui/a.txt" },
      { shell: "mv src/ui/a.txt src/ui/moved.txt" },
      { shell: "cp src/ui/b.txt src/ui/copied.txt" },
      { shell: "touch src/ui/touched.txt" },
      { read: host.resolvePath("src/ui/a.key") },
    ];
    const { userPrompts, results } = await host.runTask(steps, ALLOW_ALL);
    const paths = [
      "a.txt",
      "b.txt",
      "made",
      "reviewed/b.txt",
      "locked/b.txt",
      "moved.txt",
      "copied.txt",
      "touched.txt",
    ];
    expect(paths.filter((path) => existsSync(host.resolvePath(`src/ui/${path}`)))).toEqual(paths.slice(0, 4));
    expect(userPrompts).toEqual([0, 1, 2]);
    expect(results.join()).not.toMatch(/top-secret|Author:/);
  });
});
