// OpenCode's permission rules: the last rule that matches decides. The plugin's rules come last, so they have to
// repeat every denial that they would otherwise override.
import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { findGitLayout } from "../git-layout";
import type { RequestedOperation } from "../requests";
import {
  listAgentRules,
  readOpenCodeConfig,
  type PermissionEffect,
  type OpenCodeConfig,
  type PermissionRule,
} from "./config";

export type EffectsByPattern = Record<string, PermissionEffect>;

export const DEFAULT_AGENT_NAME = "build";

/** Version 2's name for each action that has another. */
const CANONICAL_ACTIONS = new Map([
  ["bash", "shell"],
  ["task", "subagent"],
  ["write", "edit"],
  ["patch", "edit"],
]);

function matchesWildcard(pattern: string, text: string): boolean {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("?", ".")
    .replaceAll("*", ".*")
    .replace(/ \.\*$/, "( .*)?");
  return new RegExp(`^${source}$`, "s").test(text);
}

function normalizeRule(rule: PermissionRule): PermissionRule {
  const action = CANONICAL_ACTIONS.get(rule.action) ?? rule.action;
  const expandedResource = rule.resource.replace(/^(~|\$HOME)(?=\/|$)/, () => homedir());
  return { ...rule, action, resource: action === "shell" ? rule.resource : expandedResource };
}

/** A repeated rule keeps its index in version 1 and moves to the end in version 2. The stricter order applies here. */
function mergeRules(rules: PermissionRule[]): PermissionRule[] {
  const rulesByKey = new Map<string, PermissionRule>();
  for (const rule of rules.map(normalizeRule)) {
    const key = `${rule.action}\n${rule.resource}`;
    if (rule.effect !== "allow") rulesByKey.delete(key);
    rulesByKey.set(key, rule);
  }
  return [...rulesByKey.values()];
}

/** Returns the rules that `agentName` has without the plugin. */
export function listEffectiveRules(config: OpenCodeConfig, agentName: string): PermissionRule[] {
  return mergeRules([
    ...config.documents.flatMap(({ rules }) => rules),
    ...listAgentRules(config, agentName),
  ]);
}

/** Returns the rules of `agentName` that the plugin's own agent and `OPENCODE_CONFIG_CONTENT` would lose. */
export function listLostRules(config: OpenCodeConfig, agentName: string): PermissionRule[] {
  const replacedDocuments = config.documents.filter(({ isReplaced }) => isReplaced);
  return mergeRules([
    ...replacedDocuments.flatMap(({ rules }) => rules),
    ...listAgentRules(config, agentName),
  ]);
}

export function evaluateRules(rules: PermissionRule[], action: string, resource: string): PermissionEffect {
  const isMatch = (rule: PermissionRule): boolean =>
    matchesWildcard(rule.action, action) && matchesWildcard(rule.resource, resource);
  return rules.findLast(isMatch)?.effect ?? "allow";
}

export function downgradeAllowToAsk(effect: PermissionEffect): PermissionEffect {
  return effect === "deny" ? "deny" : "ask";
}

/** Returns patterns under which `action` always asks, except where `rules` deny it. */
export function createAskPatterns(rules: PermissionRule[], action: string): EffectsByPattern {
  const patterns = new Map<string, PermissionEffect>([["*", "ask"]]);
  for (const { resource, effect } of rules.filter((rule) => matchesWildcard(rule.action, action))) {
    patterns.delete(resource);
    patterns.set(resource, downgradeAllowToAsk(effect));
  }
  return Object.fromEntries(patterns);
}

/** Returns whether the configuration in the checkout at `directory` denies `operation` or asks about it. */
export function isRestrictedByOpenCodeConfig(
  operation: RequestedOperation,
  directory: string,
  cwd: string,
): boolean {
  const config = readOpenCodeConfig(directory);
  const agentName =
    config.documents.findLast((document) => document.default_agent)?.default_agent ?? DEFAULT_AGENT_NAME;
  const rules = listEffectiveRules(config, agentName);
  if (operation.type === "run") {
    return operation.commands.some((command) => evaluateRules(rules, "shell", command.trim()) !== "allow");
  }
  // Version 1 matches paths relative to the working tree, and version 2 relative to the session's directory.
  const baseDirectories = [findGitLayout(directory)?.rootDirectory ?? directory, directory];
  const resources = baseDirectories.flatMap((baseDirectory) =>
    operation.paths.map((path) => relative(baseDirectory, resolve(cwd, path))),
  );
  return resources.some((resource) => evaluateRules(rules, "edit", resource) !== "allow");
}
