import { randomUUID } from "node:crypto";
import { archiveIfActive } from "../agents/agent-lifecycle";
import { createSession, type LaunchPlan } from "../agents/launch-plan";
import type { AgentLauncher } from "../agents/launcher";
import type { Outbox } from "../agents/outbox";
import { getLeadPermissions } from "../agents/permissions";
import type { WorkspaceService } from "../agents/workspaces";
import type { Clock } from "../base/clock";
import { throwError, toLocalizedMessage } from "../base/errors";
import { createId } from "../base/ids";
import type { ProposalStart } from "../contracts/planner";
import type { AgentSession } from "../domain/conversation";
import type { Host } from "../host/adapter";
import { AGENT_LABELS } from "../host/sdk/labels";
import type { MessageKey, Translate } from "../i18n/message";
import { findPreferredProvider } from "../providers/registry";
import type { ConsentRepository } from "../storage/repositories/consents";
import type { PlannerSessionRepository } from "../storage/repositories/planner-sessions";
import type { ProposalRepository } from "../storage/repositories/proposals";
import { buildProposalPrompt, PLANNER_BRIEF } from "./instructions";
import { PLANNER_WORKSPACE, type ProposalRequest, type ProposalType } from "./proposal-type";

interface ProposalLauncherDependencies {
  clock: Pick<Clock, "now">;
  consents: Pick<ConsentRepository, "grant" | "listMissing">;
  host: Pick<Host, "archiveAgent" | "findAgent" | "listProviders">;
  launcher: Pick<AgentLauncher, "planLaunch" | "startAgent">;
  outbox: Pick<Outbox, "deliver">;
  plannerSessions: Pick<PlannerSessionRepository, "remove" | "save">;
  proposals: Pick<ProposalRepository, "find" | "remove" | "save">;
  translate: Translate;
  workspaces: Pick<WorkspaceService, "ensureChatWorkspace" | "ensureWorkspace">;
}

/** Starts and archives the read-only agent of a proposal. The caller holds the subject's lock. */
export class ProposalLauncher {
  constructor(private readonly dependencies: ProposalLauncherDependencies) {}

  async startProposal<Input>(
    type: ProposalType<Input, unknown>,
    request: ProposalRequest<Input>,
  ): Promise<ProposalStart> {
    const { clock, consents, proposals, workspaces } = this.dependencies;
    const location = request.location ?? (await workspaces.ensureChatWorkspace());
    const { projectId, directory } = location;
    const plan = await this.planLaunch(directory, request.provider);
    const missingConsents = consents.listMissing(plan.launch.consents);
    if (missingConsents.some(({ id }) => !request.consents.includes(id))) {
      return { consents: missingConsents };
    }
    consents.grant(missingConsents, clock.now());

    await this.removeProposal(request.subject);
    // The workspace is created only once it is known that a planner can start.
    const workspaceId =
      location.workspaceId ??
      (await workspaces.ensureWorkspace(projectId, { title: PLANNER_WORKSPACE, directory })).workspaceId;
    const session = createSession(plan, randomUUID(), null);
    const proposal = proposals.save({
      id: request.subject,
      kind: type.name,
      request: request.request,
      input: request.input,
      projectId,
      workspaceId,
      agentId: session.agentId,
      messageId: createId(),
      model: session.model,
      startedAt: clock.now(),
      state: "working",
      problems: [],
    });
    try {
      await this.startAgent(plan, session, workspaceId, type.agentTitle);
      await this.sendPrompt(session, proposal.messageId, request.prompt);
    } catch (error) {
      proposals.save({ ...proposal, state: "failed", problems: [toLocalizedMessage(error)] });
      throw error;
    }
    return { consents: [] };
  }

  /** The record is removed last, so that a failure can be retried. */
  async removeProposal(subject: string): Promise<void> {
    const { host, plannerSessions, proposals } = this.dependencies;
    const proposal = proposals.find(subject);
    if (!proposal) return;
    await archiveIfActive(host, proposal.agentId);
    plannerSessions.remove(proposal.agentId);
    proposals.remove(subject);
  }

  private async planLaunch(directory: string, requestedProviderId: string | undefined): Promise<LaunchPlan> {
    const { host, launcher } = this.dependencies;
    const providers = await host.listProviders(directory);
    const provider =
      requestedProviderId || (findPreferredProvider(providers) ?? throwError("noProviderReady")).id;
    const permissions = getLeadPermissions("read-only", directory);
    return launcher.planLaunch({
      choice: { provider, model: "", effort: "" },
      permissions,
      kind: "planner",
      providers,
    });
  }

  private async startAgent(
    plan: LaunchPlan,
    session: AgentSession,
    workspaceId: string,
    titleKey: MessageKey,
  ): Promise<void> {
    const { launcher, plannerSessions, translate } = this.dependencies;
    plannerSessions.save({ ...session, id: session.agentId });
    const labels = { [AGENT_LABELS.kind]: "planner" };
    await launcher.startAgent(plan, session, {
      workspaceId,
      title: translate(titleKey),
      labels,
      brief: PLANNER_BRIEF,
    });
  }

  private async sendPrompt(
    { agentId, requiredModeId }: AgentSession,
    messageId: string,
    prompt: string,
  ): Promise<void> {
    const result = await this.dependencies.outbox.deliver({
      agentId,
      messageId,
      text: buildProposalPrompt(prompt),
      requiredModeId,
    });
    if (result !== "sent") throwError("plannerStopped");
  }
}
