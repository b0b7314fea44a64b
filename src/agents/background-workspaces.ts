import type { Host } from "../host/adapter";
import type { PaseoWorkspace } from "../host/sdk/types";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { TeamWorkspaceLinkRepository } from "../storage/repositories/team-workspace-links";

/** The workspaces that a team, a lead or a role used before its removal. */
export interface ReleasedWorkspaces {
  projectId: string;
  workspaceIds: (string | undefined)[];
  /** The team whose links to these workspaces do not count as a use. */
  teamId?: string;
  /** The agents that do not count as a use, because they are about to be archived. */
  agentIds?: string[];
}

interface BackgroundWorkspacesDependencies {
  conversations: Pick<ConversationRepository, "list">;
  host: Pick<Host, "archiveWorkspace" | "listAgents" | "listWorkspaces">;
  teamWorkspaceLinks: Pick<TeamWorkspaceLinkRepository, "listByWorkspace">;
}

/**
 * Archives the background workspaces that are no longer used. The user cannot see them, and Paseo keeps a worktree's
 * directory for as long as a workspace is inside it.
 */
export class BackgroundWorkspaces {
  constructor(private readonly dependencies: BackgroundWorkspacesDependencies) {}

  /** Returns those of `workspaceIds` that are in the background and that no agent, session or team uses. */
  async listUnused({
    projectId,
    workspaceIds,
    teamId,
    agentIds = [],
  }: ReleasedWorkspaces): Promise<PaseoWorkspace[]> {
    const { conversations, host, teamWorkspaceLinks } = this.dependencies;
    const workspaces = await host.listWorkspaces(projectId);
    const candidates = workspaces
      .filter(({ id, background }) => background && workspaceIds.includes(id))
      .filter(({ id }) => teamWorkspaceLinks.listByWorkspace(id).every((links) => links.id === teamId));
    if (candidates.length === 0) return [];
    const activeAgents = await host.listAgents({ projectKeys: [projectId] });
    // The agent of a session may be archived now, and be revived by its next task.
    const sessions = conversations.list().flatMap((conversation) => conversation.sessions);
    const users = [
      ...activeAgents.filter(({ id }) => !agentIds.includes(id)),
      ...sessions.filter(({ agentId }) => !agentIds.includes(agentId)),
    ];
    const usedIds = new Set(users.map(({ workspaceId }) => workspaceId));
    return candidates.filter(({ id }) => !usedIds.has(id));
  }

  async archiveUnused(releasedWorkspaces: ReleasedWorkspaces): Promise<void> {
    const unusedWorkspaces = await this.listUnused(releasedWorkspaces);
    for (const { id } of unusedWorkspaces) await this.dependencies.host.archiveWorkspace(id);
  }
}
