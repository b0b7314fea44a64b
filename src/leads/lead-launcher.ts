import { randomUUID } from "node:crypto";
import { nanoid } from "nanoid";
import { detachChildrenAndArchive, isAgentActive } from "../agents/agent-lifecycle";
import { computeConfigHash, createSession, type LaunchPlan } from "../agents/launch-plan";
import type { AgentLauncher } from "../agents/launcher";
import type { LeadScope, MemberResolver } from "../agents/members";
import { createGreetingId, GREETING } from "../agents/message-ids";
import { getLeadPermissions } from "../agents/permissions";
import { requireCheckout } from "../base/directories";
import { throwError } from "../base/errors";
import { hashJson } from "../base/ids";
import { joinParagraphs } from "../base/text";
import type { AgentSession } from "../domain/conversation";
import { getTeamId, type Lead, type LeadMessage, type OneOffLead } from "../domain/lead";
import type { McpGrant } from "../domain/permissions";
import { isMcpUnsupportedError, type Host } from "../host/adapter";
import { AGENT_LABELS } from "../host/sdk/labels";
import type { Translate } from "../i18n/message";
import { requiresInitialMessage, supportsMcp } from "../providers/registry";
import type { ChangeFeed } from "../storage/change-feed";
import type { JobRepository } from "../storage/repositories/jobs";
import type { LeadRepository } from "../storage/repositories/leads";
import { buildLeadBrief } from "./prompts";
import type { TeamUpdates } from "./team-updates";
import { TOOL_NAMES } from "./tools/tool";

const TOKEN_LENGTH = 32;

/** A lead as far as it exists before its first agent. */
export type LeadIdentity = LeadScope & Pick<Lead, "id" | "session">;

interface LeadLaunch {
  lead: LeadIdentity;
  /** Plans the lead's agent with the given MCP servers. */
  planLaunch: (mcp: McpGrant[]) => Promise<LaunchPlan>;
  configHash: string;
  /** Null if the lead calls its tools in fenced blocks. */
  mcpUrl: string | null;
}

interface LeadLauncherDependencies {
  changeFeed: Pick<ChangeFeed, "publish">;
  /** Returns null while the port is taken. */
  getMcpUrl: () => string | null;
  host: Pick<Host, "archiveAgent" | "detachAgent" | "findAgent" | "listAgents" | "listProviders">;
  jobs: Pick<JobRepository, "listActiveByLead">;
  launcher: Pick<AgentLauncher, "planLaunch" | "requireConsents" | "startAgent">;
  leads: Pick<LeadRepository, "find" | "get" | "save">;
  members: Pick<MemberResolver, "findTeam">;
  teamUpdates: Pick<TeamUpdates, "describeTeam" | "enqueueTeamUpdate">;
  translate: Translate;
}

function buildToolsGrant(url: string, token: string): McpGrant {
  // Without `alwaysLoad`, Claude Code spends a model request on searching for the tools.
  const server = {
    type: "http",
    url,
    headers: { Authorization: `Bearer ${token}` },
    alwaysLoad: true,
  } as const;
  return { name: "team", server, preapproved: [...TOOL_NAMES] };
}

/** Only a message can carry the brief where system prompts are dropped, or set the mode that limits depend on. */
function listInitialMessages(session: AgentSession, { launch }: LaunchPlan, brief: string): LeadMessage[] {
  const startsInRequiredMode = !session.requiredModeId || session.requiredModeId === launch.config.modeId;
  if (session.hasReceivedBrief && startsInRequiredMode && !requiresInitialMessage(session.baseProviderId)) {
    return [];
  }
  const text = joinParagraphs(!session.hasReceivedBrief && brief, GREETING);
  return [{ messageId: createGreetingId(), kind: "greeting", status: "pending", text }];
}

/** Starts and replaces the agent of a lead. */
export class LeadLauncher {
  constructor(private readonly dependencies: LeadLauncherDependencies) {}

  /**
   * Keeps an active agent that matches the lead's settings, unless `shouldReplace`. The caller holds the lead's lock.
   */
  async ensureLeadSession(lead: LeadIdentity, { shouldReplace }: { shouldReplace: boolean }): Promise<Lead> {
    const { getMcpUrl, host, launcher, teamUpdates } = this.dependencies;
    const { workspace, session } = lead;
    const choice = this.getModelChoice(lead);
    const permissions = getLeadPermissions(choice.authority, workspace.directory);
    const providers = await host.listProviders(workspace.directory, [choice.provider]);
    const planLaunch = (mcp: McpGrant[]): Promise<LaunchPlan> =>
      launcher.planLaunch({ choice, permissions, kind: "lead", providers, mcp });
    const planWithoutTools = await planLaunch([]);
    const configHash = computeConfigHash(planWithoutTools, workspace.workspaceId);
    const agent = session && (await host.findAgent(session.agentId));
    if (!shouldReplace && isAgentActive(agent) && session?.configHash === configHash) {
      return teamUpdates.enqueueTeamUpdate(lead.id);
    }

    requireCheckout(workspace);
    const mcpUrl = supportsMcp(planWithoutTools.provider) ? getMcpUrl() : null;
    try {
      return await this.replaceAgent({ lead, planLaunch, configHash, mcpUrl });
    } catch (error) {
      if (!mcpUrl || !isMcpUnsupportedError(error)) throw error;
      return this.replaceAgent({
        lead: this.dependencies.leads.get(lead.id),
        planLaunch,
        configHash,
        mcpUrl: null,
      });
    }
  }

  private getModelChoice(lead: LeadIdentity): OneOffLead {
    if (!("teamId" in lead.source)) return lead.source;
    return this.dependencies.members.findTeam(lead)?.orchestrator ?? throwError("leadNotFound");
  }

  private async replaceAgent({ lead, planLaunch, configHash, mcpUrl }: LeadLaunch): Promise<Lead> {
    const { changeFeed, host, jobs, launcher, leads, teamUpdates, translate } = this.dependencies;
    const { id, workspace } = lead;
    // The previous agent can be revived from its chat, and must not command the team then.
    const token = nanoid(TOKEN_LENGTH);
    const plan = await planLaunch(mcpUrl ? [buildToolsGrant(mcpUrl, token)] : []);
    launcher.requireConsents(plan);
    if (lead.session) await detachChildrenAndArchive(host, lead.session.agentId);
    const toolTransport = mcpUrl ? "mcp" : "fenced";
    const teamDescription = teamUpdates.describeTeam(lead);
    const brief = buildLeadBrief(toolTransport, teamDescription, jobs.listActiveByLead(id).length > 0);
    const session = createSession(plan, randomUUID(), configHash);
    leads.save({
      ...(leads.find(id) ?? { ...lead, budgetUsage: { requestId: null, taskCount: 0, costUsd: 0 } }),
      workspace,
      session,
      token,
      toolTransport,
      teamDescriptionHash: hashJson(teamDescription),
      pendingMessages: listInitialMessages(session, plan, brief),
      isClosed: false,
    });
    const title = translate(getTeamId(lead) ? "editor.orchestrator" : "dashboard.lead");
    await launcher.startAgent(plan, session, {
      workspaceId: workspace.workspaceId,
      title,
      labels: { [AGENT_LABELS.kind]: "lead" },
      brief,
    });
    // A view that was read while the agent was being created shows it as missing.
    changeFeed.publish("leads");
    return leads.get(id);
  }
}
