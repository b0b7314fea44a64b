// Stores one manifest file for each snapshot. A long list in a manifest is stored once, in a file named after its hash,
// so that a snapshot costs the same however many ignored files and unusual modes it shares with the previous one.
import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { throwError } from "../../../base/errors";
import { hashJson } from "../../../base/ids";
import { isRecord } from "../../../base/values";
import { exclusionReasonSchema, headSchema, SNAPSHOT_LIMITS } from "../../../domain/snapshots";
import { listEntryNames, removeMatchingFiles } from "../../files";
import type { SnapshotManifest } from "../manifest";

const MANIFEST_DIRECTORY = "notes";
const LIST_DIRECTORY = "lists";
/** A list whose JSON is longer than this is replaced by its hash. */
const MAX_INLINE_LIST_LENGTH = 1024;

/** A snapshot id hashes this form, so its property names and their order must not change. */
const serializedManifestSchema = z.object({
  tree: z.string(),
  usual: z.number(),
  modes: z.array(z.tuple([z.string(), z.number()])),
  gaps: z.array(z.tuple([z.string(), exclusionReasonSchema])),
  missing: z.array(z.string()),
  fingerprints: z.array(z.tuple([z.string(), z.string()])).optional(),
  heads: z.array(z.tuple([z.string(), headSchema])).optional(),
  emptyDirectories: z.array(z.string()).optional(),
});
type SerializedManifest = z.infer<typeof serializedManifestSchema>;

/** In a manifest file, each of these is either the list or its hash. */
const LIST_FIELDS = ["modes", "gaps", "missing", "fingerprints", "heads", "emptyDirectories"] as const;

function serializeManifest(manifest: SnapshotManifest): SerializedManifest {
  return {
    tree: manifest.treeId,
    usual: manifest.defaultFileMode,
    modes: manifest.fileModes,
    gaps: manifest.excludedPaths,
    missing: manifest.missingTrackedPaths,
    fingerprints: manifest.fingerprints,
    heads: manifest.heads?.map(([path, { branch, commit }]) => [path, { branch, commit }]),
    emptyDirectories: manifest.emptyDirectories,
  };
}

function deserializeManifest(serialized: SerializedManifest): SnapshotManifest {
  return {
    treeId: serialized.tree,
    defaultFileMode: serialized.usual,
    fileModes: serialized.modes,
    excludedPaths: serialized.gaps,
    missingTrackedPaths: serialized.missing,
    fingerprints: serialized.fingerprints,
    heads: serialized.heads,
    emptyDirectories: serialized.emptyDirectories,
  };
}

function getManifestFile(storeDirectory: string, snapshotId: string): string {
  return join(storeDirectory, MANIFEST_DIRECTORY, snapshotId);
}

/** Returns undefined if `json` is not an object, as in a truncated file. */
function parseManifestFile(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the JSON of a list, or undefined if its file is missing or fails gzip's checksum. */
function tryReadList(storeDirectory: string, listHash: string): string | undefined {
  try {
    return gunzipSync(readFileSync(join(storeDirectory, LIST_DIRECTORY, listHash))).toString();
  } catch {
    return undefined;
  }
}

/** Returns `list` if it is short. Otherwise returns its hash, and stores it unless the store has an intact copy. */
function saveListIfLong(storeDirectory: string, list: unknown[]): unknown[] | string {
  const json = JSON.stringify(list);
  if (json.length <= MAX_INLINE_LIST_LENGTH) return list;
  const listHash = hashJson(list);
  if (tryReadList(storeDirectory, listHash) !== json) {
    const compressedJson = gzipSync(json, { level: constants.Z_BEST_SPEED });
    mkdirSync(join(storeDirectory, LIST_DIRECTORY), { recursive: true });
    writeFileAtomic.sync(join(storeDirectory, LIST_DIRECTORY, listHash), compressedJson, { fsync: false });
  }
  return listHash;
}

/** Returns the snapshot's id, which starts with the id of its tree. */
export function saveManifest(storeDirectory: string, manifest: SnapshotManifest): string {
  const serialized = serializeManifest(manifest);
  const snapshotId = `${manifest.treeId}-${hashJson(serialized)}`;
  const record: Record<string, unknown> = { ...serialized };
  for (const field of LIST_FIELDS) {
    const list = serialized[field];
    if (list) record[field] = saveListIfLong(storeDirectory, list);
  }
  mkdirSync(join(storeDirectory, MANIFEST_DIRECTORY), { recursive: true });
  writeFileAtomic.sync(getManifestFile(storeDirectory, snapshotId), JSON.stringify(record), { fsync: false });
  return snapshotId;
}

export function readManifest(storeDirectory: string, snapshotId: string): SnapshotManifest {
  const file = getManifestFile(storeDirectory, snapshotId);
  if (!existsSync(file)) throwError("snapshotPruned", SNAPSHOT_LIMITS);
  const record = parseManifestFile(readFileSync(file, "utf8")) ?? throwError("snapshotDamaged");
  for (const field of LIST_FIELDS) {
    const listHash = record[field];
    if (typeof listHash !== "string") continue;
    const json = tryReadList(storeDirectory, listHash) || throwError("snapshotDamaged");
    record[field] = JSON.parse(json);
  }
  const serialized = serializedManifestSchema.safeParse(record).data ?? throwError("snapshotDamaged");
  return deserializeManifest(serialized);
}

export function listSnapshotIds(storeDirectory: string): string[] {
  return listEntryNames(join(storeDirectory, MANIFEST_DIRECTORY));
}

/** Returns when the snapshot was last taken. */
export function getSnapshotTime(storeDirectory: string, snapshotId: string): number {
  return statSync(getManifestFile(storeDirectory, snapshotId)).mtimeMs;
}

export function removeManifest(storeDirectory: string, snapshotId: string): void {
  rmSync(getManifestFile(storeDirectory, snapshotId));
}

export async function removeUnreferencedLists(storeDirectory: string): Promise<void> {
  const listDirectory = join(storeDirectory, LIST_DIRECTORY);
  const unreferencedHashes = new Set<unknown>(listEntryNames(listDirectory));
  for (const snapshotId of listSnapshotIds(storeDirectory)) {
    if (unreferencedHashes.size === 0) return;
    const record = parseManifestFile(await readFile(getManifestFile(storeDirectory, snapshotId), "utf8"));
    for (const field of LIST_FIELDS) unreferencedHashes.delete(record?.[field]);
  }
  removeMatchingFiles(listDirectory, (name) => unreferencedHashes.has(name));
}
