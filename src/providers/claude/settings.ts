// Claude Code loads project settings only from its working directory, and resolves relative rules from there too.
// This module reads the settings that apply in the checkout, with every path made absolute.
import { homedir } from "node:os";
import { dirname, join, posix, resolve } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { expandHomeDirectory, resolveRealPath } from "../../base/real-paths";
import { findGitLayout } from "../git-layout";
import type { RequestedOperation } from "../requests";
import { readSettingsFile } from "../settings-file";

const stringListSchema = z.array(z.string()).default([]);
const flagSchema = z.boolean().optional();
const settingsSchema = z.object({
  permissions: z
    .object({
      allow: stringListSchema,
      ask: stringListSchema,
      deny: stringListSchema,
      additionalDirectories: stringListSchema,
    })
    .prefault({}),
  env: z.record(z.string(), z.coerce.string()).default({}),
  hooks: z.record(z.string(), z.unknown()).default({}),
  sandbox: z
    .object({
      enabled: flagSchema,
      autoAllowBashIfSandboxed: flagSchema,
      excludedCommands: stringListSchema,
      credentials: z.unknown().optional(),
      filesystem: z
        .object({
          disabled: flagSchema,
          allowWrite: stringListSchema,
          denyRead: stringListSchema,
          denyWrite: stringListSchema,
          deny: z.array(z.unknown()).default([]),
          ask: z.array(z.unknown()).default([]),
        })
        .prefault({}),
      network: z
        .object({
          deniedDomains: stringListSchema,
          allowAllUnixSockets: flagSchema,
          allowLocalBinding: flagSchema,
        })
        .prefault({}),
    })
    .prefault({}),
});

interface SettingsSource {
  path: string;
  /** What a leading `/` in a rule, and a relative sandbox path, refer to. */
  baseDirectory: string;
  isProjectFile: boolean;
}
export type ClaudeSettings = SettingsSource & z.infer<typeof settingsSchema>;

const MANAGED_DIRECTORY =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

/** Returns the sources in order of increasing precedence. */
function listSettingsSources(directory: string): SettingsSource[] {
  const userDirectory = process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
  const commonDirectory = findGitLayout(directory)?.commonDirectory;
  // The worktrees of a repository share the local settings of its main checkout.
  const mainCheckout = commonDirectory ? dirname(commonDirectory) : directory;
  const projectPaths = new Set([
    join(directory, ".claude/settings.json"),
    join(mainCheckout, ".claude/settings.local.json"),
    join(directory, ".claude/settings.local.json"),
  ]);
  return [
    { path: join(userDirectory, "settings.json"), baseDirectory: userDirectory, isProjectFile: false },
    ...[...projectPaths].map((path) => ({ path, baseDirectory: directory, isProjectFile: true })),
    {
      path: join(MANAGED_DIRECTORY, "managed-settings.json"),
      baseDirectory: MANAGED_DIRECTORY,
      isProjectFile: false,
    },
  ];
}

/** Throws for a file that is not strict JSON: Claude Code would skip it, and its deny rules, without an error. */
export function readClaudeSettings(directory: string): ClaudeSettings[] {
  return listSettingsSources(directory).flatMap((source) => {
    const settings = readSettingsFile(source.path, (text) => settingsSchema.parse(JSON.parse(text)));
    return settings ? [{ ...source, ...settings }] : [];
  });
}

export function resolveSettingsPath({ baseDirectory }: ClaudeSettings, path: string): string {
  return resolve(baseDirectory, expandHomeDirectory(path));
}

const PATH_RULE_PATTERN = /^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\((.+)\)$/s;

/** Splits a rule's gitignore-style `pattern` into the directory that it is anchored at, and a glob below that. */
function splitRulePattern(
  pattern: string,
  baseDirectory: string,
  directory: string,
): [anchor: string, glob: string] {
  if (pattern.startsWith("//")) return ["/", pattern];
  if (pattern.startsWith("~/")) return [homedir(), pattern.slice(2)];
  if (pattern.startsWith("/")) return [baseDirectory, pattern];
  const glob = posix.normalize(pattern);
  // A single name matches at any depth.
  const isSingleName = !glob.replace(/\/(\*\*)?$/, "").includes("/");
  return [directory, isSingleName ? `**/${glob}` : glob];
}

/** Returns the rules in a form that applies in any working directory. A negation has no such form, and is omitted. */
export function listAbsoluteRules(
  files: ClaudeSettings[],
  kind: "ask" | "deny",
  directory: string,
): string[] {
  const rules = files.flatMap(({ permissions, baseDirectory }) =>
    permissions[kind].flatMap((rule) => {
      const [, tool, pattern] = PATH_RULE_PATTERN.exec(rule) ?? [];
      if (!pattern) return [rule];
      if (pattern.startsWith("!")) return [];
      const [anchor, glob] = splitRulePattern(pattern, baseDirectory, directory);
      // The sandbox does not understand backslash escapes, so an anchor with glob characters is listed twice.
      const spellings = [anchor, anchor.replace(/[\\*[\]]/g, "?")];
      return spellings.map((spelling) => `${tool}(/${posix.join(spelling, glob)})`);
    }),
  );
  return [...new Set(rules)];
}

/** Returns whether an `ask` rule of the settings in the checkout at `directory` matches `operation`. */
export function matchesClaudeAskRule(operation: RequestedOperation, directory: string, cwd: string): boolean {
  if (operation.type !== "write") return false;
  const targets = operation.paths.flatMap((path) => [resolve(cwd, path), resolveRealPath(cwd, path)]);
  return listAbsoluteRules(readClaudeSettings(directory), "ask", directory).some((rule) => {
    const match = /^(?:Edit|Write|NotebookEdit)(?:\(\/(.+?)\/?\))?$/s.exec(rule);
    if (!match) return false;
    // Parentheses and braces are literal in a gitignore pattern.
    const glob = match[1]?.replace(/[(){}]/g, "\\$&") ?? "**";
    const isMatch = picomatch([glob, `${glob}/**`], { dot: true, nocase: true });
    return targets.some((target) => isMatch(target));
  });
}
