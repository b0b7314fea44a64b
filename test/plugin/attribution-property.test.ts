// Two roles and the user change one checkout in a random order. Every line that they write has a unique token.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createRandom } from "../faults/random";
import { createDeferred } from "../support/async";
import { rewindDefaultSelection } from "../support/editor-team";
import { readDirectoryTree, writeFiles } from "../support/files";
import { runGit } from "../support/git";
import { buildRole, buildTaskInput, startTeamFixture } from "../support/team-fixture";

const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
const SEED_COUNT = Number(process.env.SEED_COUNT ?? 12);
const TIMEOUT_PER_SEED_MS = 30_000;
const OPERATION_COUNT = 14;
/** Longer than the tolerance between file times and timeline times, within which authors cannot be distinguished. */
const OPERATION_GAP_MS = 120;
const NEW_FILE_PROBABILITY = 0.2;
/** An operation type is as likely as its share of this list. */
const WEIGHTED_OPERATION_TYPES = [
  "userEdit",
  "userEdit",
  "userEditDuringCommand",
  "finishTask",
  ...Array(6).fill("roleEdit"),
];
const ROLE_NAMES = ["api", "ui"];
const BASE_PATHS = ["api/a.txt", "api/b.txt", "ui/a.txt", "ui/b.txt", "docs/a.txt"];
const BASE_LINE_COUNT = 4;
const FORMAT_SCRIPT = "sed -i 's/  */ /' $(grep -rl '  ' api ui) 2>/dev/null; true";
const TOKEN_PATTERN = /\b(base|user|api|ui)-\d+-\d+\b/g;

function collectTokens(tree: Record<string, string>) {
  return new Set(Object.values(tree).flatMap((content) => content.match(TOKEN_PATTERN) ?? []));
}

function listChangedPaths(treeBefore, treeAfter) {
  return Object.keys({ ...treeBefore, ...treeAfter }).filter((path) => treeBefore[path] !== treeAfter[path]);
}

function createByRole(createValue) {
  return Object.fromEntries(ROLE_NAMES.map((name) => [name, createValue()]));
}

/** Returns the random file operations of the user and of the roles for `seed`. */
function createOperations(fixture, seed) {
  const random = createRandom(seed);
  let lastId = -1;

  function createId() {
    lastId += 1;
    return `${seed}-${lastId}`;
  }

  const createLine = (author) => `${author}-${createId()}   text\n`;
  const createPath = () => `${random.pickItem([...ROLE_NAMES, "docs"])}/f${createId()}.txt`;

  function getExtendedContent(path, author) {
    const content = fixture.hasFile(path) ? fixture.readFile(path) : "";
    return content + createLine(author);
  }

  function pickPath() {
    const paths = Object.keys(readDirectoryTree(fixture.root)).filter((path) => path.endsWith(".txt"));
    return paths.length === 0 || random.nextBoolean(NEW_FILE_PROBABILITY)
      ? createPath()
      : random.pickItem(paths);
  }

  function appendAsUser() {
    const path = pickPath();
    writeFiles(fixture.root, { [path]: getExtendedContent(path, "user") });
  }

  const appendWithEditTool = ({ turn, role, path }) => turn.write(path, getExtendedContent(path, role));
  // The edit tool is listed twice to double its probability.
  const roleEdits = [
    appendWithEditTool,
    appendWithEditTool,
    ({ turn, role, path }) => turn.shell(`printf '${createLine(role)}' >> ${path}`),
    ({ turn, path }) => turn.shell(`mv ${path} ${createPath()}`),
    ({ turn, role }) => turn.shell(`mkdir -p ${role}/d${seed} && mv ${role}/*.txt ${role}/d${seed}/`),
    ({ turn, path }) => turn.shell(`cp ${path} ${createPath()} && rm ${path}`),
    ({ turn, path }) => turn.shell(`rm ${path}`),
    ({ turn, role }) => turn.shell(`sed -i 's/  */ /' ${role}/*.txt`),
    ({ turn }) => turn.shell("sh format.sh"),
    ({ turn, role }) =>
      turn.shell(random.pickItem(["git reset --hard", "git checkout .", `git clean -fd ${role}`])),
  ];

  /** Returns the paths that the edit changed. */
  async function editAsRole(turn, role) {
    const treeBefore = readDirectoryTree(fixture.root);
    const edit = random.pickItem(roleEdits);
    await edit({ turn, role, path: pickPath() });
    return listChangedPaths(treeBefore, readDirectoryTree(fixture.root));
  }

  /** The role's command writes nothing in the checkout, and runs until the user has saved a file. */
  async function appendAsUserDuringCommand(turn, role) {
    const command = turn.shell(`node -e 0 ${role}; touch ../started; until rm ../saved; do sleep 0.02; done`);
    await fixture.waitUntil(() => fixture.hasFile("../started"));
    appendAsUser();
    writeFiles(fixture.tempDirectory, { saved: "" });
    await command;
    await turn.shell("rm ../started");
  }

  return { random, createLine, appendAsUser, appendAsUserDuringCommand, editAsRole };
}

/** Replaces the project's files with a new commit of `BASE_PATHS`, and adds one uncommitted edit by the user. */
function resetProject({ root }, operations) {
  runGit(root, "clean", "-fdq");
  runGit(root, "rm", "-rqf", "--ignore-unmatch", "api", "ui", "docs");
  for (const path of BASE_PATHS) {
    const lines = Array.from({ length: BASE_LINE_COUNT }, () => operations.createLine("base"));
    writeFiles(root, { [path]: lines.join("") });
  }
  runGit(root, "add", "--all");
  runGit(root, "commit", "--quiet", "--message=Base");
  operations.appendAsUser();
}

/** Runs one job of random operations. Returns its tasks, and the paths that each role actually changed. */
async function runRandomJob(fixture, operations) {
  const { random } = operations;
  const turnsByRole = createByRole(createDeferred);
  const releasesByRole = createByRole(createDeferred);
  const changedPathsByRole = createByRole(() => []);
  for (const role of ROLE_NAMES) {
    fixture.agentScripts[role] = (turn) => {
      turnsByRole[role].resolve(turn);
      return releasesByRole[role];
    };
  }
  const ordinal = fixture.listLeadNotifications().length + 1;
  const jobId = await fixture.delegateTasks(
    ...ROLE_NAMES.map((role) => buildTaskInput(role, role, { objective: `Job ${ordinal}` })),
  );
  await Promise.all(Object.values(turnsByRole));

  let runningRoles = ROLE_NAMES;
  for (let index = 0; index < OPERATION_COUNT; index++) {
    await sleep(OPERATION_GAP_MS);
    const role = random.pickItem(runningRoles);
    const turn = await turnsByRole[role];
    const operationType = random.pickItem(WEIGHTED_OPERATION_TYPES);
    const canFinishTask = runningRoles.length > 1 && index > OPERATION_COUNT / 2;
    if (operationType === "userEdit") {
      operations.appendAsUser();
    } else if (operationType === "userEditDuringCommand") {
      await operations.appendAsUserDuringCommand(turn, role);
    } else if (operationType === "finishTask" && canFinishTask) {
      runningRoles = runningRoles.filter((otherRole) => otherRole !== role);
      releasesByRole[role].resolve();
      await fixture.waitForTaskState(jobId, role, "done");
    } else {
      changedPathsByRole[role].push(...(await operations.editAsRole(turn, role)));
    }
  }
  for (const release of Object.values(releasesByRole)) release.resolve();
  await fixture.waitForLeadNotification(ordinal);
  return { jobId, tasks: Object.values(await fixture.getTasks(jobId)), changedPathsByRole };
}

/** Returns the tokens of authors other than `role` that a rewind removed and that git cannot restore. */
function listLostTokens({ role, initialTree, treeBefore, treeAfter }) {
  const initialTokens = collectTokens(initialTree);
  const remainingTokens = collectTokens(treeAfter);
  // A line of the last commit is still in git, and a reset may have restored it during the job.
  const isRestoredFromGit = (token) => token.startsWith("base") && !initialTokens.has(token);
  return [...collectTokens(treeBefore)].filter(
    (token) => !token.startsWith(role) && !remainingTokens.has(token) && !isRestoredFromGit(token),
  );
}

/** Checks the properties for `seed`, and adds the number of changes of each kind to `counts`. */
async function checkSeed(fixture, seed, counts) {
  const operations = createOperations(fixture, seed);
  resetProject(fixture, operations);
  const initialTree = readDirectoryTree(fixture.root);
  const { jobId, tasks, changedPathsByRole } = await runRandomJob(fixture, operations);

  const changedPaths = listChangedPaths(initialTree, readDirectoryTree(fixture.root));
  const listedChanges = tasks.flatMap((task) => [...task.changes, ...task.unattributedChanges]);
  const listedPaths = listedChanges.map(({ path }) => path);
  expect(listedPaths, `seed ${seed}: dropped`).toEqual(expect.arrayContaining(changedPaths));

  for (const { role, changes, unattributedChanges } of tasks) {
    const certainPaths = changes
      .filter(({ attribution }) => attribution === "certain")
      .map(({ path }) => path);
    expect(changedPathsByRole[role], `seed ${seed}: certain for ${role}`).toEqual(
      expect.arrayContaining(certainPaths),
    );
    counts.certain += certainPaths.length;
    counts.probable += changes.length - certainPaths.length;
    counts.unattributed += unattributedChanges.length;
  }

  const rewindOrder = operations.random.nextBoolean(0.5) ? tasks : tasks.toReversed();
  for (const { id: taskId, role } of rewindOrder) {
    const treeBefore = readDirectoryTree(fixture.root);
    await rewindDefaultSelection(fixture, { jobId, taskId });
    const treeAfter = readDirectoryTree(fixture.root);
    const lostTokens = listLostTokens({ role, initialTree, treeBefore, treeAfter });
    expect(lostTokens, `seed ${seed}: lost by the rewind of ${role}`).toEqual([]);
    counts.rewound += listChangedPaths(treeBefore, treeAfter).length;
  }
}

test(
  "no change is dropped or certain for the wrong author, and a default rewind loses no other author's work",
  { timeout: SEED_COUNT * TIMEOUT_PER_SEED_MS },
  async () => {
    const fixture = await startTeamFixture({
      roles: [buildRole("api"), buildRole("ui", { provider: "codex", model: "" })],
      files: { "format.sh": FORMAT_SCRIPT },
    });
    const counts = { certain: 0, probable: 0, unattributed: 0, rewound: 0 };
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT; seed++) {
      await checkSeed(fixture, seed, counts);
    }
    console.info(counts);
    expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
    expect(counts.certain).toBeGreaterThan(SEED_COUNT);
  },
);
