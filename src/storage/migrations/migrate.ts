import type { FileStorage } from "../file-storage";
import {
  getRecordPath,
  listRecordIds,
  readEnvelope,
  serializeRecord,
  STORAGE_FORMAT,
  type Envelope,
} from "../record-file";
import { convertRecord, findConvertedRecord, RECORD_DIRECTORIES } from "./format-1/records";
import { findFormat1Result, hasFormat1Results, REPORTS_DIRECTORY, ResultSplitter } from "./format-1/results";
import { readMarker, removeMarker, writeMarker, type RecordLocation } from "./marker";
import { StagingArea } from "./staging-area";

const JOB_DIRECTORIES = ["history", "jobs"];

/**
 * These collections can have thousands of records, and as many synced writes take longer than an RPC may. So their
 * files keep format 1 until they are next saved, and are converted whenever they are read.
 */
const LAZY_DIRECTORIES = ["check-runs", "envs", "history", "recent", REPORTS_DIRECTORY, "rewinds"];
const EAGER_DIRECTORIES = RECORD_DIRECTORIES.filter((directory) => !LAZY_DIRECTORIES.includes(directory));

/**
 * Brings the data directory to the current format. No record is replaced until every converted one is on disk, and each
 * run starts from the files as they are, so it is safe to repeat after a crash at any point.
 */
export function migrateStorage(files: FileStorage): void {
  const marker = readMarker(files);
  if (marker && !marker.skippedRecords.some((location) => canMigrate(files, location))) return;
  removeMarker(files);
  const stagingArea = new StagingArea(files);
  let skippedRecords: RecordLocation[];
  try {
    skippedRecords = [...stageResults(files, stagingArea), ...stageRecords(files, stagingArea)];
    stagingArea.commit();
  } finally {
    stagingArea.clear();
  }
  writeMarker(files, skippedRecords);
}

/**
 * Returns the value of an older record in the current format, or undefined if it is invalid. If `migrateStorage` has
 * work to do for the record, as after a restore from a backup, its next call does that.
 */
export function convertOlderRecord(files: FileStorage, directory: string, envelope: Envelope): unknown {
  const value = convertRecord(directory, envelope);
  if (!value) return undefined;
  const hasResultsToSplit = JOB_DIRECTORIES.includes(directory) && hasFormat1Results(files, value);
  if (hasResultsToSplit || EAGER_DIRECTORIES.includes(directory)) removeMarker(files);
  return value;
}

/** Returns whether a record that was skipped has since been repaired or restored. */
function canMigrate(files: FileStorage, { directory, id }: RecordLocation): boolean {
  if (directory === REPORTS_DIRECTORY) return findFormat1Result(files, id) !== undefined;
  return findConvertedRecord(files, directory, id) !== undefined;
}

/** Stages the split of every job's results. Returns the jobs and the results that could not be read. */
function stageResults(files: FileStorage, stagingArea: StagingArea): RecordLocation[] {
  const resultSplitter = new ResultSplitter(files, stagingArea);
  const skippedRecords: RecordLocation[] = [];
  for (const directory of JOB_DIRECTORIES) {
    for (const id of listRecordIds(files, directory)) {
      const job = findConvertedRecord(files, directory, id);
      if (job === undefined) skippedRecords.push({ directory, id });
      const skippedTryIds = resultSplitter.stageResults(job);
      skippedRecords.push(...skippedTryIds.map((tryId) => ({ directory: REPORTS_DIRECTORY, id: tryId })));
    }
  }
  return skippedRecords;
}

/** Stages the converted form of each record in `EAGER_DIRECTORIES`. Returns the records that could not be read. */
function stageRecords(files: FileStorage, stagingArea: StagingArea): RecordLocation[] {
  const skippedRecords: RecordLocation[] = [];
  for (const directory of EAGER_DIRECTORIES) {
    for (const id of listRecordIds(files, directory)) {
      const path = getRecordPath(directory, id);
      const envelope = readEnvelope(files, path);
      if (envelope?.format === STORAGE_FORMAT) continue;
      const value = envelope && convertRecord(directory, envelope);
      if (value) stagingArea.stageWrite(path, serializeRecord(value));
      else skippedRecords.push({ directory, id });
    }
  }
  return skippedRecords;
}
