import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

const PERMISSION_BITS = 0o777;

/** Writes `files`, such as `{ "a/b.txt": "text" }`, under `directory`, and returns `directory`. */
export function writeFiles(directory, files) {
  mkdirSync(directory, { recursive: true });
  for (const [path, content] of Object.entries<string | Buffer>(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

/** Returns a new directory that contains `files` and is removed when the test ends. */
export function createTempDirectory(files = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "agent-teams-temp-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return writeFiles(directory, files);
}

/** Returns the mode and bytes of each file, and the target of each symlink, by relative path. Skips `.git`. */
export function readDirectoryTree(directory, prefix = "") {
  const tree = {};
  for (const name of readdirSync(directory)) {
    if (name === ".git") continue;
    const absolutePath = join(directory, name);
    const relativePath = prefix + name;
    const stats = lstatSync(absolutePath);
    if (stats.isDirectory()) {
      Object.assign(tree, readDirectoryTree(absolutePath, `${relativePath}/`));
    } else if (stats.isSymbolicLink()) {
      tree[relativePath] = `-> ${readlinkSync(absolutePath)}`;
    } else {
      const mode = (stats.mode & PERMISSION_BITS).toString(8);
      tree[relativePath] = `${mode} ${readFileSync(absolutePath, "latin1")}`;
    }
  }
  return tree;
}
