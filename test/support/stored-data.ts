// The data directories in test/fixtures. Each holds what the plugin wrote in one format, and is never regenerated.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ChangeFeed } from "../../src/storage/change-feed";
import { createRepositories } from "../../src/storage/create-repositories";
import type { FileStorage } from "../../src/storage/file-storage";

export const FIXTURES_DIRECTORY = join(import.meta.dirname, "../fixtures");

/** Returns the text of each file under `directory`, by relative path. */
export function readTextFiles(directory): Record<string, string> {
  const paths = readdirSync(directory, { recursive: true, encoding: "utf8" });
  const filePaths = paths.filter((path) => statSync(join(directory, path)).isFile());
  return Object.fromEntries(filePaths.map((path) => [path, readFileSync(join(directory, path), "utf8")]));
}

export function readFixtureData(fixtureName) {
  return readTextFiles(join(FIXTURES_DIRECTORY, fixtureName, "data"));
}

/** Returns a `FileStorage` that starts with a copy of `initialFiles`. `texts` has its current files by path. */
export function createMemoryStorage(initialFiles: Record<string, string>) {
  const texts = { ...initialFiles };
  const files: FileStorage = {
    root: "/data",
    list: (directory) =>
      Object.keys(texts)
        .filter((path) => dirname(path) === directory)
        .map((path) => basename(path))
        .sort(),
    read(path) {
      if (!(path in texts)) throw new Error(`ENOENT: ${path}`);
      return texts[path];
    },
    write(path, text) {
      texts[path] = text;
    },
    move(sourcePath, destinationPath) {
      texts[destinationPath] = files.read(sourcePath);
      delete texts[sourcePath];
    },
    remove(removedPath) {
      for (const path of Object.keys(texts)) {
        if (path === removedPath || path.startsWith(`${removedPath}/`)) delete texts[path];
      }
    },
  };
  return { files, texts };
}

/** Returns the repositories of a process that has just started on `files`. */
export function openRepositories(files: FileStorage) {
  const unreadableRecords = new Map();
  const repositories = createRepositories({ files, changeFeed: new ChangeFeed(), unreadableRecords });
  return { ...repositories, unreadableRecords };
}
