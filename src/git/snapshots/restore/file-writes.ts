// Changes one file of a checkout, provided that it is still as the restore's preview found it.
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { createId } from "../../../base/ids";
import type { RestoreOperationPreview } from "../../../domain/snapshots";
import { findBlockingAncestor, tryStat } from "../../files";
import { computeBlobId } from "../../object-format";
import { getPermissionBits } from "../file-modes";
import { removeEmptyTree } from "./restore-directories";
import { toContentHash, type TreeEntry } from "./snapshot-tree";

type PreviewedFile = Pick<RestoreOperationPreview, "path" | "contentHash">;

/** Returns undefined if `path` cannot be read, or if one of its ancestors is a link or a file. */
export function readContentHash(directory: string, path: string): string | undefined {
  if (findBlockingAncestor(directory, path)) return undefined;
  const file = join(directory, path);
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats || stats.isDirectory()) return toContentHash("absent");
    if (stats.isSymbolicLink()) {
      return toContentHash({ blobId: computeBlobId(readlinkSync(file, "buffer")), mode: "link" });
    }
    if (!stats.isFile()) return toContentHash("uncovered");
    return toContentHash({ blobId: computeBlobId(readFileSync(file)), mode: getPermissionBits(stats) });
  } catch {
    return undefined;
  }
}

export function writeEntryAtomically(
  directory: string,
  path: string,
  { mode }: TreeEntry,
  content: Buffer,
): void {
  const file = join(directory, path);
  if (tryStat(file)?.isDirectory()) removeEmptyTree(directory, path, () => true);
  mkdirSync(dirname(file), { recursive: true });
  // A rename replaces a link instead of following it, and never leaves a partial file.
  const temporaryFile = join(dirname(file), `.rewind-${createId()}`);
  try {
    if (mode === "link") {
      symlinkSync(content, temporaryFile);
    } else {
      writeFileSync(temporaryFile, content, { flag: "wx", mode: 0o600 });
      chmodSync(temporaryFile, mode);
    }
    renameSync(temporaryFile, file);
  } finally {
    rmSync(temporaryFile, { force: true });
  }
}

/** Calls `applyChange` if the file still has `contentHash`. Returns whether it ran and succeeded. */
function tryChangeFile(
  directory: string,
  { path, contentHash }: PreviewedFile,
  applyChange: () => void,
): boolean {
  if (readContentHash(directory, path) !== contentHash) return false;
  try {
    applyChange();
    return true;
  } catch {
    return false;
  }
}

export function tryWriteFile(
  directory: string,
  file: PreviewedFile,
  entry: TreeEntry,
  content: Buffer,
): boolean {
  return tryChangeFile(directory, file, () => writeEntryAtomically(directory, file.path, entry, content));
}

export function tryDeleteFile(directory: string, file: PreviewedFile): boolean {
  return tryChangeFile(directory, file, () => unlinkSync(join(directory, file.path)));
}
