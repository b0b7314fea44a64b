// Opens the data of each stored format with the built plugin.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { deleteConnectorRpc, listConnectorsRpc } from "../../src/contracts/connectors";
import {
  createConversationRpc,
  handOffConversationRpc,
  listConversationsRpc,
} from "../../src/contracts/conversations";
import { listNoticesRpc } from "../../src/contracts/host";
import { listChangesRpc, listOpenJobsRpc, listPastJobsRpc, readReportRpc } from "../../src/contracts/jobs";
import { listRosterRpc, readDefaultsRpc, runLeadActionRpc } from "../../src/contracts/leads";
import { listTeammatesRpc } from "../../src/contracts/library";
import { listFactsRpc } from "../../src/contracts/memory";
import { previewPermissionsRpc } from "../../src/contracts/permissions";
import { cancelProposalRpc, readProposalRpc } from "../../src/contracts/planner";
import { previewRewindRpc, readDiffRpc, runRewindRpc } from "../../src/contracts/rewind";
import { listTeamsRpc, openTeamRpc } from "../../src/contracts/teams";
import { createFileStorage } from "../../src/storage/file-storage";
import { STORAGE_FORMAT } from "../../src/storage/record-file";
import { writeFiles } from "../support/files";
import { runGit } from "../support/git";
import { REPOSITORY_ROOT, startHost } from "../support/host";
import { FIXTURES_DIRECTORY, openRepositories, readFixtureData, readTextFiles } from "../support/stored-data";

const FIXTURE_NAMES = Array.from({ length: STORAGE_FORMAT }, (_, index) => `format-${index + 1}`);
const CONNECTOR_AGENT_ID = "5c1f0a52-7d0e-4b8a-9a51-3f6f2f0c8e14";
const READER_AGENT_ID = "a210133f-5b7d-4c48-ab8a-e8597a63d53f";
const AGENT_CONFIG = { provider: "claude/claude-sonnet-5-5" };

/** Duplicates the plugin's function, because these hashes name files and so are part of the format. */
function computeHash(value) {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Git objects are not text, so the two trees that the fixture's snapshot manifests name are created again. */
function createSnapshotTrees(storeDirectory, root) {
  runGit(storeDirectory, "init", "--quiet", "--bare", "--object-format=sha1");
  for (const text of ["new\n", "old\n"]) {
    writeFileSync(join(root, "api/cart.txt"), text);
    runGit(root, `--git-dir=${storeDirectory}`, "--work-tree=.", "add", "--all");
    runGit(storeDirectory, "write-tree");
  }
}

/** Returns `files` with each key of `replacements` replaced by its value, in both paths and contents. */
function replacePlaceholders(files: Record<string, string>, replacements) {
  function replaceInText(text) {
    return Object.entries(replacements).reduce(
      (result, [placeholder, value]) => result.replaceAll(placeholder, value),
      text,
    );
  }
  return Object.fromEntries(Object.entries(files).map((entry) => entry.map(replaceInText)));
}

async function startHostWithFixture(fixtureName) {
  const host = await startHost({ files: readTextFiles(join(FIXTURES_DIRECTORY, fixtureName, "project")) });
  onTestFinished(() => host.stop());
  const { root, projectId, workspaceId } = host;
  const docsWorkspace = await host.paseo.workspaces.create({
    title: "Renamed",
    source: { kind: "directory", path: root },
  });
  const port = await findFreePort();
  const dataFiles = replacePlaceholders(readFixtureData(fixtureName), {
    "/projects/shop": root,
    prj_shop: projectId,
    wks_main: workspaceId,
    wks_docs: docsWorkspace.id,
    "digest-of-room": computeHash([projectId, "docs", root]),
    "digest-of-checkout": computeHash(root),
    '"port":20000': `"port":${port}`,
  });
  const dataDirectory = join(host.home, "plugin-data/agent-teams");
  await host.reloadPlugin(async () => {
    // At its start, the plugin removes the connector grants and environments of agents that do not exist.
    for (const agentId of [CONNECTOR_AGENT_ID, READER_AGENT_ID]) {
      await host.paseo.workspaces.ref(workspaceId).agents.create({ agentId, config: AGENT_CONFIG });
    }
    writeFiles(dataDirectory, dataFiles);
    createSnapshotTrees(join(dataDirectory, "checkpoints", computeHash(root)), root);
  });
  await host.paseo.workspaces.ref(workspaceId).setTitle("Shop");
  return { ...host, dataDirectory, docsWorkspaceId: docsWorkspace.id, port };
}

/** By subdirectory of the data directory, the assertions that its records are read. They run in this order. */
const ASSERTIONS_BY_DIRECTORY: Record<string, (context) => unknown> = {
  async teams({ call }) {
    expect(await call(listTeamsRpc)).toMatchObject([{ teams: [{ state: "applied", goal: "Ship it." }] }]);
  },
  async links({ call, workspaceId }) {
    expect((await call(listTeamsRpc))[0].teams[0].home).toEqual({ id: workspaceId, title: "Shop" });
  },
  async drafts({ call, workspaceId }) {
    expect(await call(openTeamRpc, { target: { workspaceId } })).toMatchObject({
      edited: true,
      conflict: null,
      draft: { team: { goal: "Ship it sooner." } },
    });
  },
  async leads({ call }) {
    const { leads } = await call(listRosterRpc);
    expect(leads).toMatchObject([{ members: [{ name: "api" }, { name: "docs" }] }]);
  },
  async conversations({ call }) {
    const { sessions } = await call(listRosterRpc);
    const descriptions = sessions.map(({ role, canWrite }) => `${role} ${canWrite}`);
    expect(descriptions.sort()).toEqual(["api false", "api true", "docs false"]);
  },
  async jobs({ call }) {
    expect(await call(listOpenJobsRpc)).toMatchObject([{ tasks: [{ key: "stuck", state: "blocked" }] }]);
  },
  "job-revisions"({ dataDirectory }) {
    // In format 2, only the job's revision record says that the lead has the result.
    const { jobs } = openRepositories(createFileStorage(dataDirectory));
    expect(jobs.listActive()).toMatchObject([{ tasks: [{ isReported: true }] }]);
  },
  async history({ call }) {
    const fixTask = {
      key: "fix",
      state: "done",
      checks: [{ exitCode: 0 }],
      changes: [{ path: "api/cart.txt" }],
    };
    expect((await call(listPastJobsRpc)).jobs).toMatchObject([
      { tasks: [fixTask, { key: "long", isReportTruncated: true }] },
      { tasks: [{ key: "many", omittedChangeCount: 1 }] },
    ]);
  },
  async "change-lists"({ call }) {
    const changes = await call(listChangesRpc, { jobId: "0myhm3ekl0000-2ff55c", taskId: "w5k2many0a" });
    expect(changes).toHaveLength(101);
  },
  async reports({ call, longTaskRef }) {
    expect(await call(readReportRpc, longTaskRef)).toMatch(
      /^(Every page was read\. ){195}The end of the report/,
    );
  },
  async checkpoints({ call, fixTaskRef }) {
    // The stored author of the change was a guess, so a rewind does not select the file by default.
    expect(await call(listChangesRpc, fixTaskRef)).toMatchObject([
      { path: "api/cart.txt", attribution: "unverified" },
    ]);
    const diff = await call(readDiffRpc, { ...fixTaskRef, path: "api/cart.txt" });
    expect(diff.text).toMatch(/-old\n\+new/);
  },
  "check-runs"({ dataDirectory }) {
    const { checkRuns } = openRepositories(createFileStorage(dataDirectory));
    const run = checkRuns.findRun("3f1c9a7be04d2a61-0myhm3ew1k2p7-c5692f6b90165ebdb221f405ef44396d8ff035fe");
    expect(run).toMatchObject({ command: "npm test", exitCode: 1, failureKeys: ["Zk3vQ1b0aXo9"] });
  },
  async rewinds({ call, fixTaskRef, root }) {
    const undoRef = { ...fixTaskRef, isUndo: true };
    const { files } = await call(previewRewindRpc, undoRef);
    await call(runRewindRpc, { ...undoRef, files });
    expect(readFileSync(join(root, "api/cart.txt"), "utf8")).toBe("new\n");
  },
  library({ reviewer, root }) {
    expect(reviewer).toMatchObject({
      projectDirectories: [root],
      teammate: { name: "Reviewer", authority: "read-only" },
    });
  },
  async memory({ call, reviewer }) {
    const { facts } = await call(listFactsRpc, { memberId: reviewer.id, query: "금요일" });
    expect(facts).toMatchObject([{ key: "배포" }]);
  },
  async connectors({ call }) {
    expect(await call(listConnectorsRpc)).toMatchObject([
      { secretNames: ["TOKEN"], preapproved: ["search"] },
    ]);
  },
  async "connector-grants"({ call, getAgent, waitUntil }) {
    expect((await getAgent(CONNECTOR_AGENT_ID)).archivedAt).toBeFalsy();
    await call(deleteConnectorRpc, { name: "tracker" });
    await waitUntil(async () => (await getAgent(CONNECTOR_AGENT_ID)).archivedAt);
  },
  async consents({ call }) {
    const teammate = { provider: "cursor", authority: "read-only" };
    expect((await call(previewPermissionsRpc, { teammate, directory: null })).consents).toEqual([]);
  },
  async defaults({ call }) {
    expect(await call(readDefaultsRpc)).toMatchObject({ mode: "manual", concurrency: 2 });
  },
  async proposals({ call, reviewer }) {
    const proposal = await call(readProposalRpc, { subject: `prompt:${reviewer.id}` });
    expect(proposal).toMatchObject({ state: "ready", result: "Review the cart's sums." });
  },
  async planners({ call, reviewer, dataDirectory }) {
    // No RPC returns this record, but an unreadable one would not be removed.
    await call(cancelProposalRpc, { subject: `prompt:${reviewer.id}` });
    expect(readdirSync(join(dataDirectory, "planners"))).toEqual([]);
  },
  async recent({ call, apiRole, docsRole, waitUntil, turns }) {
    const { conversations } = await call(listConversationsRpc, { memberId: apiRole.id });
    const { agentId } = await call(handOffConversationRpc, {
      conversationId: conversations[0].id,
      targetMemberId: docsRole.id,
      objective: "Write it up.",
      shouldIncludeMessages: true,
    });
    const { prompt } = await waitUntil(() => turns.find((turn) => turn.agentId === agentId));
    expect(prompt).toContain("The cart adds up.");
  },
  async rooms({ call, docsRole, getAgent, docsWorkspaceId }) {
    const { agentId } = await call(createConversationRpc, { memberId: docsRole.id });
    expect((await getAgent(agentId)).workspaceId).toBe(docsWorkspaceId);
  },
  async envs({ paseo, closeAgent, inspect }) {
    await closeAgent(READER_AGENT_ID);
    await paseo.agents.ref(READER_AGENT_ID).timeline.refetch();
    expect(inspect(READER_AGENT_ID).env).toMatchObject({ npm_config_update_notifier: "false" });
  },
  async endpoint({ call, inspect, port }) {
    const getLead = async () => (await call(listRosterRpc)).leads[0];
    await call(runLeadActionRpc, { leadId: (await getLead()).id, action: "reset" });
    const { config } = inspect((await getLead()).agentId);
    expect(config.mcpServers.team.url).toBe(`http://127.0.0.1:${port}/mcp`);
  },
};

function listFixtureDirectories(fixtureName) {
  const entries = readdirSync(join(FIXTURES_DIRECTORY, fixtureName, "data"), { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

test("every collection has a fixture in the current format, and every fixture is read", () => {
  const source = Object.values(readTextFiles(join(REPOSITORY_ROOT, "src"))).join("\n");
  const definitions = [...source.matchAll(/\bdirectory: "([\w-]+)",\s+schema:/g)];
  expect(definitions).toHaveLength(source.match(/\b(?:extends|new) Collection\b/g)!.length);
  const directories = [...definitions.map(([, directory]) => directory), "checkpoints"].sort();
  expect(listFixtureDirectories(FIXTURE_NAMES.at(-1)).sort()).toEqual(directories);
  expect(Object.keys(ASSERTIONS_BY_DIRECTORY).sort()).toEqual(directories);
  expect(directories).toEqual(expect.arrayContaining(FIXTURE_NAMES.flatMap(listFixtureDirectories)));
});

test.each(FIXTURE_NAMES)("all data of the fixture %s opens", async (fixtureName) => {
  const host = await startHostWithFixture(fixtureName);
  const [reviewer, apiRole, docsRole] = await host.call(listTeammatesRpc);
  const [job] = (await host.call(listPastJobsRpc)).jobs;
  const [fixTaskRef, longTaskRef] = job.tasks.map(({ id }) => ({ jobId: job.id, taskId: id }));
  const context = { ...host, reviewer, apiRole, docsRole, fixTaskRef, longTaskRef };
  for (const assertRecordsAreRead of Object.values(ASSERTIONS_BY_DIRECTORY)) {
    await assertRecordsAreRead(context);
  }
  expect(await host.call(listNoticesRpc)).toEqual([]);
  expect(host.logs).toEqual([]);
});

test("a failed migration is reported, and the next call completes it", async () => {
  const host = await startHostWithFixture("format-1");
  // A file with the name of a new collection's directory makes the migration fail.
  const blockingPath = join(host.dataDirectory, "change-lists");
  writeFileSync(blockingPath, "");
  expect(await host.rpc(listOpenJobsRpc)).toMatchObject({ reason: { key: "host.migrationFailed" } });
  rmSync(blockingPath);
  await ASSERTIONS_BY_DIRECTORY.jobs(host);
  await ASSERTIONS_BY_DIRECTORY["change-lists"](host);
});
