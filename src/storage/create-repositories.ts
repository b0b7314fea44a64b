import type { Store } from "./collection";
import { AgentEnvironmentRepository } from "./repositories/agent-environments";
import { AppliedTeamRepository } from "./repositories/applied-teams";
import { CheckRunRepository } from "./repositories/check-runs";
import { ConnectorGrantRepository } from "./repositories/connector-grants";
import { ConnectorRepository } from "./repositories/connectors";
import { ConsentRepository } from "./repositories/consents";
import { ConversationRepository } from "./repositories/conversations";
import { DraftRepository } from "./repositories/drafts";
import { JobRepository } from "./repositories/jobs";
import { LeadDefaultsRepository } from "./repositories/lead-defaults";
import { LeadRepository } from "./repositories/leads";
import { LibraryRepository } from "./repositories/library";
import { McpEndpointRepository } from "./repositories/mcp-endpoint";
import { MemoryRepository } from "./repositories/memory";
import { PlannerSessionRepository } from "./repositories/planner-sessions";
import { ProposalRepository } from "./repositories/proposals";
import { RecentTranscriptRepository } from "./repositories/recent-transcripts";
import { RewindUndoRepository } from "./repositories/rewind-undo-records";
import { TaskResultRepository } from "./repositories/task-results";
import { TeamWorkspaceLinkRepository } from "./repositories/team-workspace-links";
import { WorkspaceBindingRepository } from "./repositories/workspace-bindings";

/** Returns the owner of each collection. None reads a file before its first use. */
export function createRepositories(store: Store) {
  return {
    agentEnvironments: new AgentEnvironmentRepository(store),
    appliedTeams: new AppliedTeamRepository(store),
    checkRuns: new CheckRunRepository(store),
    connectorGrants: new ConnectorGrantRepository(store),
    connectors: new ConnectorRepository(store),
    consents: new ConsentRepository(store),
    conversations: new ConversationRepository(store),
    drafts: new DraftRepository(store),
    jobs: new JobRepository(store),
    leadDefaults: new LeadDefaultsRepository(store),
    leads: new LeadRepository(store),
    library: new LibraryRepository(store),
    mcpEndpoint: new McpEndpointRepository(store),
    memory: new MemoryRepository(store),
    plannerSessions: new PlannerSessionRepository(store),
    proposals: new ProposalRepository(store),
    recentTranscripts: new RecentTranscriptRepository(store),
    rewindUndoRecords: new RewindUndoRepository(store),
    taskResults: new TaskResultRepository(store),
    teamWorkspaceLinks: new TeamWorkspaceLinkRepository(store),
    workspaceBindings: new WorkspaceBindingRepository(store),
  };
}

export type Repositories = ReturnType<typeof createRepositories>;
