// The workspace and agent fields that a plugin can read without a request to the host.
import { agents, findParentId, workspaces } from "../entities.ts";

function createFrozenSnapshot<T extends object>(
  source: T,
  fieldNames: (keyof T)[],
  extraFields: object,
): object {
  return Object.freeze({
    ...Object.fromEntries(fieldNames.map((name) => [name, source[name]])),
    ...extraFields,
  });
}

export function findWorkspaceSnapshot(id: string): object | undefined {
  const workspace = workspaces.get(id);
  if (!workspace) return undefined;
  const { workspaceDirectory: directory, workspaceKind: kind } = workspace;
  return createFrozenSnapshot(
    workspace,
    [
      "id",
      "name",
      "title",
      "status",
      "statusEnteredAt",
      "archivingAt",
      "projectId",
      "projectDisplayName",
      "projectRootPath",
      "projectKind",
    ],
    { directory, kind, diffStat: null },
  );
}

export function findAgentSnapshot(id: string): object | undefined {
  const agent = agents.get(id);
  if (!agent) return undefined;
  return createFrozenSnapshot(
    agent,
    [
      "id",
      "workspaceId",
      "provider",
      "cwd",
      "createdAt",
      "updatedAt",
      "status",
      "title",
      "model",
      "currentModeId",
      "thinkingOptionId",
      "requiresAttention",
      "attentionReason",
    ],
    {
      labels: Object.freeze(agent.labels),
      lastActivityAt: agent.updatedAt,
      parentAgentId: findParentId(agent),
    },
  );
}
