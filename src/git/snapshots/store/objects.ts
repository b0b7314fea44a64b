// Verifies the store's loose objects. Git never rewrites an object whose file exists, even if it is truncated.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { inflateSync } from "node:zlib";
import { createStoreGitRunner, splitNulTerminated } from "../../client";
import { listEntryNames, removeMatchingFiles, tryStat } from "../../files";
import { EMPTY_TREE_ID, parseDiffHeader } from "../../object-format";

/** Each snapshot verifies whole fan-out directories until it has seen this many objects. */
const SAMPLE_SIZE = 300;
/** File times lag behind `Date.now()` by up to a kernel tick. */
const CLOCK_MARGIN_MS = 50;
const OBJECTS_PER_YIELD = 500;
/** A fan-out directory is named after this many leading digits of the ids in it. */
const FAN_OUT_LENGTH = 2;

/** When each fan-out directory was last verified. */
export interface VerificationTimes {
  byDirectory: Map<string, number>;
  /** Applies to the directories that `byDirectory` lacks. */
  initialTime: number;
}

function listFanOutDirectories(storeDirectory: string): string[] {
  return listEntryNames(join(storeDirectory, "objects")).filter((name) => /^[0-9a-f]{2}$/.test(name));
}

function listObjectIds(storeDirectory: string, fanOutName: string): string[] {
  return listEntryNames(join(storeDirectory, "objects", fanOutName))
    .filter((name) => /^[0-9a-f]{38}$/.test(name))
    .map((name) => fanOutName + name);
}

export function getObjectFile(storeDirectory: string, objectId: string): string {
  return join(storeDirectory, "objects", objectId.slice(0, FAN_OUT_LENGTH), objectId.slice(FAN_OUT_LENGTH));
}

/** Compares the content with `objectId` only if the file has changed at or after the time `changedSince`. */
function isObjectIntact(storeDirectory: string, objectId: string, changedSince: number): boolean {
  const file = getObjectFile(storeDirectory, objectId);
  const stats = tryStat(file);
  if (!stats?.size) return false;
  if (stats.ctimeMs < changedSince - CLOCK_MARGIN_MS) return true;
  const compressedContent = readFileSync(file);
  try {
    return createHash("sha1").update(inflateSync(compressedContent)).digest("hex") === objectId;
  } catch {
    return false;
  }
}

async function filterDamagedObjects(
  storeDirectory: string,
  objectIds: string[],
  changedSince: number,
): Promise<string[]> {
  const damagedIds: string[] = [];
  for (const [index, objectId] of objectIds.entries()) {
    if ((index + 1) % OBJECTS_PER_YIELD === 0) await setImmediate();
    if (!isObjectIntact(storeDirectory, objectId, changedSince)) damagedIds.push(objectId);
  }
  return damagedIds;
}

/** Returns the ids of all empty objects, and of the corrupt ones among those changed at or after `changedSince`. */
export function findDamagedObjects(storeDirectory: string, changedSince: number): Promise<string[]> {
  const objectIds = listFanOutDirectories(storeDirectory).flatMap((name) =>
    listObjectIds(storeDirectory, name),
  );
  return filterDamagedObjects(storeDirectory, objectIds, changedSince);
}

/**
 * Verifies the least recently verified directories, which in a small store is all of them, and updates `times`.
 * Returns whether they are intact.
 */
export async function verifyObjectSample(storeDirectory: string, times: VerificationTimes): Promise<boolean> {
  const getVerifiedAt = (fanOutName: string): number =>
    times.byDirectory.get(fanOutName) ?? times.initialTime;
  const fanOutNames = listFanOutDirectories(storeDirectory).sort(
    (first, second) => getVerifiedAt(first) - getVerifiedAt(second),
  );
  let objectCount = 0;
  for (const fanOutName of fanOutNames) {
    const startedAt = Date.now();
    const objectIds = listObjectIds(storeDirectory, fanOutName);
    const damagedIds = await filterDamagedObjects(storeDirectory, objectIds, getVerifiedAt(fanOutName));
    if (damagedIds.length > 0) return false;
    times.byDirectory.set(fanOutName, startedAt);
    objectCount += objectIds.length;
    if (objectCount >= SAMPLE_SIZE) break;
  }
  return true;
}

async function listNewObjectIds(
  storeDirectory: string,
  treeId: string,
  previousTreeId: string,
): Promise<string[]> {
  if (treeId === previousTreeId) return [];
  const runGit = createStoreGitRunner(storeDirectory);
  const output = await runGit(["diff-tree", "-r", "-t", "-z", "--diff-filter=d", previousTreeId, treeId]);
  // Headers alternate with paths.
  const headers = splitNulTerminated(output).filter((_, index) => index % 2 === 0);
  return headers.map((header) => parseDiffHeader(header).newId);
}

/**
 * Throws unless the objects that `treeId` adds to `previousTreeId` are intact. Without `previousTreeId` the store has
 * just been opened, which verifies contents, so this checks only that every object exists.
 */
export async function assertTreeIntact(
  storeDirectory: string,
  treeId: string,
  previousTreeId?: string,
): Promise<void> {
  if (treeId === EMPTY_TREE_ID) return;
  const newIds = await listNewObjectIds(storeDirectory, treeId, previousTreeId ?? EMPTY_TREE_ID);
  const changedSince = previousTreeId ? 0 : Infinity;
  const [damagedId] = await filterDamagedObjects(storeDirectory, [treeId, ...newIds], changedSince);
  if (damagedId) throw new Error(`Object ${damagedId} of tree ${treeId} is missing or corrupt.`);
}

/** Git leaves the temporary file of an object when it fails while writing it. */
export function removeTemporaryObjects(storeDirectory: string): void {
  for (const fanOutName of ["", ...listFanOutDirectories(storeDirectory)]) {
    removeMatchingFiles(join(storeDirectory, "objects", fanOutName), (name) => name.startsWith("tmp_obj_"));
  }
}
