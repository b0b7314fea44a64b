import type { Stats } from "node:fs";
import { GIT_MODES } from "../object-format";

const PERMISSION_BITS = 0o7777;
const READ_BITS = 0o444;
const OWNER_EXECUTE_BIT = 0o100;
/** Each execute bit is this far below the read bit of the same class. */
const READ_TO_EXECUTE_SHIFT = 2;

export function getPermissionBits({ mode }: Stats): number {
  return mode & PERMISSION_BITS;
}

/** Git tests only the owner's bit. */
export function isExecutableFile({ mode }: Stats): boolean {
  return (mode & OWNER_EXECUTE_BIT) !== 0;
}

/** Returns the mode that a file has unless its manifest lists another. Whoever can read an executable can run it. */
export function getDefaultMode(defaultFileMode: number, isExecutable: boolean): number {
  const executeBits = (defaultFileMode & READ_BITS) >> READ_TO_EXECUTE_SHIFT;
  return isExecutable ? defaultFileMode | executeBits : defaultFileMode;
}

export function getGitMode(stats: Stats): string {
  if (stats.isSymbolicLink()) return GIT_MODES.link;
  return isExecutableFile(stats) ? GIT_MODES.executable : GIT_MODES.file;
}
