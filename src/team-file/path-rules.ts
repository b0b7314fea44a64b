import { ROOTED_PATH_PATTERN, toComparablePath } from "../base/paths";
import { escapesRoot } from "../base/real-paths";
import type { FieldPath, FieldProblem, Team } from "../domain/team";
import type { Teammate } from "../domain/teammate";
import { createMessage, type MessageKey } from "../i18n/message";
import { getFieldName } from "./keys";

type Severity = FieldProblem["severity"];

/** An item of `folders`, `ceilingFolders` or `writable`. `value` has been through `normalizeTypedPath`. */
interface PathEntry {
  fieldPath: FieldPath;
  value: string;
}

interface PathRule {
  pattern: RegExp;
  messageKey: MessageKey;
  severity: Severity;
  /** For an item of `writable`, where that differs from `severity`. */
  writableSeverity?: Severity | "allowed";
}

const MAX_PATH_LENGTH = 1024;
const MAX_QUOTED_PATH_LENGTH = 200;
/** Of any two owners of a path, at least one is not the role that is being checked. */
const MAX_TRACKED_OWNER_COUNT = 2;

/** Only the first rule that matches is reported. */
const PATH_RULES: PathRule[] = [
  // In double quotes, the \n of "src\new" is a line break.
  { pattern: /[\p{Cc}\p{Zl}\p{Zp}]/u, messageKey: "files.backslash", severity: "error" },
  { pattern: /(^|\/)\.\.(\/|$)/, messageKey: "files.folderOutside", severity: "error" },
  {
    pattern: ROOTED_PATH_PATTERN,
    messageKey: "files.folderOutside",
    severity: "error",
    writableSeverity: "allowed",
  },
  { pattern: /^(\/+|~|[a-z]:)$/i, messageKey: "files.tooWide", severity: "error" },
  { pattern: new RegExp(`^.{${MAX_PATH_LENGTH + 1}}`), messageKey: "files.tooLong", severity: "error" },
  // `./ ..` would lose its space, and become `..`, when it is read again.
  { pattern: /^\s|\s$/, messageKey: "files.literal", severity: "error" },
  // Read as a name, a negation would exclude nothing.
  { pattern: /^!/, messageKey: "files.wildcard", severity: "error" },
  // Apply would create a `writable` directory that is named $HOME.
  {
    pattern: /^(\$\{|\$[A-Z]{2}|%\w+%)/,
    messageKey: "files.literal",
    severity: "warning",
    writableSeverity: "error",
  },
  { pattern: /, |^[“‘]/, messageKey: "files.literal", severity: "warning" },
  { pattern: /\*/, messageKey: "files.wildcard", severity: "warning" },
  // YAML folds a list with a missing space or a wrong indentation into one line.
  { pattern: /^-| - /, messageKey: "files.foldedList", severity: "warning" },
];

function toPathEntries(values: string[], listPath: FieldPath): PathEntry[] {
  return values.map((value, index) => ({ fieldPath: [...listPath, index], value }));
}

export function listTeammatePaths(
  { folders, writable }: Teammate,
  teammatePath: FieldPath = [],
): PathEntry[] {
  return [
    ...toPathEntries(folders, [...teammatePath, "folders"]),
    ...toPathEntries(writable, [...teammatePath, "writable"]),
  ];
}

export function listTeamPaths({ orchestrator, roles }: Team): PathEntry[] {
  return [
    ...toPathEntries(orchestrator.ceilingFolders, ["orchestrator", "ceilingFolders"]),
    ...roles.flatMap((role, index) => listTeammatePaths(role, ["roles", index])),
  ];
}

function findPathProblem({ fieldPath, value }: PathEntry): FieldProblem | undefined {
  const field = getFieldName(fieldPath);
  for (const rule of PATH_RULES) {
    const severity = field === "writable" ? (rule.writableSeverity ?? rule.severity) : rule.severity;
    if (severity === "allowed" || !rule.pattern.test(value)) continue;
    const values = { folder: value.slice(0, MAX_QUOTED_PATH_LENGTH), field, max: MAX_PATH_LENGTH };
    return { path: fieldPath, severity, message: createMessage(rule.messageKey, values) };
  }
  return undefined;
}

export function listPathProblems(entries: PathEntry[]): FieldProblem[] {
  return entries.flatMap((entry) => findPathProblem(entry) ?? []);
}

/** Reports the paths of `team` that a symbolic link takes out of the real directory `root`. */
export function listSymlinkProblems(root: string, team: Team): FieldProblem[] {
  const entries = listTeamPaths(team).filter(({ value }) => !ROOTED_PATH_PATTERN.test(value));
  const distinctPaths = new Set(entries.map(({ value }) => value));
  const escapingPaths = new Set([...distinctPaths].filter((path) => escapesRoot(root, path)));
  return entries
    .filter(({ value }) => escapingPaths.has(value))
    .map(({ fieldPath, value }) => ({
      path: fieldPath,
      // A build directory may be a link, but the user has to know what it gives access to.
      severity: getFieldName(fieldPath) === "writable" ? "warning" : "error",
      message: createMessage("files.linkOutside", { folder: value }),
    }));
}

/** Returns the names of the roles that own each comparable path. Comparing all pairs is too slow for a large team. */
function indexPathOwners(roles: Teammate[]): Map<string, string[]> {
  const ownersByPath = new Map<string, string[]>();
  for (const { name, folders } of roles) {
    for (const path of new Set(folders.map(toComparablePath))) {
      const owners = [...(ownersByPath.get(path) ?? []), name];
      ownersByPath.set(path, owners.slice(0, MAX_TRACKED_OWNER_COUNT));
    }
  }
  return ownersByPath;
}

/** Returns a role other than `roleName` that owns `path` or one of its ancestors. */
function findOtherOwner(
  ownersByPath: Map<string, string[]>,
  path: string,
  roleName: string,
): string | undefined {
  const comparablePath = toComparablePath(path.slice(0, MAX_PATH_LENGTH));
  for (const { index } of comparablePath.matchAll(/\//g)) {
    const owners = ownersByPath.get(comparablePath.slice(0, index + 1));
    const otherOwner = owners?.find((owner) => owner !== roleName);
    if (otherOwner !== undefined) return otherOwner;
  }
  return undefined;
}

export function listOverlapNotices({ roles }: Team): FieldProblem[] {
  const editingRoles = roles.filter((role) => role.authority !== "read-only");
  const ownersByPath = indexPathOwners(editingRoles);
  return editingRoles.flatMap((role): FieldProblem[] => {
    const { name, folders } = role;
    const listPath = ["roles", roles.indexOf(role), "folders"];
    const ownsWholeProject = folders.length === 0 || folders.includes(".");
    if (ownsWholeProject && editingRoles.length > 1) {
      return [{ path: listPath, severity: "notice", message: createMessage("files.ownsAll", { name }) }];
    }
    return toPathEntries(folders, listPath).flatMap(({ fieldPath, value }): FieldProblem[] => {
      const otherOwner = findOtherOwner(ownersByPath, value, name);
      if (otherOwner === undefined) return [];
      const message = createMessage("files.overlap", { folder: value, other: otherOwner });
      return [{ path: fieldPath, severity: "notice", code: "pathOverlap", message }];
    });
  });
}
