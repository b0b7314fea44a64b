import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { EMPTY_CHANGE_SET } from "../../src/domain/change-set";
import { ChangeFeed } from "../../src/storage/change-feed";
import { createFileStorage } from "../../src/storage/file-storage";
import { createJobId, JobRepository } from "../../src/storage/repositories/jobs";
import { createTempDirectory } from "../support/files";
import { applyEvents, buildAssignment, buildAttemptEvents, buildJob, NOW, WORKSPACE } from "../support/jobs";

function openRepository(files) {
  const store = { files, changeFeed: new ChangeFeed(), unreadableRecords: new Map() };
  return { jobs: new JobRepository(store), store };
}

/** Yields the job after each save of a run in which every task is done. */
function* listJobStates(taskCount) {
  const keys = Array.from({ length: taskCount }, (_, index) => `task${index}`);
  let job = buildJob(keys.map((key) => buildAssignment(key)));
  yield job;
  for (const event of keys.flatMap((key) => buildAttemptEvents(key, { report: "r".repeat(1000) }))) {
    job = applyEvents(job, event);
    yield job;
  }
}

test("a job is read back as it was after every save", () => {
  const files = createFileStorage(createTempDirectory());
  const { jobs } = openRepository(files);
  for (const job of listJobStates(5)) {
    jobs.save(job);
    expect(openRepository(files).jobs.listActive()).toEqual([job]);
  }
});

test("the bytes written per task do not grow with the job", () => {
  function measureBytesPerTask(taskCount) {
    let byteCount = 0;
    function write(_path, text) {
      byteCount += text.length;
    }
    const { jobs } = openRepository({ root: "/data", list: () => [], remove: () => undefined, write });
    for (const job of listJobStates(taskCount)) jobs.save(job);
    return byteCount / taskCount;
  }
  expect(measureBytesPerTask(200) / measureBytesPerTask(20)).toBeLessThan(1.2);
});

test("revisions that a crash left behind do not apply to a job that becomes active again", () => {
  const files = createFileStorage(createTempDirectory());
  const states = [...listJobStates(5)];
  const { jobs } = openRepository({
    ...files,
    remove: (path) => (path.startsWith("job-revisions") ? undefined : files.remove(path)),
  });
  for (const job of states) jobs.save(job);
  jobs.archive(states.at(-1));
  expect(files.list("job-revisions")).not.toEqual([]);

  openRepository({ ...files, remove: () => undefined }).jobs.save(states[0]);
  expect(openRepository(files).jobs.listActive()).toEqual([states[0]]);
});

test.for([
  ["damaged", (file) => writeFileSync(file, "{")],
  ["missing", (file) => rmSync(file)],
])("a job with a %s revision is reported as a whole, and its older states are not used", ([, damageFile]) => {
  const files = createFileStorage(createTempDirectory());
  const { jobs } = openRepository(files);
  const states = [...listJobStates(5)];
  jobs.archive(states[0]);
  for (const job of states.slice(0, 3)) jobs.save(job);
  damageFile(join(files.root, "job-revisions/job.1.json"));

  const reopened = openRepository(files);
  expect(reopened.jobs.listActive()).toEqual([]);
  expect(reopened.jobs.find("job")).toBeUndefined();
  expect(reopened.jobs.listArchived({}).jobs).toEqual([]);
  expect(() => reopened.jobs.save(states[0])).toThrow(expect.objectContaining({ code: "recordUnreadable" }));
  expect([...reopened.store.unreadableRecords]).toEqual([[join(files.root, "jobs/job.json"), "corrupt"]]);
});

test("a save succeeds although its obsolete revisions cannot be removed", () => {
  const files = createFileStorage(createTempDirectory());
  function remove() {
    throw new Error("EBUSY");
  }
  const { jobs } = openRepository({ ...files, remove });
  const states = [...listJobStates(3)];
  for (const job of states) jobs.save(job);
  expect(openRepository(files).jobs.listActive()).toEqual([states.at(-1)]);
});

test("an archived job is read for its changes only if it recorded any after the given time", () => {
  const files = createFileStorage(createTempDirectory());
  const read = vi.fn(files.read);
  const { jobs } = openRepository({ ...files, read });
  const id = createJobId(WORKSPACE.projectId, NOW);
  function archiveJob(recordedAt) {
    const changeSet = { ...EMPTY_CHANGE_SET, range: { before: "1", after: "2", recordedAt } };
    jobs.archive(
      applyEvents(buildJob([buildAssignment("a")], { id }), buildAttemptEvents("a", { changeSet })),
    );
  }
  archiveJob(50);
  expect(jobs.listArchivedWithChanges(WORKSPACE.projectId, 40)).toMatchObject([{ id }]);
  read.mockClear();
  expect(jobs.listArchivedWithChanges(WORKSPACE.projectId, 60)).toEqual([]);
  expect(read).not.toHaveBeenCalled();

  archiveJob(70);
  expect(jobs.listArchivedWithChanges(WORKSPACE.projectId, 60)).toMatchObject([{ id }]);
});
