import { hashJson } from "../base/ids";
import type { AgentSession } from "../domain/conversation";
import type { AgentPermissions } from "../domain/permissions";
import type { Provider } from "../domain/provider";
import type { LaunchConfig } from "../providers/launch-types";

/** Everything that an agent would be started with, validated against this host. */
export interface LaunchPlan {
  launch: LaunchConfig;
  provider: Provider;
  model: string;
  effort: string;
  permissions: AgentPermissions;
}

export function createSession(plan: LaunchPlan, agentId: string, configHash: string | null): AgentSession {
  const { launch, provider, model, permissions } = plan;
  return {
    agentId,
    configHash,
    model: `${provider.id}/${model}`,
    baseProviderId: provider.baseProviderId,
    permissions,
    requiredModeId: launch.requiredModeId,
    usesPermissionPolicy: launch.usesPermissionPolicy,
    hasReceivedBrief: launch.supportsSystemPrompt,
    factIds: [],
  };
}

/**
 * Returns a hash that is equal for as long as an existing agent matches what would be started now. Sessions store it,
 * so any change to this serialization, property names included, replaces every agent.
 */
export function computeConfigHash(plan: LaunchPlan, ...otherSettings: string[]): string {
  const { launch, provider, model, effort, permissions } = plan;
  const serializedPermissions = {
    edits: permissions.canWrite,
    directory: permissions.directory,
    folders: permissions.writePaths,
    writable: permissions.buildPaths,
    confined: permissions.isConfined,
    commands: permissions.allowedCommands,
  };
  return hashJson([
    provider.id,
    model,
    effort,
    serializedPermissions,
    launch.cwd,
    launch.config,
    launch.env,
    otherSettings,
  ]);
}

export function findModeLabel({ provider, launch }: LaunchPlan): string | undefined {
  return provider.modes.find(({ id }) => id === launch.config.modeId)?.label;
}
