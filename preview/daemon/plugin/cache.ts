import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import writeFileAtomic from "write-file-atomic";

const HASH_LENGTH = 24;

function listFiles(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path).flatMap((name) => listFiles(join(path, name)));
}

/** Returns a hash of the paths and contents of `names`, which are files or directories. Missing ones are skipped. */
export function hashFiles(root: string, names: string[]): string {
  const hash = createHash("sha256");
  for (const file of names.flatMap((name) => listFiles(join(root, name)))) {
    hash.update(`\0${relative(root, file)}\0`).update(readFileSync(file));
  }
  return hash.digest("hex").slice(0, HASH_LENGTH);
}

/** Returns the path of `name` in the cache directory. Calls `createContent` only if the file does not exist. */
export async function ensureCachedFile(name: string, createContent: () => Promise<string>): Promise<string> {
  const userId = process.getuid?.() ?? 0;
  const cacheDirectory = join(tmpdir(), `agent-teams-preview-${userId}`);
  mkdirSync(cacheDirectory, { recursive: true, mode: 0o700 });
  // Cached files are executed, so another user must not control the directory.
  if (statSync(cacheDirectory).uid !== userId) throw new Error(`${cacheDirectory} belongs to another user`);
  const path = join(cacheDirectory, name);
  if (!existsSync(path)) await writeFileAtomic(path, await createContent());
  return path;
}
