// Reads a repository's files directly, which needs no process and works where git refuses the repository's owner.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Head } from "../domain/snapshots";
import { createUserGitRunner, queryGit } from "./client";
import { tryReadText } from "./files";
import type { GitDirectory } from "./git-directory";

const OBJECT_ID_PATTERN = /^[0-9a-f]{40,64}$/;
const SYMBOLIC_PREFIX = "ref: ";
/** Git's own limit on a chain of symbolic references. */
const MAX_SYMBOLIC_DEPTH = 5;

function readReference({ commonPath }: GitDirectory, name: string): string {
  const looseValue = tryReadText(join(commonPath, name)).trim();
  if (looseValue) return looseValue;
  const packedLines = tryReadText(join(commonPath, "packed-refs")).split("\n");
  return packedLines.find((line) => line.endsWith(` ${name}`))?.split(" ")[0] ?? "";
}

function createHead(reference: string, commit: string): Head {
  return {
    branch: reference.replace(/^refs\/heads\//, "") || null,
    commit: OBJECT_ID_PATTERN.test(commit) ? commit : null,
  };
}

/** The reftable format is binary, so git reads it. */
async function readReftableHead({ rootDirectory }: GitDirectory): Promise<Head> {
  const runGit = createUserGitRunner(rootDirectory);
  const [reference, commit] = await Promise.all([
    queryGit(runGit, ["symbolic-ref", "--quiet", "HEAD"]),
    queryGit(runGit, ["rev-parse", "--quiet", "--verify", "HEAD"]),
  ]);
  return createHead(reference, commit);
}

export async function readHead(gitDirectory: GitDirectory): Promise<Head> {
  if (existsSync(join(gitDirectory.commonPath, "reftable"))) return readReftableHead(gitDirectory);
  let reference = "";
  let value = tryReadText(join(gitDirectory.path, "HEAD")).trim();
  for (let depth = 0; depth < MAX_SYMBOLIC_DEPTH && value.startsWith(SYMBOLIC_PREFIX); depth++) {
    reference = value.slice(SYMBOLIC_PREFIX.length);
    value = readReference(gitDirectory, reference);
  }
  return createHead(reference, value);
}
