import type { AgentPermissions } from "../domain/permissions";
import type { Sandbox } from "./launch-types";

/** The paths that a sandboxed agent may write. */
export interface WriteLayout {
  /**
   * The first directory among the write paths. The sandboxes of Claude Code and Codex open the whole working
   * directory, so a confined agent must start in one that it owns.
   */
  workingDirectory?: string;
  files: string[];
  /** Empty if there is no `workingDirectory`. */
  directories: string[];
}

export function getWriteLayout(permissions: AgentPermissions, { isFile }: Sandbox): WriteLayout {
  const { canWrite, writePaths, buildPaths } = permissions;
  const paths = canWrite ? [...writePaths, ...buildPaths] : [];
  const directories = paths.filter((path) => !isFile(path));
  const workingDirectory = directories.find((directory) => writePaths.includes(directory));
  return { workingDirectory, files: paths.filter(isFile), directories: workingDirectory ? directories : [] };
}
