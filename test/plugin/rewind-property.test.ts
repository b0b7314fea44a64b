import { chmodSync, lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createTestRepository } from "../support/test-repository";

const FILE_NAMES = ["a", "b c", "deep/er/d", "한글"];
const ALL_DIRECTORIES = ["task", "sibling", "user"];
const INITIAL_FILES = { ".gitattributes": "* text=auto\n", "task/a": "1\n", "sibling/a": "2\n" };
/** The number of the task's edits that precede the concurrent ones. */
const EARLY_EDIT_COUNT = 3;
const PROPERTY_OPTIONS = { seed: Number(process.env.SEED ?? 20), numRuns: Number(process.env.RUNS ?? 40) };
const TEST_TIMEOUT_MS = 600_000;

function buildEditsArbitrary(directories) {
  const paths = directories.flatMap((directory) => FILE_NAMES.map((name) => `${directory}/${name}`));
  const editArbitrary = fc.record({
    path: fc.constantFrom(...paths),
    // An empty change deletes the file.
    change: fc.oneof(
      fc.record({ bytes: fc.uint8Array({ maxLength: 8 }) }),
      fc.record({ bytes: fc.constantFrom("a\r\nb\n", "a\nb\r\n", "") }),
      fc.record({ mode: fc.constantFrom(0o600, 0o644, 0o755, 0o640, 0o700) }),
      fc.record({ linkTarget: fc.constantFrom("a", "nowhere", "..") }),
      fc.constant({}),
    ),
  });
  return fc.array(editArbitrary, { maxLength: 10, size: "max" });
}

const scenarioArbitrary = fc.record({
  initialEdits: buildEditsArbitrary(ALL_DIRECTORIES),
  taskEdits: buildEditsArbitrary(["task"]),
  concurrentEdits: buildEditsArbitrary(["sibling", "user"]),
  laterEdits: buildEditsArbitrary(ALL_DIRECTORIES),
  shouldOverwrite: fc.boolean(),
});

function applyEdit(root, { path, change }) {
  const absolutePath = join(root, path);
  const isFile = lstatSync(absolutePath, { throwIfNoEntry: false })?.isFile();
  if (change.mode) {
    if (isFile) chmodSync(absolutePath, change.mode);
    return;
  }
  if (change.bytes === undefined || !isFile) rmSync(absolutePath, { force: true });
  mkdirSync(dirname(absolutePath), { recursive: true });
  if (change.linkTarget) symlinkSync(change.linkTarget, absolutePath);
  if (change.bytes !== undefined) writeFileSync(absolutePath, change.bytes);
}

function applyEdits({ root }, edits) {
  for (const edit of edits) applyEdit(root, edit);
}

function listDifferingPaths(firstTree, secondTree) {
  return Object.keys({ ...firstTree, ...secondTree })
    .filter((path) => firstTree[path] !== secondTree[path])
    .sort();
}

function getExpectedState(path, { baseTree, resultTree, currentTree }) {
  if (currentTree[path] === baseTree[path]) return "same";
  return currentTree[path] === resultTree[path] ? "ready" : "conflict";
}

/**
 * Runs the scenario's edits, a rewind of the task and its undo. Returns the preview state of each of the task's files.
 */
async function verifyScenario({ initialEdits, taskEdits, concurrentEdits, laterEdits, shouldOverwrite }) {
  const repository = createTestRepository(INITIAL_FILES);
  const { root, snapshotService } = repository;
  await snapshotService.takeSnapshot(root);
  applyEdits(repository, initialEdits);
  const baseTree = repository.readTree();
  // The sibling task and the user edit while the task runs, and again after it has ended.
  const step = await repository.runStep(async () => {
    applyEdits(repository, taskEdits.slice(0, EARLY_EDIT_COUNT));
    await repository.runStep(() => applyEdits(repository, concurrentEdits));
    applyEdits(repository, taskEdits.slice(EARLY_EDIT_COUNT));
  });
  const resultTree = repository.readTree();
  expect(step.paths).toEqual(listDifferingPaths(baseTree, resultTree));
  applyEdits(repository, laterEdits);
  const currentTree = repository.readTree();

  const taskFiles = (await step.preview()).files.filter(({ path }) => path.startsWith("task/"));
  for (const { path, state } of taskFiles) {
    expect(state).toBe(getExpectedState(path, { baseTree, resultTree, currentTree }));
  }

  const selectedFiles = taskFiles.filter(({ state }) => shouldOverwrite || state === "ready");
  let undoSnapshotId;
  const failedPaths = await step.restore(selectedFiles, (snapshotId?) => {
    undoSnapshotId = snapshotId;
  });
  expect(failedPaths).toEqual([]);
  const restoredEntries = Object.fromEntries(selectedFiles.map(({ path }) => [path, baseTree[path]]));
  expect(repository.readTree()).toEqual({ ...currentTree, ...restoredEntries });

  const undoOperations = selectedFiles.map(({ path, target }) => ({
    path,
    expected: target,
    target: undoSnapshotId,
  }));
  const undoPreview = await snapshotService.previewRestore(root, undoOperations);
  expect(await step.restore(undoPreview.files)).toEqual([]);
  expect(repository.readTree()).toEqual(currentTree);
  return taskFiles.map(({ state }) => state);
}

test(
  "after random edits by two tasks and the user, a rewind is exact and loses no other work",
  { timeout: TEST_TIMEOUT_MS },
  async () => {
    const observedStates = [];
    const property = fc.asyncProperty(scenarioArbitrary, async (scenario) => {
      const states = await verifyScenario(scenario);
      observedStates.push(...states);
    });
    await fc.assert(property, PROPERTY_OPTIONS);
    expect(observedStates).toEqual(expect.arrayContaining(["ready", "conflict"]));
  },
);
