// Reads what OpenCode 1 and 2 load as configuration in a checkout.

import { homedir } from "node:os";
import { join, parse as parsePath } from "node:path";
import stripJsonComments from "strip-json-comments";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { listAncestors, parseSettings, readSettingsDirectory, readSettingsFile } from "../settings-file";

const effectSchema = z.enum(["allow", "ask", "deny"]);
const ruleSchema = z.object({ action: z.string(), resource: z.string(), effect: effectSchema });
export type PermissionEffect = z.infer<typeof effectSchema>;
export type PermissionRule = z.infer<typeof ruleSchema>;

/** A bare effect is short for `{ "*": effect }`. */
function expandEffect(value: unknown): unknown {
  return typeof value === "string" ? { "*": value } : value;
}

const patternsSchema = z.preprocess(expandEffect, z.record(z.string(), effectSchema));

/** `tools` is the oldest notation, `permission` that of version 1, and `permissions` that of version 2. */
const rulesSchema = z
  .object({
    tools: z.record(z.string(), z.boolean()).default({}),
    permission: z.preprocess(expandEffect, z.record(z.string(), patternsSchema)).default({}),
    permissions: z.array(ruleSchema).default([]),
  })
  .transform(({ tools, permission, permissions }): PermissionRule[] => [
    ...Object.entries(tools).map(([action, isEnabled]): PermissionRule => ({
      action,
      resource: "*",
      effect: isEnabled ? "allow" : "deny",
    })),
    ...Object.entries(permission).flatMap(([action, patterns]) =>
      Object.entries(patterns).map(([resource, effect]) => ({ action, resource, effect })),
    ),
    ...permissions,
  ]);

const agentsSchema = z.record(z.string(), rulesSchema).default({});
const documentSchema = z.object({
  agent: agentsSchema,
  agents: agentsSchema,
  mode: agentsSchema,
  default_agent: z.string().optional(),
  shell: z.string().optional(),
  mcp: z.looseObject({ servers: z.record(z.string(), z.unknown()).optional() }).default({}),
});

export type ConfigDocument = z.infer<typeof documentSchema> & {
  rules: PermissionRule[];
  /** The document is the daemon's `OPENCODE_CONFIG_CONTENT`, which the variable of a restricted agent replaces. */
  isReplaced?: boolean;
};

export interface OpenCodeConfig {
  /** In order of increasing precedence. */
  documents: ConfigDocument[];
  /** The directories that may contain agent files and custom tools. */
  directories: string[];
}

function parseDocument(text: string): ConfigDocument {
  const expandedText = text.replace(/\{env:([^}]+)\}/g, (_, name: string) => process.env[name] ?? "");
  const json: unknown = JSON.parse(stripJsonComments(expandedText, { trailingCommas: true }));
  return { ...documentSchema.parse(json), rules: rulesSchema.parse(json) };
}

const MANAGED_DIRECTORY =
  process.platform === "darwin" ? "/Library/Application Support/opencode" : "/etc/opencode";

function listConfigPaths(directory: string): string[] {
  return [join(directory, "opencode.json"), join(directory, "opencode.jsonc")];
}

function readDocuments(paths: string[]): ConfigDocument[] {
  return paths.flatMap((path) => readSettingsFile(path, parseDocument) ?? []);
}

function readVariableDocuments(name: string, toDocumentText = (text: string) => text): ConfigDocument[] {
  const text = process.env[name];
  return text ? [parseSettings(name, () => parseDocument(toDocumentText(text)))] : [];
}

export function readOpenCodeConfig(directory: string): OpenCodeConfig {
  const { XDG_CONFIG_HOME, OPENCODE_CONFIG, OPENCODE_CONFIG_DIR } = process.env;
  const userDirectory = join(XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const ancestors = listAncestors(directory).toReversed();
  const dotDirectories = [...new Set([homedir(), ...ancestors])].map((parent) => join(parent, ".opencode"));
  const extraDirectories = OPENCODE_CONFIG_DIR ? [...dotDirectories, OPENCODE_CONFIG_DIR] : dotDirectories;
  const documents = [
    ...readDocuments([join(userDirectory, "config.json"), ...listConfigPaths(userDirectory)]),
    ...readDocuments(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : []),
    ...readDocuments([...ancestors, ...extraDirectories].flatMap(listConfigPaths)),
    ...readVariableDocuments("OPENCODE_CONFIG_CONTENT").map((document) => ({
      ...document,
      isReplaced: true,
    })),
    ...readDocuments(listConfigPaths(MANAGED_DIRECTORY)),
    ...readVariableDocuments("OPENCODE_PERMISSION", (text) => `{"permission":${text}}`),
  ];
  return { documents, directories: [userDirectory, ...extraDirectories] };
}

/** Parses only the permission keys, because OpenCode accepts front matter whose other values are not valid YAML. */
function parseAgentFile(text: string): PermissionRule[] {
  const frontMatter = /^---\n(.*?\n)---/s.exec(text)?.[1] ?? "";
  const entries = frontMatter.split(/^(?=\w)/m).filter((entry) => /^(permissions?|tools)\s*:/.test(entry));
  return rulesSchema.parse(parseYaml(entries.join("")) ?? {});
}

/** Returns the rules that the configuration sets for one agent only. */
export function listAgentRules(
  { documents, directories }: OpenCodeConfig,
  agentName: string,
): PermissionRule[] {
  const paths = directories.flatMap((directory) =>
    ["agent", "agents", "mode", "modes"].map((kind) => join(directory, kind, `${agentName}.md`)),
  );
  return [
    ...documents.flatMap(({ agent, mode, agents }) =>
      [agent, mode, agents].flatMap((rulesByAgent) => rulesByAgent[agentName] ?? []),
    ),
    ...paths.flatMap((path) => readSettingsFile(path, parseAgentFile) ?? []),
  ];
}

/** Version 2 nests its servers under `mcp.servers`. */
export function listMcpServers({ documents }: OpenCodeConfig): string[] {
  const names = documents.flatMap(({ mcp: { servers, timeout, ...version1Servers } }) =>
    Object.keys({ ...version1Servers, ...servers }),
  );
  return [...new Set(names)];
}

/** Returns the base names of custom tool files. Such a tool runs its code without a permission request. */
export function listCustomTools({ directories }: OpenCodeConfig): string[] {
  const toolDirectories = directories.flatMap((directory) => [
    join(directory, "tool"),
    join(directory, "tools"),
  ]);
  const names = toolDirectories.flatMap(readSettingsDirectory);
  return names.filter((name) => /\.[jt]s$/.test(name)).map((name) => parsePath(name).name);
}
