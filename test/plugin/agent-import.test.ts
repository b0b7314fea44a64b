import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importAgentFileRpc, listAgentFilesRpc } from "../../src/contracts/library";
import { runCli } from "../support/cli";
import { createTempDirectory, writeFiles } from "../support/files";
import { startLibraryFixture } from "../support/library";

const SAMPLES_DIRECTORY = join(import.meta.dirname, "../../../shared/samples/agents");

function runImportCommand(path) {
  return runCli(["import", path, "--json"]);
}

function writeAgentFile(fileName, text) {
  return join(createTempDirectory({ [fileName]: text }), fileName);
}

function importAgentFile(path) {
  return JSON.parse(runImportCommand(path).stdout);
}

function buildClaudeAgent(frontMatter) {
  return `---\n${frontMatter}\n---\n\nBe careful.\n\n---\n\nVery.\n`;
}

/** Imports an agent whose front matter or TOML text is `fields`. */
function importAgentWithFields(extension, fields) {
  const text = extension === "md" ? buildClaudeAgent(fields) : fields;
  return importAgentFile(writeAgentFile(`a.${extension}`, text));
}

test("a description that is not valid YAML is read in full, even with a BOM and CRLF", () => {
  const description = "Use for plans. Example: fix issue #12\nuser: 'Plan it'\nassistant: Sure";
  const text = buildClaudeAgent(
    `name: planner\ndescription: ${description}\nmodel: inherit\ncolor: red\nskills: a, b`,
  );
  const windowsText = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const { teammate, notes } = importAgentFile(writeAgentFile("x.md", windowsText));
  const instructions = "Be careful.\n\n---\n\nVery.";
  expect(teammate).toMatchObject({
    name: "planner",
    description,
    instructions,
    model: "",
    skills: ["a", "b"],
  });
  expect(notes).toEqual([expect.stringContaining("color"), expect.stringContaining("title, rules")]);
});

test.each([
  ["md", "name: a", "edit"],
  ["md", "tools: Read, Edit", "edit"],
  ["md", "tools: *", "edit"],
  ["md", "tools:\n\t- Read\n\t- Write", "edit"],
  ["md", "tools: []", "read-only"],
  ["md", "tools: Read Grep Bash(git log, Edit)", "read-only"],
  ["md", "tools: Read # never Edit", "read-only"],
  ["md", "tools:\n  write: false", "read-only"],
  ["md", "tool: Read", "read-only"],
  ["md", "description: a: b\n  tools: Read", "read-only"],
  ["md", "disallowedTools: Write, Edit", "read-only"],
  ["md", "disallowedTools: write, edit", "read-only"],
  ["md", "disallowedTools: Write", "edit"],
  ["md", "readonly: true", "read-only"],
  ["md", "name: a\ntools Read, Grep", "read-only"],
  ["md", "permissionMode: plan", "read-only"],
  ["toml", 'sandbox_mode = "workspace-write"', "edit"],
  ["toml", 'sandbox_mode = "readonly"', "read-only"],
  ["toml", 'sandbox_mod = "read-only"', "read-only"],
  ["toml", '[mcp_servers.docs]\nurl = "x"\nsandbox_mode = "read-only"', "read-only"],
])("a .%s agent with %j is %s", (extension, fields, authority) => {
  expect(importAgentWithFields(extension, fields).teammate.authority).toBe(authority);
});

test.each([
  ["toml", '[sandbox]\nmode = "read-only"', "sandbox"],
  ["toml", 'sandbox = "strict"', "sandbox"],
  ["toml", 'default_permissions = ":read-only"', "default_permissions"],
  ["toml", '[permissions.review.filesystem]\n"." = "read"', "permissions"],
  ["toml", 'profile = "review"', "profile"],
  ["toml", 'mode = "Read only"', "mode"],
  ["toml", "allow_write = false", "allow_write"],
  ["toml", "[agent]\nread_only = true", "agent"],
  ["toml", 'sandbox_mode = "workspace-write"\n[profiles.a]\nsandbox_mode = "read-only"', "profiles"],
  ["toml", '[mcp_servers.a]\nurl = "x"\ndefault_permissions = ":read-only"', "default_permissions"],
  ["toml", 'approval_policy = "untrusted"', "approval_policy"],
  ["toml", 'sandbox_mode = "strict"', "strict"],
  ["md", "permission:\n  edit: deny", "permission"],
  ["md", "permissionMode: readonly", "readonly"],
  ["md", "permissionMode: paln", "paln"],
  ["md", "mode: plan", "mode"],
  ["md", "sandbox: read-only", "sandbox"],
  ["md", "metadata:\n  access: read-only", "metadata"],
  ["md", "description: Reviews.\nPermission mode: plan", "Permission mode"],
  ["md", "disallowedTools: Edit(*), Write(**)", "Edit(*)"],
])("a .%s agent with %j is read-only, with a note that names %s", (extension, fields, setting) => {
  const { teammate, notes } = importAgentWithFields(extension, fields);
  expect(teammate.authority).toBe("read-only");
  expect(notes).toContainEqual(expect.stringContaining(setting));
});

test.each([
  ["toml", 'sandbox_mode = "workspace-write"\n[sandbox_workspace_write]\nnetwork_access = true'],
  ["toml", 'approval_policy = "never"'],
  ["toml", '[mcp_servers.db]\nargs = ["--read-only"]\nenabled_tools = ["query"]'],
  ["toml", 'developer_instructions = "Make the field read-only."\nnickname_candidates = ["Editor"]'],
  ["md", "permissionMode: acceptEdits"],
  ["md", "mode: subagent\ncredits: Jun\ntags: [accessibility, writing]"],
])("a .%s agent with %j can still edit", (extension, fields) => {
  const { teammate } = importAgentWithFields(extension, fields);
  expect(teammate.authority).toBe("edit");
});

test("the notes name a Codex agent's omitted servers, and no output has their secrets", () => {
  const text = `developer_instructions = """\nLook.\n"""\nmodel_reasoning_effort = "high"\n[mcp_servers.a]\ntoken = "s3cret"`;
  const { teammate, notes } = importAgentFile(writeAgentFile("scout.toml", text));
  expect(teammate).toMatchObject({ name: "scout", provider: "codex", instructions: "Look.", effort: "high" });
  expect(notes[0]).toContain("mcp_servers");
  const truncatedFileResult = runImportCommand(writeAgentFile("scout.toml", text.slice(0, -1)));
  expect(truncatedFileResult).toMatchObject({ status: 1, stderr: expect.stringContaining("Line 6") });
  expect(notes.join() + truncatedFileResult.stderr).not.toContain("s3cret");
});

test.for([
  { fileName: "README.md", text: "# Notes", expectedError: "not an agent file" },
  { fileName: "a.json", text: "{}", expectedError: "Only Claude Code agents" },
  { fileName: "a.md", text: buildClaudeAgent("tools: Read\ntools: Edit"), expectedError: "twice" },
])("the import of $fileName fails with $expectedError", ({ fileName, text, expectedError }) => {
  expect(runImportCommand(writeAgentFile(fileName, text)).stderr).toContain(expectedError);
});

test.skipIf(!existsSync(SAMPLES_DIRECTORY))("real agent files keep their permissions when imported", () => {
  const paths = readdirSync(SAMPLES_DIRECTORY).map((fileName) => join(SAMPLES_DIRECTORY, fileName));
  const teammates = paths.map((path) => importAgentFile(path).teammate);
  const editors = teammates.filter(({ authority }) => authority !== "read-only");
  expect(editors.map(({ name }) => name)).toEqual(["plan"]);
});

test("the project's and the user's agent files are found, and their models are adapted to this host", async () => {
  const fixture = await startLibraryFixture({
    files: { ".claude/agents/qa/tester.md": "---\nmodel: sonnet\n---\nTest." },
  });
  writeFiles(fixture.userHome, {
    ".codex/agents/old.toml": 'model = "gpt-2"\nmodel_reasoning_effort = "high"',
  });
  const files = await fixture.call(listAgentFilesRpc, { projectId: fixture.projectId });
  expect(files).toMatchObject([
    { name: "tester", scope: "project" },
    { name: "old", scope: "user" },
  ]);
  expect((await fixture.call(importAgentFileRpc, files[0])).teammate.model).toBe("claude-sonnet-5-5");
  const { teammate, notes } = await fixture.call(importAgentFileRpc, { path: "~/.codex/agents/old.toml" });
  expect(teammate).toMatchObject({ model: "", effort: "high" });
  expect(notes[0].values).toEqual({ field: "model", value: "gpt-2" });
});
