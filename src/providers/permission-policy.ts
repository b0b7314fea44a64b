// Answers the permission requests of read-only and confined agents.
import { relative, resolve } from "node:path";
import { isPathInside, resolveRealPath } from "../base/real-paths";
import type { AgentPermissions } from "../domain/permissions";
import type { PermissionRequest, PermissionResponse } from "../host/sdk/types";
import { createMessage, type LocalizedMessage } from "../i18n/message";
import { renderMessage } from "../i18n/render";
import type { ProviderAdapter } from "./adapter";
import { listProviderAdapters } from "./registry";
import { findOnceActionId, type RequestedOperation } from "./requests";

/** A write to such a path could widen an agent's permissions, or run code later, so only the user can allow it. */
const PROTECTED_PATH_PATTERN =
  /(^|[\\/])(\.(git|agents|claude|codex|opencode|cursor|gemini|pi|mcp\.json)|opencode\.jsonc?)([\\/]|$)/i;

/** Matches whole commands only, because a prefix would also match `… > file`. */
const READ_ONLY_COMMAND_PATTERN =
  /^(pwd|ls( -[al]+)?|git (status|diff|log|show)( (-\d+|-s|HEAD|--(short|porcelain|stat|cached|staged|oneline|name-only)))*)$/;

type PermissionDecision =
  { type: "allow" } | { type: "askUser" } | { type: "deny"; reason: LocalizedMessage };

const ALLOW: PermissionDecision = { type: "allow" };
const ASK_USER: PermissionDecision = { type: "askUser" };

/** Returns the files that writing `paths` could modify, or undefined if they cannot be determined. */
function resolveWriteTargets(paths: string[], cwd: string): string[] | undefined {
  if (paths.length === 0 || paths.some((path) => path.startsWith("~"))) return undefined;
  try {
    // Some providers remove `link/..` before they write and some do not, so both interpretations must pass.
    return paths.flatMap((path) => [resolveRealPath(cwd, path), resolveRealPath(cwd, resolve(cwd, path))]);
  } catch {
    return undefined;
  }
}

function evaluateWrite(paths: string[], permissions: AgentPermissions, cwd: string): PermissionDecision {
  const { canWrite, directory, writePaths, buildPaths } = permissions;
  if (!canWrite) return { type: "deny", reason: createMessage("authority.denied.readOnly") };
  const targets = resolveWriteTargets(paths, cwd);
  if (!targets) return ASK_USER;
  const ownedPaths = [...writePaths, ...buildPaths];
  const toDisplayPath = (path: string): string => relative(directory, path) || ".";
  const outsideTarget = targets.find(
    (target) => !ownedPaths.some((ownedPath) => isPathInside(target, ownedPath)),
  );
  if (outsideTarget) {
    const values = { path: toDisplayPath(outsideTarget), folders: writePaths.map(toDisplayPath).join(", ") };
    return { type: "deny", reason: createMessage("authority.denied.outside", values) };
  }
  return targets.some((target) => PROTECTED_PATH_PATTERN.test(toDisplayPath(target))) ? ASK_USER : ALLOW;
}

function evaluateCommands(
  commands: string[],
  permissions: AgentPermissions,
  adapter: ProviderAdapter,
): PermissionDecision {
  const allowedChecks = adapter.shouldAllowChecks ? permissions.allowedCommands : [];
  const isAllowed = (command: string): boolean =>
    allowedChecks.includes(command) || READ_ONLY_COMMAND_PATTERN.test(command);
  return commands.every((command) => isAllowed(command.trim())) ? ALLOW : ASK_USER;
}

/** Returns the requested operation, and the first adapter whose schema matches `request`. */
function parseRequestedOperation(
  request: PermissionRequest,
): { operation: RequestedOperation; adapter: ProviderAdapter } | undefined {
  if (request.kind !== "tool") return undefined;
  for (const adapter of listProviderAdapters()) {
    const operation = adapter.requestSchema.safeParse(request).data;
    if (operation) return { operation, adapter };
  }
  return undefined;
}

function decideRequest(
  request: PermissionRequest,
  permissions: AgentPermissions,
  cwd: string,
): PermissionDecision {
  const parsedRequest = parseRequestedOperation(request);
  if (!parsedRequest) return ASK_USER;
  const { operation, adapter } = parsedRequest;
  const decision =
    operation.type === "write"
      ? evaluateWrite(operation.paths, permissions, cwd)
      : evaluateCommands(operation.commands, permissions, adapter);
  if (decision.type !== "allow") return decision;
  try {
    return adapter.isReservedForUser?.(operation, permissions.directory, cwd) ? ASK_USER : ALLOW;
  } catch {
    // The settings have become unreadable since the agent started.
    return ASK_USER;
  }
}

/** Returns a response that applies to this call only, or null to leave the request to the user. */
export function evaluatePermissionRequest(
  request: PermissionRequest,
  permissions: AgentPermissions,
  cwd: string,
): PermissionResponse | null {
  const decision = decideRequest(request, permissions, cwd);
  if (decision.type === "askUser") return null;
  const selectedActionId = findOnceActionId(request, decision.type);
  if (decision.type === "deny") {
    return { behavior: "deny", selectedActionId, message: renderMessage(decision.reason) };
  }
  // If the request offers actions, an allow that selects none could be taken for "always".
  if (request.actions?.length && !selectedActionId) return null;
  return { behavior: "allow", selectedActionId };
}
