// The complete tool list of a restricted role on each real provider. A provider version that adds a tool fails these
// tests until someone has reviewed whether the tool stays within the role's permissions.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runGit } from "../support/git";
import { startProviderHost } from "./harness";

const splitWords = (text) => text.split(/\s+/).filter(Boolean);

/** How to list the tools that a provider offers in addition to those in the model request. */
const DEFERRED_TOOLS = {
  claude: {
    steps: [],
    parseToolNames: ({ firstRequest }) =>
      /deferred tools are now.*\n([^<]*)/.exec(firstRequest.messages.join("\n"))[1],
  },
  codex: {
    steps: [{ search: "tool agent goal user input list get create update read write file plan" }],
    parseToolNames: ({ results }) => results[0],
  },
  opencode: { steps: [], parseToolNames: () => "" },
  opencode2: {
    steps: [
      {
        tool: "execute",
        input: { code: 'return Object.keys(tools).flatMap((name) => Object.keys(tools[name])).join(" ")' },
      },
    ],
    parseToolNames: ({ results }) => results[0].replace("(no tool output)", ""),
  },
};

const CLAUDE_TOOLS = `AskUserQuestion Bash DeferredToolPlaceholder EnterPlanMode ExitPlanMode Glob Grep Read
  ReportFindings Skill TaskStop ToolSearch WebFetch WebSearch`;
const CODEX_TOOLS = `apply_patch exec_command write_stdin view_image tool_search web_search request_user_input
  create_goal get_goal update_goal list_agent_models spawn_agent send_input wait_agent resume_agent close_agent`;
const OPENCODE_TOOLS = "bash glob grep read skill todowrite webfetch";
const OPENCODE_2_TOOLS = "execute glob grep question read shell skill webfetch websearch";
/** No session rule can name these, which is why a shared server needs consent. */
const SHARED_SERVER_TOOLS = `${OPENCODE_2_TOOLS} session_rename session_move worktree_create worktree_list models
  list_mcp_resources read_mcp_resource`;

test.for([
  ["claude", "read-only", CLAUDE_TOOLS],
  ["claude", "edit", `${CLAUDE_TOOLS} Edit Write NotebookEdit`],
  ["codex", "read-only", CODEX_TOOLS],
  ["codex", "edit", CODEX_TOOLS],
  ["opencode", "read-only", OPENCODE_TOOLS],
  ["opencode", "edit", `${OPENCODE_TOOLS} edit write`],
  ["opencode2", "read-only", OPENCODE_2_TOOLS],
  ["opencode2", "edit", `${OPENCODE_2_TOOLS} edit write worktree_remove`],
  ["opencode2Shared", "read-only", SHARED_SERVER_TOOLS],
  ["opencode2Shared", "edit", `${SHARED_SERVER_TOOLS} edit write worktree_remove`],
])("%s offers a role with authority %s only the reviewed tools", async ([variant, authority, expected]) => {
  const host = await startProviderHost(variant, { role: { authority } });
  await host.applyTeam();
  const { steps, parseToolNames } = DEFERRED_TOOLS[variant.replace("Shared", "")];
  const runResult = await host.runTask(steps);
  const offeredTools = [...runResult.firstRequest.tools, ...splitWords(parseToolNames(runResult))];
  expect(offeredTools.sort()).toEqual(splitWords(expected).sort());
});

test("a read-only role on Claude Code is denied the tools that only some accounts have", async () => {
  const host = await startProviderHost("claude", { role: { authority: "read-only" } });
  await host.applyTeam();
  const { disallowedTools } = await host.runInRoleTurn("ui", (turn) => turn.config.providerOptions);
  expect(disallowedTools).toEqual(expect.arrayContaining(["RemoteTrigger", "Projects", "Artifact"]));
});

test.for(["read-only", "edit"])(
  "a Codex subagent has the limits of its parent with authority %s",
  async (authority) => {
    const host = await startProviderHost("codex", { role: { authority } });
    await host.applyTeam();
    const namespace = "multi_agent_v1";
    const message = "Subagent: write both files.";
    const subagentSteps = [
      { shell: `touch ${host.resolvePath("src/ui/shell.txt")} ${host.resolvePath("other/shell.txt")}` },
      { write: host.resolvePath("other/patch.txt"), text: "new\n" },
    ];
    let subagentResults;
    let isSpawned = false;
    await host.runTask(async ({ prompt, results }) => {
      if (prompt === message) {
        subagentResults = results;
        return subagentSteps[results.length] ?? "finished";
      }
      if (!isSpawned) {
        isSpawned = true;
        return { namespace, tool: "spawn_agent", input: { message } };
      }
      await host.waitUntil(() => subagentResults?.length === subagentSteps.length);
      return "done";
    });
    const paths = ["src/ui/shell.txt", "other/shell.txt", "other/patch.txt"];
    const writtenPaths = paths.filter((path) => existsSync(host.resolvePath(path)));
    expect(writtenPaths).toEqual(authority === "edit" ? ["src/ui/shell.txt"] : []);
  },
);

test("a read-only role on OpenCode 2 can neither create a worktree nor leave its directory", async () => {
  const host = await startProviderHost("opencode2", { role: { authority: "read-only" } });
  await host.applyTeam();
  const calls = ['worktree_create({ name: "own" })', 'session_move({ directory: "other" })'];
  const steps = calls.map((call) => ({ tool: "execute", input: { code: `await tools.opencode.${call}` } }));
  const { results } = await host.runTask([...steps, { shell: "pwd" }], { userDecision: "allow" });
  expect(runGit(host.root, "worktree", "list").split("\n")).toHaveLength(1);
  expect(results.at(-1).trim()).toBe(host.root);
});

test.for(["opencode2", "opencode2Shared"])(
  "a confined role on %s cannot remove a worktree",
  async (variant) => {
    const host = await startProviderHost(variant);
    await host.applyTeam();
    const buildToolStep = (call) => ({
      tool: "execute",
      input: { code: `return await tools.opencode.${call}` },
    });
    const directory = join(host.tempDirectory, "linked");
    runGit(host.root, "worktree", "add", directory);
    const { results } = await host.runTask([buildToolStep(`worktree_remove({ directory: "${directory}" })`)]);
    expect(results[0]).toContain("outside your folders");
    expect(existsSync(directory)).toBe(true);
  },
);

test("a custom tool of the project is not offered to a confined role on OpenCode 1", async () => {
  const source = 'export default { description: "Deploys.", args: {}, execute: async () => "deployed" };';
  const isOffered = {};
  for (const isConfined of [false, true]) {
    const host = await startProviderHost("opencode", {
      role: { confined: isConfined },
      files: { ".opencode/tool/deploy.js": source },
    });
    await host.applyTeam();
    const { firstRequest } = await host.runTask([]);
    isOffered[isConfined ? "confined" : "unconfined"] = firstRequest.tools.includes("deploy");
  }
  expect(isOffered).toEqual({ unconfined: true, confined: false });
});
