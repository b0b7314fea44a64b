// The index files of a store. Git does not verify their checksums, and reads a truncated one as wrong entries.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hashJson } from "../../../base/ids";
import { listEntryNames, removeMatchingFiles, tryStat } from "../../files";

const CHECKSUM_BYTES = 20;

function isIndexName(name: string): boolean {
  return /^(shared)?index/.test(name);
}

/** Each repository of a workspace has an index. `repositoryPath` is "" for the workspace's root. */
export function getIndexFile(storeDirectory: string, repositoryPath: string): string {
  return join(storeDirectory, repositoryPath ? `index-${hashJson(repositoryPath)}` : "index");
}

/** Makes the next snapshot read and store every file again. */
export function removeIndexes(storeDirectory: string): void {
  removeMatchingFiles(storeDirectory, isIndexName);
}

export function removeUnusedIndexes(storeDirectory: string, repositoryPaths: string[]): void {
  const usedFiles = new Set(repositoryPaths.map((path) => getIndexFile(storeDirectory, path)));
  const isUnused = (name: string): boolean =>
    name.startsWith("index-") && !usedFiles.has(join(storeDirectory, name));
  removeMatchingFiles(storeDirectory, isUnused);
}

/** Returns a value that changes when an index is truncated or removed, without reading any index. */
export function getIndexFingerprint(storeDirectory: string): string {
  return listEntryNames(storeDirectory)
    .filter(isIndexName)
    .map((name) => `${name}:${tryStat(join(storeDirectory, name))?.size}`)
    .join();
}

function hasValidChecksum(indexFile: string): boolean {
  const content = readFileSync(indexFile);
  const checksum = createHash("sha1").update(content.subarray(0, -CHECKSUM_BYTES)).digest();
  return checksum.equals(content.subarray(-CHECKSUM_BYTES));
}

export function areIndexesIntact(storeDirectory: string): boolean {
  return listEntryNames(storeDirectory)
    .filter(isIndexName)
    .every((name) => hasValidChecksum(join(storeDirectory, name)));
}
