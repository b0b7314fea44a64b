// Reads the files of a stored snapshot.
import { setImmediate } from "node:timers/promises";
import { BYTES_PER_MB } from "../../../domain/snapshots";
import { splitNulTerminated, type GitRunner } from "../../client";
import { computeBlobId, parseTreeRow, type TreeRow } from "../../object-format";

/** The most content that one git process returns. */
const MAX_BATCH_BYTES = 64 * BYTES_PER_MB;

export class DamagedObjectError extends Error {
  constructor(blobId: string) {
    super(`Blob ${blobId} is missing from the snapshot store, or does not match its id.`);
  }
}

/** Returns every file of the tree by its path. */
export async function listTreeFiles(runGit: GitRunner, treeId: string): Promise<Map<string, TreeRow>> {
  const rows = splitNulTerminated(await runGit(["ls-tree", "-r", "-z", treeId])).map(parseTreeRow);
  return new Map(rows.map((row) => [row.path, row]));
}

async function splitIntoBatches(runGit: GitRunner, blobIds: string[]): Promise<string[][]> {
  if (blobIds.length === 0) return [];
  const output = await runGit(["cat-file", "--batch-check=%(objectsize)"], `${blobIds.join("\n")}\n`);
  const sizes = output.toString().split("\n").map(Number);
  const batches: string[][] = [];
  let batchBytes = Infinity;
  for (const [index, blobId] of blobIds.entries()) {
    const size = sizes[index] ?? NaN;
    if (Number.isNaN(size)) throw new DamagedObjectError(blobId);
    if (batchBytes + size > MAX_BATCH_BYTES) {
      batches.push([]);
      batchBytes = 0;
    }
    batches.at(-1)?.push(blobId);
    batchBytes += size;
  }
  return batches;
}

/** Calls `onBlob` once for each distinct blob, after verifying its content. */
export async function forEachBlob(
  runGit: GitRunner,
  blobIds: string[],
  onBlob: (blobId: string, content: Buffer) => void,
): Promise<void> {
  const batches = await splitIntoBatches(runGit, [...new Set(blobIds)]);
  for (const batch of batches) {
    // Each blob is a line with its size, the content and a newline.
    let unreadOutput = await runGit(["cat-file", "--batch=%(objectsize)"], `${batch.join("\n")}\n`);
    for (const blobId of batch) {
      const startOffset = unreadOutput.indexOf("\n") + 1;
      const endOffset = startOffset + Number(unreadOutput.toString("latin1", 0, startOffset));
      const content = unreadOutput.subarray(startOffset, endOffset);
      if (computeBlobId(content) !== blobId) throw new DamagedObjectError(blobId);
      onBlob(blobId, content);
      // A restore writes files synchronously in `onBlob`, and other calls must be served meanwhile.
      await setImmediate();
      unreadOutput = unreadOutput.subarray(endOffset + 1);
    }
  }
}

/** Returns the verified content of each blob by its id. */
export async function readBlobs(runGit: GitRunner, blobIds: string[]): Promise<Map<string, Buffer>> {
  const contentsById = new Map<string, Buffer>();
  await forEachBlob(runGit, blobIds, (blobId, content) => contentsById.set(blobId, content));
  return contentsById;
}

/** Returns the content of each of `paths` that the tree has. */
export async function readTreeFiles(
  runGit: GitRunner,
  treeId: string,
  paths: string[],
): Promise<Map<string, Buffer>> {
  if (paths.length === 0) return new Map();
  const rowsByPath = await listTreeFiles(runGit, treeId);
  const rows = paths.flatMap((path) => rowsByPath.get(path) ?? []);
  const blobIds = rows.map(({ objectId }) => objectId);
  const contentsById = await readBlobs(runGit, blobIds);
  return new Map(rows.map(({ path, objectId }) => [path, contentsById.get(objectId)!]));
}
