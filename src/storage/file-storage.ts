import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";

/** The plugin's private data directory. Every call is synchronous, so a state is on disk before anything acts on it. */
export interface FileStorage {
  root: string;
  /** Returns the file names in `directory`, or none if it does not exist. Paths are relative to `root`. */
  list(directory: string): string[];
  read(path: string): string;
  /** Replaces the file atomically. */
  write(path: string, text: string): void;
  /** Replaces `destinationPath` atomically with the file at `sourcePath`. */
  move(sourcePath: string, destinationPath: string): void;
  /** Removes a file, or a directory with its contents. Does nothing if `path` does not exist. */
  remove(path: string): void;
}

export function createFileStorage(root: string): FileStorage {
  function createParentDirectory(path: string): void {
    mkdirSync(dirname(join(root, path)), { recursive: true, mode: 0o700 });
  }
  return {
    root,
    list: (directory) => (existsSync(join(root, directory)) ? readdirSync(join(root, directory)) : []),
    read: (path) => readFileSync(join(root, path), "utf8"),
    write(path, text) {
      createParentDirectory(path);
      writeFileAtomic.sync(join(root, path), text, { mode: 0o600 });
    },
    move(sourcePath, destinationPath) {
      createParentDirectory(destinationPath);
      renameSync(join(root, sourcePath), join(root, destinationPath));
    },
    remove: (path) => rmSync(join(root, path), { force: true, recursive: true }),
  };
}
