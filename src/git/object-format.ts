// Constants and parsers for git's SHA-1 objects.
import { createHash } from "node:crypto";

export const EMPTY_TREE_ID = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

export const GIT_MODES = { file: "100644", executable: "100755", link: "120000", tree: "040000" };

export interface TreeRow {
  /** One of `GIT_MODES`. */
  gitMode: string;
  objectId: string;
  path: string;
}

/** Parses a row of `git ls-tree`, which is "<mode> <type> <id>\t<path>". */
export function parseTreeRow(row: string): TreeRow {
  const tabIndex = row.indexOf("\t");
  const [gitMode = "", , objectId = ""] = row.slice(0, tabIndex).split(" ");
  return { gitMode, objectId, path: row.slice(tabIndex + 1) };
}

/** Parses a header of `git diff-tree --raw`, which is ":<old mode> <new mode> <old id> <new id> <status>". */
export function parseDiffHeader(header: string): { oldId: string; newId: string; status: string } {
  const [, , oldId = "", newId = "", status = ""] = header.split(" ");
  return { oldId, newId, status };
}

export function computeBlobId(content: Buffer): string {
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}
