// The migration of stored data under kills, a full disk, unreadable records and restored backups.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { listTries } from "../../src/domain/jobs/task";
import { createFileStorage } from "../../src/storage/file-storage";
import { migrateStorage } from "../../src/storage/migrations/migrate";
import { createTempDirectory } from "../support/files";
import {
  createMemoryStorage,
  openRepositories,
  readFixtureData,
  readTextFiles,
} from "../support/stored-data";

const FIXTURE_NAMES = ["format-1", "format-1-jobs/release-0.2.0", "format-1-jobs/after-0.2.0"];
const FORMAT_1_FILES = readFixtureData("format-1");
const CONNECTOR_PATH = "connectors/tracker.json";
const LEAD_PATH = "leads/gu83l6ued4.json";
const LONG_JOB_ID = "0myhm3ekmravm-2ff55c";
const LONG_JOB_PATH = `history/${LONG_JOB_ID}.json`;
const LONG_REPORT_PATH = "reports/v1iqmsg8vs.json";
const LONG_REPORT = JSON.parse(FORMAT_1_FILES[LONG_REPORT_PATH]).value.text;

// A failure to write or remove the marker file is logged.
beforeEach(() => {
  const consoleError = vi.spyOn(console, "error").mockImplementation(() => undefined);
  return () => consoleError.mockRestore();
});

/** Returns `files` with the methods in `methodNames` failing from call number `failureIndex`, counted from 0. */
function injectFailure(files, methodNames, failureIndex) {
  const failingFiles = { ...files, hasFailed: false };
  let callCount = 0;
  for (const methodName of methodNames) {
    failingFiles[methodName] = (...args) => {
      failingFiles.hasFailed = callCount >= failureIndex;
      callCount += 1;
      if (failingFiles.hasFailed) throw new Error("Injected failure");
      files[methodName](...args);
    };
  }
  return failingFiles;
}

/** Migrates `files` in a process that is killed before change number `changeIndex`. Returns whether it got that far. */
function migrateUntilKilled(files, changeIndex) {
  const failingFiles = injectFailure(files, ["write", "move", "remove"], changeIndex);
  try {
    migrateStorage(failingFiles);
  } catch (error) {
    expect(error.message).toBe("Injected failure");
  }
  return failingFiles.hasFailed;
}

function migrateInMemory(initialFiles) {
  const storage = createMemoryStorage(initialFiles);
  migrateStorage(storage.files);
  return storage;
}

function omitFiles(files: Record<string, string>, ...paths) {
  return Object.fromEntries(Object.entries(files).filter(([path]) => !paths.includes(path)));
}

function loadLongReport(files) {
  const { jobs, taskResults } = openRepositories(files);
  return taskResults.loadFullReport(jobs.find(LONG_JOB_ID)!.tasks[1]);
}

test.each(FIXTURE_NAMES)("a kill before any write, move or removal loses nothing of %s", (fixtureName) => {
  const initialFiles = readFixtureData(fixtureName);
  const expectedFiles = migrateInMemory(initialFiles).texts;
  let changeIndex = 0;
  for (let wasKilled = true; wasKilled; changeIndex += 1) {
    const { files, texts } = createMemoryStorage(initialFiles);
    wasKilled = migrateUntilKilled(files, changeIndex);
    // The second process is killed too, while it continues the first one's work.
    migrateUntilKilled(files, changeIndex % 7);
    migrateStorage(files);
    expect(texts, `killed before change ${changeIndex}`).toEqual(expectedFiles);
  }
  expect(changeIndex).toBeGreaterThan(20);
});

test.each(FIXTURE_NAMES)("a disk that fills up at any write leaves %s as it was", (fixtureName) => {
  const initialFiles = readFixtureData(fixtureName);
  const { files: countedFiles, texts: expectedFiles } = createMemoryStorage(initialFiles);
  const write = vi.spyOn(countedFiles, "write");
  migrateStorage(countedFiles);
  const recordWriteCount = write.mock.calls.filter(([path]) => path !== "migrated.json").length;
  expect(recordWriteCount).toBeGreaterThan(5);
  for (let writeIndex = 0; writeIndex < recordWriteCount; writeIndex += 1) {
    const { files, texts } = createMemoryStorage(initialFiles);
    expect(() => migrateStorage(injectFailure(files, ["write"], writeIndex))).toThrow("Injected failure");
    expect(texts).toEqual(initialFiles);
    migrateStorage(files);
    expect(texts).toEqual(expectedFiles);
  }
});

test("a full disk does not block data that needs no migration", () => {
  const { files } = createMemoryStorage(omitFiles(readFixtureData("format-2"), "migrated.json"));
  expect(() => migrateStorage(injectFailure(files, ["write"], 0))).not.toThrow();
});

test("a run after a kill does not repeat the writes of the killed run", () => {
  const { files } = createMemoryStorage(FORMAT_1_FILES);
  const write = vi.spyOn(files, "write");
  migrateUntilKilled(files, 10);
  migrateStorage(files);
  const writtenPaths = write.mock.calls.map(([path]) => path);
  expect(writtenPaths).toEqual([...new Set(writtenPaths)]);
});

test("a record that is deleted after a killed run survives in no copy", () => {
  const { files, texts } = createMemoryStorage(FORMAT_1_FILES);
  migrateUntilKilled(files, 16);
  const listCopies = () => Object.keys(texts).filter((path) => path.endsWith(CONNECTOR_PATH));
  expect(listCopies()).toHaveLength(2);
  files.remove(CONNECTOR_PATH);
  migrateStorage(files);
  expect(listCopies()).toEqual([]);
});

test("migrated files and new directories are private to the user, and no staged copy remains", () => {
  const root = createTempDirectory(FORMAT_1_FILES);
  migrateStorage(createFileStorage(root));
  expect(readTextFiles(root)).toEqual(migrateInMemory(FORMAT_1_FILES).texts);
  expect(readdirSync(root)).not.toContain("migration");
  const paths = [CONNECTOR_PATH, LEAD_PATH, "change-lists", "change-lists/w5k2many0a.json", "migrated.json"];
  const modes = paths.map((path) => statSync(join(root, path)).mode & 0o777);
  expect(modes).toEqual([0o600, 0o600, 0o700, 0o600, 0o600]);
});

test.each([
  ["invalid JSON", '{"format":1,"value":{"id"', "corrupt"],
  ["a missing field", '{"format":1,"value":{"id":"gu83l6ued4"}}', "corrupt"],
  ["a newer format", '{"format":3,"value":{}}', "newer"],
])("a record with %s is left untouched, and is migrated once it is repaired", (_name, text, cause) => {
  const expectedFiles = migrateInMemory(FORMAT_1_FILES).texts;
  const { files, texts } = migrateInMemory({ ...FORMAT_1_FILES, [LEAD_PATH]: text });
  expect(omitFiles(texts, "migrated.json")).toEqual({
    ...omitFiles(expectedFiles, "migrated.json"),
    [LEAD_PATH]: text,
  });
  const { leads, unreadableRecords } = openRepositories(files);
  expect(leads.list()).toEqual([]);
  expect([...unreadableRecords]).toEqual([[`/data/${LEAD_PATH}`, cause]]);

  files.write(LEAD_PATH, FORMAT_1_FILES[LEAD_PATH]);
  migrateStorage(files);
  expect(texts).toEqual(expectedFiles);
});

test("a format 1 envelope is never parsed with a schema of format 2", () => {
  const mislabeledText = readFixtureData("format-2")[LEAD_PATH].replace('"format":2', '"format":1');
  const { files } = migrateInMemory({ ...FORMAT_1_FILES, [LEAD_PATH]: mislabeledText });
  expect(openRepositories(files).leads.list()).toEqual([]);
});

test.each([
  ["its job was corrupt", { ...FORMAT_1_FILES, [LONG_JOB_PATH]: "{" }, LONG_JOB_PATH],
  ["it was corrupt", { ...FORMAT_1_FILES, [LONG_REPORT_PATH]: "{" }, LONG_REPORT_PATH],
  ["it was missing", omitFiles(FORMAT_1_FILES, LONG_REPORT_PATH), LONG_REPORT_PATH],
])("a long report is available after a restore and a restart, if %s", (_name, initialFiles, path) => {
  const { files } = migrateInMemory(initialFiles);
  files.write(path, FORMAT_1_FILES[path]);
  migrateStorage(files);
  expect(loadLongReport(files)).toBe(LONG_REPORT);
});

test("a restored record is readable at once, and is rewritten at the next start", () => {
  const { files, texts } = migrateInMemory(FORMAT_1_FILES);
  const expectedFiles = { ...texts };
  files.write(LEAD_PATH, FORMAT_1_FILES[LEAD_PATH]);
  migrateStorage(files);
  expect(openRepositories(files).leads.list()).toMatchObject([{ toolTransport: "mcp" }]);
  migrateStorage(files);
  expect(texts).toEqual(expectedFiles);
});

test("a job that is restored with its report has the full report at the start after its first read", () => {
  const { files } = migrateInMemory(omitFiles(FORMAT_1_FILES, LONG_JOB_PATH, LONG_REPORT_PATH));
  for (const path of [LONG_JOB_PATH, LONG_REPORT_PATH]) files.write(path, FORMAT_1_FILES[path]);
  expect(loadLongReport(files)).toContain("characters cut");
  migrateStorage(files);
  expect(loadLongReport(files)).toBe(LONG_REPORT);
});

test("a backup that is copied over migrated data is migrated by the next start", () => {
  const expectedFiles = migrateInMemory(FORMAT_1_FILES).texts;
  const { files, texts } = createMemoryStorage({ ...expectedFiles, ...FORMAT_1_FILES });
  // A start reads the port before it migrates.
  expect(openRepositories(files).mcpEndpoint.findPort()).toBe(20_000);
  migrateStorage(files);
  expect(texts).toEqual(expectedFiles);
});

test("removing a migrated task's results leaves none of their files", () => {
  const { files } = migrateInMemory(FORMAT_1_FILES);
  const { jobs, taskResults } = openRepositories(files);
  for (const task of jobs.listArchived({}).jobs.flatMap(({ tasks }) => tasks)) taskResults.remove(task);
  expect([...files.list("reports"), ...files.list("change-lists")]).toEqual([]);
});

test("the writes of the first start do not grow with the history, and a later start reads one file", () => {
  function countFirstStartWrites(jobCount) {
    const { files } = createMemoryStorage(FORMAT_1_FILES);
    for (let index = 0; index < jobCount; index += 1) {
      const makeIdsUnique = (text) =>
        text.replaceAll(LONG_JOB_ID, `job${index}`).replace(/v1iqmsg8vs|(?<="ref":")/g, `id${index}`);
      for (const path of [LONG_JOB_PATH, LONG_REPORT_PATH]) {
        files.write(makeIdsUnique(path), makeIdsUnique(FORMAT_1_FILES[path]));
      }
    }
    const write = vi.spyOn(files, "write");
    migrateStorage(files);
    return { files, writeCount: write.mock.calls.length };
  }
  const { files, writeCount } = countFirstStartWrites(200);
  expect(writeCount).toBe(countFirstStartWrites(0).writeCount);

  const { jobs, taskResults } = openRepositories(files);
  const reports = jobs
    .find("job199")!
    .tasks.flatMap(listTries)
    .map((task) => taskResults.loadFullReport(task));
  expect(reports).toContain(LONG_REPORT);
  const read = vi.fn(files.read);
  const list = vi.fn(files.list);
  migrateStorage({ ...files, list, read });
  expect(list).not.toHaveBeenCalled();
  expect(read.mock.calls).toEqual([["migrated.json"]]);
});
