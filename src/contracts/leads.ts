import { z } from "zod";
import { oneOffLeadSchema, type Lead } from "../domain/lead";
import { delegationSettingsSchema, type DelegationSettings } from "../domain/team";
import type { Teammate } from "../domain/teammate";
import type { WorkspaceRef } from "../domain/workspace";
import { defineContract } from "./define-contract";

export interface MemberView extends Pick<
  Teammate,
  "name" | "title" | "provider" | "model" | "effort" | "authority"
> {
  id: string;
}

export interface LeadView extends Pick<Lead, "id" | "workspace" | "pauseReason"> {
  /** Null for a one-off lead. */
  teamId: string | null;
  /** Its last agent, which may have been archived since. */
  agentId: string | null;
  delegationSettings: DelegationSettings;
  members: MemberView[];
}

/** An agent that works for a teammate. */
export interface SessionView {
  agentId: string;
  workspaceId: string;
  conversationId: string;
  memberId: string;
  role: string;
  leadId: string | null;
  /** Whether a message that the user types to this agent can change files. */
  canWrite: boolean;
  /** The mode that its limits depend on. Any other mode needs the user's attention. */
  requiredModeId?: string;
}

export interface AgentRoster {
  leads: LeadView[];
  sessions: SessionView[];
}

const leadRefSchema = z.object({ leadId: z.string() });

/** Returns all of the plugin's leads and sessions on this host. */
export const listRosterRpc = defineContract("roster.list", z.object({})).returns<AgentRoster>({
  topics: ["leads", "sessions", "teams", "library"],
});

/** `stop` cancels every task and archives every role agent. `reset` starts a new agent for the lead. */
export const runLeadActionRpc = defineContract(
  "leads.run-action",
  leadRefSchema.extend({ action: z.enum(["pause", "resume", "stop", "reset"]) }),
).returns();

export const setDelegationSettingsRpc = defineContract(
  "leads.set-delegation-settings",
  leadRefSchema.extend({ delegationSettings: delegationSettingsSchema }),
).returns();

/** Returns the delegation settings that a one-off lead starts with. */
export const readDefaultsRpc = defineContract("leads.defaults", z.object({})).returns<DelegationSettings>({
  topics: ["defaults"],
});

export const saveDefaultsRpc = defineContract("leads.save-defaults", delegationSettingsSchema).returns();

export const startOneOffLeadRpc = defineContract(
  "leads.start",
  z.object({ workspaceId: z.string(), lead: oneOffLeadSchema }),
).returns<{ agentId: string; workspace: WorkspaceRef }>();
