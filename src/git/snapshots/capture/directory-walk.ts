// Finds what git does not list: empty directories, and a `.git` beside files that are in the store's index.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { tryStat } from "../../files";
import { findGitDirectory } from "../../git-directory";
import { toGitPath } from "../../paths";

/** The coarsest resolution of file times. A second change within it can leave ctime the same. */
export const TIME_RESOLUTION_MS = 2000;
const DIRECTORIES_PER_YIELD = 500;

interface DirectoryListing {
  /** Undefined if the directory had changed too recently for its ctime to validate the listing. */
  ctimeMs?: number;
  subdirectories: string[];
  isEmpty: boolean;
  isRepository: boolean;
}

/** Each key is a relative path that is empty or ends in a slash. */
export type DirectoryCache = Map<string, DirectoryListing>;

function readListing(directory: string, cachedListing?: DirectoryListing): DirectoryListing | undefined {
  const stats = tryStat(directory);
  if (!stats?.isDirectory()) return undefined;
  if (cachedListing?.ctimeMs === stats.ctimeMs) return cachedListing;
  try {
    const entries = readdirSync(directory, { withFileTypes: true });
    return {
      ctimeMs: stats.ctimeMs < Date.now() - TIME_RESOLUTION_MS ? stats.ctimeMs : undefined,
      subdirectories: entries
        .filter((entry) => entry.isDirectory() && entry.name !== ".git")
        .map(({ name }) => toGitPath(name)),
      isEmpty: entries.length === 0,
      isRepository: findGitDirectory(directory) !== undefined,
    };
  } catch {
    return undefined;
  }
}

/** Reads only the directories that have changed since `cache`, and does not descend into nested repositories. */
export async function walkDirectories(
  rootDirectory: string,
  cache: DirectoryCache,
  shouldSkip: (path: string) => boolean,
): Promise<DirectoryCache> {
  const listings: DirectoryCache = new Map();
  const queuedPaths = [""];
  for (const [index, path] of queuedPaths.entries()) {
    if ((index + 1) % DIRECTORIES_PER_YIELD === 0) await setImmediate();
    // A trailing slash would follow a link.
    const listing = readListing(join(rootDirectory, path.slice(0, -1)), cache.get(path));
    if (!listing) continue;
    listings.set(path, listing);
    if (path && listing.isRepository) continue;
    for (const name of listing.subdirectories) {
      const childPath = `${path}${name}/`;
      if (!shouldSkip(childPath)) queuedPaths.push(childPath);
    }
  }
  return listings;
}
