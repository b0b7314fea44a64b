// The preview host matches Paseo's behaviour for workspaces, lists and agent creation.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files";
import { runGit } from "../support/git";
import { fetchAgentSnapshot, startBareHost } from "../support/preview";

const PARENT_LABEL = "paseo.parent-agent-id";
const listTitles = ({ entries }) => entries.map((entry) => entry.agent?.title ?? entry.name);
const createDirectoryWorkspace = (host, path, options, projectId) =>
  host.paseo.workspaces.create({ source: { kind: "directory", path, projectId }, ...options });

test("create makes a new workspace each time, open reuses one, and a cursor belongs to its sort", async () => {
  const host = await startBareHost();
  const { workspaces } = host.paseo;
  await createDirectoryWorkspace(host, host.root, { title: "beta" });
  await createDirectoryWorkspace(host, host.root, { title: "alpha" });
  expect((await workspaces.open(host.root)).id).toBe(host.workspaceId);
  const sort = [{ key: "name", direction: "asc" }];
  const firstPage = await workspaces.list({ sort, page: { limit: 2 } });
  const page = { limit: 2, cursor: firstPage.pageInfo.nextCursor };
  expect(listTitles(firstPage)).toEqual(["alpha", "beta"]);
  expect(listTitles(await workspaces.list({ sort, page }))).toEqual(["Main"]);
  expect(listTitles(await workspaces.list({ filter: { query: "BET" } }))).toEqual(["beta"]);
  await expect(workspaces.list({ page })).rejects.toThrow("invalid_cursor");
  await expect(workspaces.list({ page: { limit: 201 } })).rejects.toThrow("200");
});

test("a subdirectory joins a project only by id, and a background workspace hides its agents", async () => {
  const host = await startBareHost({ files: { "src/a.txt": "" } });
  const { projects, agents, workspaces } = host.paseo;
  const backgroundWorkspace = await createDirectoryWorkspace(
    host,
    join(host.root, "src"),
    { background: true },
    host.projectId,
  );
  await host.createAgent({}, { title: "hidden" }, backgroundWorkspace.id);
  expect((await projects.list()).projects).toHaveLength(1);
  expect(listTitles(await workspaces.list())).toEqual(["Main"]);
  expect(listTitles(await agents.list())).toEqual([]);
  expect(listTitles(await agents.list({ filter: { includeBackground: true } }))).toEqual(["hidden"]);
  expect((await createDirectoryWorkspace(host, join(host.root, "src"))).projectId).not.toBe(host.projectId);
  await expect(createDirectoryWorkspace(host, join(host.root, "src/a.txt"))).rejects.toThrow(
    "Directory not found",
  );
});

test("a worktree gets another branch name if its own is taken, and archiving it deletes uncommitted work", async () => {
  const host = await startBareHost();
  const source = { kind: "worktree", cwd: host.root, baseBranch: "main", branchName: "team/task" };
  const worktree = await host.paseo.workspaces.create({ source, title: "One" });
  expect((await host.paseo.workspaces.create({ source })).name).not.toBe("team/task");
  expect(await worktree.setTitle("  Renamed ")).toEqual({ title: "Renamed" });
  expect(worktree.name).toBe("One");
  await worktree.setTitle(null);
  expect(await worktree.refresh()).toMatchObject({ name: "team/task", projectRootPath: host.root });

  const worktreeDirectory = writeFiles(worktree.directory, { "unsaved.txt": "x" });
  const agent = await host.createAgent({}, {}, worktree.id);
  expect((await worktree.archive()).error).toBeNull();
  expect(existsSync(worktreeDirectory)).toBe(false);
  expect(runGit(host.root, "branch", "--list", "team/task")).toBe("team/task");
  expect((await fetchAgentSnapshot(agent)).archivedAt).not.toBeNull();
  await expect(agent.send("x")).rejects.toThrow("Working directory does not exist");
  expect((await host.paseo.workspaces.archive("wks_nope")).error).toBe("Workspace not found: wks_nope");
});

const mcpServers = { team: { type: "http", url: "http://127.0.0.1/never-called" } };
const toolPolicy = { preapproved: [{ kind: "mcp", server: "team", tool: "ping" }] };

test.for([
  ["provider/model", { provider: "claude" }],
  ["Provider nope is not configured", { provider: "nope/x" }],
  ["Invalid mode 'read-only' for provider 'codex'", { provider: "codex/x", modeId: "read-only" }],
  ["Unrecognized key", { options: { settings: { hooks: {} } } }],
  ["does not support MCP servers", { provider: "pi/x", mcpServers }],
  ["cannot preapprove exact MCP tools", { provider: "cursor/x", mcpServers, toolPolicy }],
  ["requires MCP server 'team'", { toolPolicy }],
  ["200 characters", {}, { title: "x".repeat(201) }],
  ["title", {}, { title: "  " }],
  ["labels", {}, { labels: { n: 1 } }],
  ["background", {}, { background: false }],
  ["Caller agent nope not found", {}, { parent: "nope" }],
])("creating an invalid agent fails: %s", async ([message, config, options]) => {
  const host = await startBareHost({ git: false });
  await expect(host.createAgent(config, options)).rejects.toThrow(message);
  expect(listTitles(await host.paseo.agents.list())).toEqual([]);
});

test("create without a workspace creates one, a parent overrides cwd, and keys and ids are unique", async () => {
  const host = await startBareHost();
  const config = { provider: "claude/m" };
  const parent = await host.paseo.agents.create({ config, cwd: host.root });
  const child = await host.paseo.agents.create({ config, cwd: host.home, parent });
  expect(parent.workspaceId).not.toBe(host.workspaceId);
  expect(child.current()).toMatchObject({ cwd: host.root, labels: { [PARENT_LABEL]: parent.id } });

  const request = { idempotencyKey: "k", agentId: randomUUID(), prompt: "hello" };
  expect((await host.createAgent({}, request)).id).toBe(request.agentId);
  expect((await host.createAgent({}, request)).id).toBe(request.agentId);
  expect(host.turns).toHaveLength(1);
  await expect(host.createAgent({}, { ...request, title: "Other" })).rejects.toThrow(
    "agent_request_key_conflict",
  );
  await expect(host.createAgent({}, { agentId: request.agentId })).rejects.toThrow("agent_id_conflict");
});

test("archiving cascades to children, except those in another workspace or an open tab", async () => {
  const host = await startBareHost();
  const parent = await host.createAgent();
  const labels = { [PARENT_LABEL]: parent.id };
  const child = await host.createAgent({}, { labels });
  const grandchild = await host.createAgent({}, { parent: child });
  await host.createAgent({}, { labels, title: "away" }, (await createDirectoryWorkspace(host, host.root)).id);
  const openChild = await host.createAgent({}, { labels, title: "open" });
  await host.requestAsApp("setTabOpen", { agentId: openChild.id, open: true });
  await parent.archive();
  const remainingAgents = await host.paseo.agents.list();
  expect(listTitles(remainingAgents).sort()).toEqual(["away", "open"]);
  expect(remainingAgents.entries.map(({ agent }) => agent.labels)).toEqual([{}, {}]);
  expect((await fetchAgentSnapshot(grandchild)).status).toBe("closed");
  expect(host.inspect(grandchild.id).hasProcess).toBe(false);
  expect((await grandchild.run("back")).final).toMatchObject({ status: "idle", archivedAt: null });
});

test("a list of 2,000 agents is paginated by 200, and a filter requires all of its labels", async () => {
  const host = await startBareHost();
  const workspace = await host.paseo.workspaces.open(host.root);
  const buildLabels = (index) => ({ half: `${index % 2}`, tenth: `${index % 10}` });
  const createLabeledAgent = (_, index) =>
    workspace.agents.create({ config: { provider: "codex/m" }, labels: buildLabels(index) });
  await Promise.all(Array.from({ length: 2000 }, createLabeledAgent));
  const ids = new Set();
  let cursor;
  while (cursor !== null) {
    const sort = [{ key: "created_at", direction: "asc" }];
    const { entries, pageInfo } = await host.paseo.agents.list({ sort, page: { limit: 200, cursor } });
    entries.forEach(({ agent }) => ids.add(agent.id));
    cursor = pageInfo.nextCursor;
  }
  expect(ids.size).toBe(2000);
  expect(host.requests.app["agents.list"]).toBe(10);
  expect((await host.paseo.agents.list()).entries).toHaveLength(200);
  expect((await host.paseo.agents.list({ filter: { labels: { half: "0", tenth: "1" } } })).entries).toEqual(
    [],
  );
});

test("listeners receive nothing without a subscribed list, and a reconnect delivers a new snapshot", async () => {
  const host = await startBareHost();
  const updateKinds = [];
  const snapshots = [];
  host.paseo.agents.subscribe((update) => updateKinds.push(update.kind));
  await host.createAgent({}, { title: "first", labels: { mine: "1" } });
  expect(updateKinds).toEqual([]);
  const { subscription } = await host.paseo.agents.list({ filter: { labels: { mine: "1" } }, subscribe: {} });
  subscription.subscribe({ snapshot: ({ entries }) => snapshots.push(entries[0].agent.status), update() {} });
  await host.createAgent({}, { title: "outside the filter" });
  await host.restartDaemon();
  await host.waitUntil(() => snapshots.length === 2);
  await host.createAgent({}, { labels: { mine: "1" } });
  await subscription.release();
  await host.createAgent({}, { labels: { mine: "1" } });
  expect(updateKinds).toEqual(["remove", "upsert"]);
  expect(snapshots).toEqual(["idle", "closed"]);
});

test("providers start as loading, and can be made slow, disabled or aliased", async () => {
  const host = await startBareHost();
  const { providers, config } = host.paseo;
  const listStatuses = ({ entries }) => [...new Set(entries.map(({ status }) => status))];
  expect(listStatuses(await providers.snapshot())).toEqual(["loading"]);
  expect(listStatuses(await providers.waitForReady())).toEqual(["ready"]);
  host.setProvider("pi", { status: "loading" });
  host.setProvider("codex", { enabled: false });
  host.setProvider("work", { extends: "claude" });
  await expect(providers.waitForReady({ timeoutMs: 1 })).rejects.toThrow(
    "Timed out waiting for providers: pi",
  );
  await expect(host.createAgent({ provider: "codex/m" })).rejects.toThrow("Provider 'codex' is disabled");
  expect((await config.get()).config.providers.work.extends).toBe("claude");
  expect((await host.createAgent({ provider: "work/m" })).current()).toMatchObject({ currentModeId: "auto" });
});

test("failNext fails one call, before or after its effect", async () => {
  const host = await startBareHost();
  host.failNext("agents.create", "Refused", { skip: 1 });
  host.failNext("agents.create", "Reply lost", { after: true });
  await host.createAgent({}, { title: "a" });
  await expect(host.createAgent({}, { title: "b" })).rejects.toThrow("Refused");
  await expect(host.createAgent({}, { title: "c" })).rejects.toThrow("Reply lost");
  expect(listTitles(await host.paseo.agents.list()).sort()).toEqual(["a", "c"]);
});
