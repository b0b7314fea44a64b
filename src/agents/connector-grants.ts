import { hashJson } from "../base/ids";
import { isSameName } from "../base/names";
import type { ConnectorGrant } from "../domain/connector";
import type { McpGrant } from "../domain/permissions";
import { supportsMcp } from "../providers/registry";
import type { ConnectorGrantRepository } from "../storage/repositories/connector-grants";
import type { ConnectorRepository } from "../storage/repositories/connectors";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { MemberResolver } from "./members";

interface ConnectorGrantServiceDependencies {
  connectorGrants: Pick<ConnectorGrantRepository, "find" | "listIds" | "save">;
  connectors: Pick<ConnectorRepository, "findByName">;
  conversations: Pick<ConversationRepository, "find" | "list">;
  members: Pick<MemberResolver, "findConversationMember">;
}

/**
 * Paseo fixes an agent's MCP servers when it creates the agent. This tracks which of them the user has revoked since.
 */
export class ConnectorGrantService {
  constructor(private readonly dependencies: ConnectorGrantServiceDependencies) {}

  recordGrants(agentId: string, conversationId: string, connectors: McpGrant[]): void {
    if (connectors.length === 0) return;
    const grants = connectors.map(({ name, server, preapproved }) => ({
      name,
      serverDigest: hashJson(server),
      preapproved,
    }));
    this.dependencies.connectorGrants.save({ id: agentId, conversationId, grants });
  }

  /** An agent without a record is assumed to have its member's connectors as they are now. */
  recordMissingGrants(): void {
    const { connectorGrants, conversations } = this.dependencies;
    const recordedIds = new Set(connectorGrants.listIds());
    for (const { id: conversationId, sessions } of conversations.list()) {
      const grants = this.listAssignedNames(conversationId).map((name) => this.buildCurrentGrant(name));
      if (grants.length === 0) continue;
      for (const { agentId } of sessions.filter(supportsMcp)) {
        if (!recordedIds.has(agentId)) connectorGrants.save({ id: agentId, conversationId, grants });
      }
    }
  }

  /** Returns the names of the agent's connectors that were deleted, changed or removed from its member. */
  listRevokedConnectors(agentId: string): string[] {
    const { connectorGrants, conversations } = this.dependencies;
    const record = connectorGrants.find(agentId);
    if (!record) return [];
    // A deleted teammate's chats stay open, and keep their connectors while those are unchanged.
    const hasConversation = conversations.find(record.conversationId) !== undefined;
    const assignedNames = this.listAssignedNames(record.conversationId);
    const isAssigned = (grant: ConnectorGrant): boolean =>
      !hasConversation || assignedNames.some((name) => isSameName(name, grant.name));
    return record.grants
      .filter((grant) => !isAssigned(grant) || !this.matchesConnector(grant))
      .map(({ name }) => name);
  }

  private listAssignedNames(conversationId: string): string[] {
    return this.dependencies.members.findConversationMember(conversationId)?.teammate.connectors ?? [];
  }

  private buildCurrentGrant(name: string): ConnectorGrant {
    const connector = this.dependencies.connectors.findByName(name);
    return {
      name,
      serverDigest: hashJson(connector?.server ?? null),
      preapproved: connector?.preapproved ?? [],
    };
  }

  private matchesConnector(grant: ConnectorGrant): boolean {
    const connector = this.dependencies.connectors.findByName(grant.name);
    if (!connector || hashJson(connector.server) !== grant.serverDigest) return false;
    return grant.preapproved.every((tool) => connector.preapproved.includes(tool));
  }
}
