import { isDeepStrictEqual } from "node:util";
import { expandHomeDirectory, isPathInside, resolveRealPathOrLexical } from "../base/real-paths";
import type { AgentSession } from "../domain/conversation";
import type { Member } from "../domain/member";
import type { AgentPermissions } from "../domain/permissions";
import type { Authority } from "../domain/teammate";

export function getMemberPermissions(
  { teammate, checks }: Member,
  directory: string,
  canWrite: boolean,
): AgentPermissions {
  const resolvePath = (path: string): string =>
    resolveRealPathOrLexical(expandHomeDirectory(path), directory);
  // A path may have become a link out of the checkout since it was applied. Such a path grants nothing.
  const ownedPaths = teammate.folders.map(resolvePath).filter((path) => isPathInside(path, directory));
  return {
    canWrite,
    directory,
    writePaths: teammate.folders.length > 0 ? ownedPaths : [directory],
    buildPaths: teammate.writable.map(resolvePath),
    isConfined: teammate.confined,
    allowedCommands: checks,
  };
}

export function getLeadPermissions(authority: Authority, directory: string): AgentPermissions {
  return {
    canWrite: authority === "edit",
    directory,
    writePaths: [directory],
    buildPaths: [],
    isConfined: false,
    allowedCommands: [],
  };
}

/** Returns whether `session` has the file access that `member` would get now. */
export function hasCurrentPermissions({ permissions }: AgentSession, member: Member): boolean {
  const expectedPermissions = getMemberPermissions(member, permissions.directory, permissions.canWrite);
  return isDeepStrictEqual(permissions, {
    ...expectedPermissions,
    allowedCommands: permissions.allowedCommands,
  });
}
