// The validation that Paseo applies when an agent is created.
import { z } from "zod";
import type { SessionConfig } from "../../sdk/protocol.ts";
import type { Mode, ProviderEntry } from "../../sdk/types.ts";
import type { ProviderFamily } from "../state.ts";
import { PROVIDER_TRAITS } from "./catalogue.ts";

const buildPartialObject = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).partial();
const stringList = z.string().array();
const flag = z.boolean();

const sandboxSchema = buildPartialObject({
  enabled: flag,
  failIfUnavailable: flag,
  autoAllowBashIfSandboxed: flag,
  allowUnsandboxedCommands: flag,
  excludedCommands: stringList,
  filesystem: buildPartialObject({
    allowWrite: stringList,
    denyWrite: stringList,
    allowRead: stringList,
    denyRead: stringList,
  }),
  network: buildPartialObject({
    allowedDomains: stringList,
    deniedDomains: stringList,
    strictAllowlist: flag,
    allowLocalBinding: flag,
    allowUnixSockets: stringList,
    allowAllUnixSockets: flag,
  }),
});

export const claudeOptionsSchema = buildPartialObject({
  allowedTools: stringList,
  disallowedTools: stringList,
  additionalDirectories: stringList,
  sandbox: sandboxSchema,
  settings: buildPartialObject({
    permissions: buildPartialObject({ allow: stringList, ask: stringList, deny: stringList }),
    sandbox: sandboxSchema,
  }),
});

export const codexOptionsSchema = buildPartialObject({
  approval_policy: z
    .enum(["untrusted", "on-request", "never"])
    .or(buildPartialObject({ granular: z.record(z.string(), flag) })),
  sandbox_mode: z.enum(["read-only", "workspace-write", "danger-full-access"]),
  sandbox_workspace_write: buildPartialObject({
    writable_roots: stringList,
    network_access: flag,
    exclude_slash_tmp: flag,
    exclude_tmpdir_env_var: flag,
  }),
  web_search: z.enum(["disabled", "cached", "indexed", "live"]),
  features: buildPartialObject({ multi_agent_v2: flag, network_proxy: flag.or(z.looseObject({})) }),
});

const decisionSchema = z.enum(["ask", "allow", "deny"]);
export const openCodeRuleSchema = decisionSchema.or(z.record(z.string(), decisionSchema));
const openCodeKeySchema = z.enum([
  "read",
  "edit",
  "glob",
  "grep",
  "list",
  "bash",
  "task",
  "external_directory",
  "repo_clone",
  "repo_overview",
  "lsp",
  "skill",
  "todowrite",
  "question",
  "webfetch",
  "websearch",
  "codesearch",
  "doom_loop",
]);

export const openCodeOptionsSchema = buildPartialObject({
  permission: decisionSchema.or(z.partialRecord(openCodeKeySchema, openCodeRuleSchema)),
});

/** The providers that validate their options are also the ones that can preapprove tools. */
const OPTIONS_SCHEMAS: Partial<Record<ProviderFamily, z.ZodType>> = {
  claude: claudeOptionsSchema,
  codex: codexOptionsSchema,
  opencode: openCodeOptionsSchema,
};

export function validateMode(provider: string, modes: Mode[], modeId: string): void {
  const ids = modes.map(({ id }) => id);
  if (ids.includes(modeId)) return;
  throw new Error(`Invalid mode '${modeId}' for provider '${provider}'. Available modes: ${ids.join(", ")}`);
}

/** An unknown model or thinking option passes, as it does in Paseo. */
export function validateConfig(
  family: ProviderFamily,
  { provider, modes = [] }: ProviderEntry,
  config: SessionConfig,
): void {
  const { modeId, mcpServers = {}, toolPolicy } = config;
  const throwUnsupported = (reason: string): never => {
    throw new Error(`Provider '${provider}' ${reason}`);
  };
  if (modeId !== undefined) validateMode(provider, modes, modeId);
  const optionsError = OPTIONS_SCHEMAS[family]?.safeParse(config.providerOptions ?? {}).error;
  if (optionsError) {
    throw new Error(`Invalid providerOptions for '${provider}': ${z.prettifyError(optionsError)}`);
  }
  if (family === "antigravity" && config.thinkingOptionId) throwUnsupported("has no thinking options");
  if (Object.keys(mcpServers).length && !PROVIDER_TRAITS[family].supportsMcp) {
    throwUnsupported("does not support MCP servers");
  }
  if (toolPolicy && !OPTIONS_SCHEMAS[family]) {
    throwUnsupported(
      "cannot preapprove exact MCP tools for unattended execution; select Claude, Codex, or OpenCode",
    );
  }
  for (const { server, tool } of toolPolicy?.preapproved ?? []) {
    if (server in mcpServers) continue;
    throw new Error(
      `toolPolicy preapproval '${server}.${tool}' requires MCP server '${server}' in the same agent request`,
    );
  }
}
