import type { MemberResolver } from "../../agents/members";
import type { WorkspaceService } from "../../agents/workspaces";
import { throwError } from "../../base/errors";
import {
  listRosterRpc,
  readDefaultsRpc,
  runLeadActionRpc,
  saveDefaultsRpc,
  setDelegationSettingsRpc,
  startOneOffLeadRpc,
} from "../../contracts/leads";
import { MAX_LEAD_INSTRUCTIONS_LENGTH, type DelegationSettings } from "../../domain/team";
import type { LeadLifecycle } from "../../leads/lifecycle";
import type { LeadShutdown } from "../../leads/shutdown";
import type { TeamUpdates } from "../../leads/team-updates";
import type { ConversationRepository } from "../../storage/repositories/conversations";
import type { LeadDefaultsRepository } from "../../storage/repositories/lead-defaults";
import type { RpcRouter } from "../rpc-router";
import { toLeadView, toSessionViews } from "../views/leads";

interface LeadHandlerDependencies {
  conversations: Pick<ConversationRepository, "list">;
  leadDefaults: Pick<LeadDefaultsRepository, "getSettings" | "saveSettings">;
  leadLifecycle: Pick<LeadLifecycle, "openOneOffLead" | "pauseLead" | "resetLead" | "resumeLead">;
  leadShutdown: Pick<LeadShutdown, "stopTeam">;
  members: Pick<MemberResolver, "findTeammate" | "getDelegationSettings" | "listLeadMembers">;
  teamUpdates: Pick<TeamUpdates, "listLeadsInUse" | "setDelegationSettings">;
  workspaces: Pick<WorkspaceService, "getWorkspaceRef">;
}

/**
 * The schema of the settings has no such limit, because it also reads the records that were stored before the limit.
 */
function requireInstructionsWithinLimit({ instructions }: DelegationSettings): void {
  const max = MAX_LEAD_INSTRUCTIONS_LENGTH;
  if (instructions.length > max) throwError("instructionsTooLong", { max });
}

export function registerLeadHandlers(router: RpcRouter, dependencies: LeadHandlerDependencies): void {
  const { conversations, leadDefaults, leadLifecycle, leadShutdown, members, teamUpdates, workspaces } =
    dependencies;

  router.handle(listRosterRpc, () => ({
    leads: teamUpdates
      .listLeadsInUse()
      .map((lead) => toLeadView(lead, members.listLeadMembers(lead), members.getDelegationSettings(lead))),
    sessions: conversations
      .list()
      .flatMap((conversation) => toSessionViews(conversation, members.findTeammate(conversation.memberId))),
  }));

  router.handle(runLeadActionRpc, async ({ leadId, action }) => {
    switch (action) {
      case "pause":
        return leadLifecycle.pauseLead(leadId);
      case "resume":
        return leadLifecycle.resumeLead(leadId);
      case "stop":
        return leadShutdown.stopTeam(leadId);
      case "reset":
        await leadLifecycle.resetLead(leadId);
    }
  });

  router.handle(setDelegationSettingsRpc, ({ leadId, delegationSettings }) => {
    requireInstructionsWithinLimit(delegationSettings);
    teamUpdates.setDelegationSettings(leadId, delegationSettings);
  });

  router.handle(readDefaultsRpc, () => leadDefaults.getSettings());

  router.handle(saveDefaultsRpc, (settings) => {
    requireInstructionsWithinLimit(settings);
    leadDefaults.saveSettings(settings);
  });

  router.handle(startOneOffLeadRpc, async ({ workspaceId, lead }) => {
    const workspace = await workspaces.getWorkspaceRef(workspaceId);
    const { session } = await leadLifecycle.openOneOffLead(lead, workspace, leadDefaults.getSettings());
    return { agentId: session!.agentId, workspace };
  });
}
