import { relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import type { Word } from "unbash";
import { normalizeUnicodePath } from "../../git/paths";

export type Operand = Pick<Word, "value" | "parts">;

/** An operand of a command. `matches` takes an absolute path. */
export interface PathPattern {
  /** The operand as an absolute path. */
  path: string;
  /** Also true for the files that a glob or a directory operand stands for. */
  matches(path: string): boolean;
  /** No program that may run for long precedes the operation. */
  isLeading: boolean;
  /** Git performs the operation, so it affects no file outside the repository. */
  isGitOperation?: boolean;
}

export function matchesAny(patterns: PathPattern[], path: string): boolean {
  return patterns.some((pattern) => pattern.matches(path));
}

/** With `isRecursive`, an operand that is a directory also stands for everything in it. */
export function resolveOperand(
  workingDirectory: string,
  operand: Operand,
  isRecursive: boolean,
): Pick<PathPattern, "path" | "matches"> {
  const path = normalizeUnicodePath(resolve(workingDirectory, operand.value));
  const isGlob = operand.parts?.some(({ type }) => type === "Glob" || type === "BraceExpansion");
  if (!isGlob) {
    const prefix = path.endsWith(sep) ? path : path + sep;
    return {
      path,
      matches: (testedPath) => testedPath === path || (isRecursive && testedPath.startsWith(prefix)),
    };
  }
  // The working directory stays out of the glob, because its name may contain brackets or parentheses.
  const toRelative = (testedPath: string): string =>
    relative(normalizeUnicodePath(workingDirectory), testedPath).split(sep).join("/");
  const glob = toRelative(path);
  const isGlobMatch = picomatch(isRecursive ? [glob, `${glob}/**`] : [glob]);
  return { path, matches: (testedPath) => testedPath === path || isGlobMatch(toRelative(testedPath)) };
}
