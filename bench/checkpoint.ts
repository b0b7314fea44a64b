// Times a warm snapshot of a large repository against `git stash create`, and one of a directory of repositories.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createSnapshotService } from "../src/git/snapshots/service";
import { getMedian, measureDurationMs } from "./support/statistics";

const ROUND_COUNT = 9;
/** Makes a file of about 2 kB. */
const LINES_PER_FILE = 110;
/** Git rereads any file that is no older than its index, which would slow both sides of the comparison. */
const FILE_AGE_MS = 2000;

const FILE_COUNT = 50_000;
const PACKAGE_COUNT = 20;
const DIRECTORY_COUNT = 500;
const CHANGED_FILES_PER_ROUND = 20;
const ADDED_FILES_PER_ROUND = 5;
/** A prime, which spreads the changed files over the directories. */
const CHANGED_FILE_STRIDE = 2477;

const NESTED_REPOSITORY_COUNT = 20;
const FILES_PER_NESTED_REPOSITORY = 250;
const DIRECTORIES_PER_NESTED_REPOSITORY = 10;

function runGit(cwd, ...args) {
  const config = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  execFileSync("git", [...config, ...args], { cwd, env });
}

function getDirectory(root, fileIndex) {
  return join(root, `package-${fileIndex % PACKAGE_COUNT}`, `module-${fileIndex % DIRECTORY_COUNT}`);
}

function getFilePath(root, fileIndex) {
  return join(getDirectory(root, fileIndex), `${fileIndex}.txt`);
}

async function createLargeRepository(root) {
  for (let index = 0; index < FILE_COUNT; index++) {
    if (index < DIRECTORY_COUNT) mkdirSync(getDirectory(root, index), { recursive: true });
    writeFileSync(getFilePath(root, index), `line of file ${index}\n`.repeat(LINES_PER_FILE));
  }
  await sleep(FILE_AGE_MS);
  runGit(root, "init", "-q", "--template=");
  runGit(root, "add", "-A");
  runGit(root, "commit", "-qm", "Start");
}

function changeFiles(root, round) {
  for (let index = 0; index < CHANGED_FILES_PER_ROUND; index++) {
    appendFileSync(getFilePath(root, index * CHANGED_FILE_STRIDE), "more\n");
  }
  for (let index = 0; index < ADDED_FILES_PER_ROUND; index++) {
    writeFileSync(join(getDirectory(root, index), `new-${round}.txt`), `${round} ${index}\n`);
  }
}

/** The order of the two operations alternates between rounds. */
async function measureLargeRepository(tempDirectory) {
  const root = join(tempDirectory, "project");
  await createLargeRepository(root);
  const snapshots = createSnapshotService(join(tempDirectory, "data"));
  await snapshots.takeSnapshot(root);

  const snapshotSeries = { durationsMs: [], operation: () => snapshots.takeSnapshot(root) };
  const stashSeries = { durationsMs: [], operation: () => runGit(root, "stash", "create") };
  for (let round = 0; round < ROUND_COUNT; round++) {
    changeFiles(root, round);
    const orderedSeries = round % 2 === 0 ? [stashSeries, snapshotSeries] : [snapshotSeries, stashSeries];
    for (const { durationsMs, operation } of orderedSeries) {
      durationsMs.push(await measureDurationMs(operation));
    }
  }
  return {
    files: FILE_COUNT,
    snapshotMs: Math.round(getMedian(snapshotSeries.durationsMs)),
    gitStashCreateMs: Math.round(getMedian(stashSeries.durationsMs)),
  };
}

function getNestedFilePath(root, repositoryIndex, fileIndex) {
  const directoryName = `module-${fileIndex % DIRECTORIES_PER_NESTED_REPOSITORY}`;
  return join(root, `repository-${repositoryIndex}`, directoryName, `${fileIndex}.txt`);
}

async function createNestedRepositories(root) {
  mkdirSync(root);
  for (let repositoryIndex = 0; repositoryIndex < NESTED_REPOSITORY_COUNT; repositoryIndex++) {
    runGit(root, "init", "-q", "--template=", `repository-${repositoryIndex}`);
    for (let fileIndex = 0; fileIndex < FILES_PER_NESTED_REPOSITORY; fileIndex++) {
      const path = getNestedFilePath(root, repositoryIndex, fileIndex);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `line ${repositoryIndex} ${fileIndex}\n`.repeat(LINES_PER_FILE));
    }
  }
  await sleep(FILE_AGE_MS);
}

/** The root is a plain directory. Each round changes one file in each of two repositories. */
async function measureNestedRepositories(tempDirectory) {
  const root = join(tempDirectory, "repositories");
  await createNestedRepositories(root);
  const snapshots = createSnapshotService(join(tempDirectory, "nested-data"));
  await snapshots.takeSnapshot(root);

  const durationsMs = [];
  for (let round = 0; round < ROUND_COUNT; round++) {
    appendFileSync(getNestedFilePath(root, round, 0), "more\n");
    appendFileSync(getNestedFilePath(root, round + 1, 1), "more\n");
    durationsMs.push(await measureDurationMs(() => snapshots.takeSnapshot(root)));
  }
  return {
    nestedRepositories: NESTED_REPOSITORY_COUNT,
    nestedSnapshotMs: Math.round(getMedian(durationsMs)),
  };
}

export default async function runCheckpointBenchmark() {
  const tempDirectory = realpathSync(mkdtempSync(join(tmpdir(), "checkpoint-bench-")));
  try {
    const largeRepositoryResults = await measureLargeRepository(tempDirectory);
    const nestedRepositoryResults = await measureNestedRepositories(tempDirectory);
    return { ...largeRepositoryResults, ...nestedRepositoryResults };
  } finally {
    rmSync(tempDirectory, { recursive: true, force: true });
  }
}
