// The agent settings that OpenCode applies. Version 1 receives `env` and ignores `options.permission`. The shared
// server of version 2 does the reverse.
import { z } from "zod";
import type { StringRecord } from "../../sdk/types.ts";
import type { AgentRecord } from "../state.ts";
import { openCodeOptionsSchema, openCodeRuleSchema } from "./validation.ts";

type Rule = [action: string, rule: z.infer<typeof openCodeRuleSchema>];

const permissionSchema = z.object({ permission: z.record(z.string(), openCodeRuleSchema).default({}) });
const configSchema = permissionSchema.extend({
  default_agent: z.string().default("build"),
  agent: z.record(z.string(), permissionSchema).default({}),
});

export function getProcessEnv(agent: AgentRecord): StringRecord {
  return agent.usesSharedServer ? {} : agent.launchEnv;
}

function listSessionRules({ config }: AgentRecord): Rule[] {
  const { permission = {} } = openCodeOptionsSchema.parse(config.providerOptions ?? {});
  const grants = config.toolPolicy?.preapproved ?? [];
  const grantRules = grants.map(({ server, tool }): Rule => [`${server}_${tool}`, "allow"]);
  const optionRules = Object.entries(
    typeof permission === "string" ? { "*": permission } : permission,
  ) as Rule[];
  return [...grantRules, ...optionRules];
}

/** Returns the rules in order; the last match applies. Throws if the mode is not a configured OpenCode agent. */
export function listOpenCodeRules(agent: AgentRecord): Rule[] {
  const content = configSchema.parse(JSON.parse(getProcessEnv(agent).OPENCODE_CONFIG_CONTENT ?? "{}"));
  const name = agent.config.modeId ?? content.default_agent;
  if (!["build", "plan", ...Object.keys(content.agent)].includes(name)) {
    throw new Error(`Agent not found: ${name}`);
  }
  return [
    ["external_directory", "ask"],
    ["edit", name === "plan" ? "deny" : "allow"],
    ...Object.entries(content.permission),
    ...Object.entries(content.agent[name]?.permission ?? {}),
    ...(agent.usesSharedServer ? listSessionRules(agent) : []),
  ];
}
