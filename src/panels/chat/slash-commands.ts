import type { PluginAgentCommandContext } from "@getpaseo/plugin/client";
import type { z } from "zod";
import { normalizeName } from "../../base/names";
import { assignTaskRpc } from "../../contracts/jobs";
import { listRosterRpc, type LeadView, type MemberView } from "../../contracts/leads";
import type { TaskMode } from "../../domain/jobs/model";
import type { MessageKey, MessageValues } from "../../i18n/message";
import { findLeadByAgentId, findSessionByAgentId } from "../api/roster";
import { callRpc } from "../api/rpc";
import { t } from "../runtime/translation";

type SlashCommandContext = PluginAgentCommandContext & { args: string };
type Assignee = z.input<typeof assignTaskRpc.input>["to"];

/** Matches a mention's `@`, and quotes or punctuation around a name. */
const NAME_DELIMITER_PATTERN = /^[@"'“]+|["'”:,]+$/g;
/** The capture group makes `split` keep the whitespace. */
const WORD_SEPARATOR_PATTERN = /(\s+)/;

/** Paseo shows the message of an error that a command throws as a toast. */
function throwCommandError(key: MessageKey, values?: MessageValues): never {
  throw new Error(t(key, values));
}

function normalizeMention(mention: string): string {
  return normalizeName(mention.replace(NAME_DELIMITER_PATTERN, "").replace(/\s+/g, " "));
}

/** A name may contain spaces, so the member is the one whose name matches the most leading words of `args`. */
function parseRoleArguments(
  members: MemberView[],
  args: string,
): { member: MemberView; text: string } | undefined {
  const tokens = args.split(WORD_SEPARATOR_PATTERN);
  const matches = members.flatMap((member) => {
    const nameTokenCount = member.name.split(WORD_SEPARATOR_PATTERN).length;
    const mention = tokens.slice(0, nameTokenCount).join("");
    if (normalizeMention(mention) !== normalizeMention(member.name)) return [];
    return { member, text: tokens.slice(nameTokenCount).join("").trim() };
  });
  matches.sort((first, second) => first.text.length - second.text.length);
  return matches[0];
}

/** Returns `text`, or the mode's default objective if `text` is blank. Only Review and Harden have a default. */
export function resolveObjective(mode: TaskMode, text: string): string {
  const hasDefault = mode === "review" || mode === "harden";
  return text.trim() || (hasDefault ? t(`dashboard.implied.${mode}`) : "");
}

async function assignTask(
  assignee: Assignee,
  mode: TaskMode,
  text: string,
  originAgentId: string,
): Promise<void> {
  const objective = resolveObjective(mode, text);
  if (!objective) throwCommandError("dashboard.noObjective");
  await callRpc(assignTaskRpc, { to: assignee, mode, objective, originAgentId });
}

function assignTaskToRole(
  lead: LeadView,
  mode: TaskMode,
  { args, agent }: SlashCommandContext,
): Promise<void> {
  const match = parseRoleArguments(lead.members, args);
  if (!match) {
    const roles = lead.members.map(({ name }) => name).join(", ") || t("ui.none");
    throwCommandError("dashboard.noRole", { roles });
  }
  return assignTask({ leadId: lead.id, memberId: match.member.id }, mode, match.text, agent.id);
}

/** Assigns a task in the team of the chat's agent, or else in the team of its workspace. */
export async function runDelegateCommand(context: SlashCommandContext): Promise<void> {
  const roster = await callRpc(listRosterRpc, {});
  const session = findSessionByAgentId(roster, context.agent.id);
  const lead =
    findLeadByAgentId(roster, context.agent.id) ??
    roster.leads.find(({ id }) => id === session?.leadId) ??
    roster.leads.find(({ teamId, workspace }) => teamId && workspace.workspaceId === context.workspace.id);
  if (!lead) throwCommandError("dashboard.noTeam");
  await assignTaskToRole(lead, "complete", context);
}

/**
 * In a teammate's chat, assigns the task to that teammate. In a lead's chat, the arguments start with a
 * role's name.
 */
export async function runModeCommand(mode: TaskMode, context: SlashCommandContext): Promise<void> {
  const { agent, args, paseo } = context;
  const roster = await callRpc(listRosterRpc, {});
  const session = findSessionByAgentId(roster, agent.id);
  if (session) return assignTask({ conversationId: session.conversationId }, mode, args, agent.id);
  const lead = findLeadByAgentId(roster, agent.id);
  if (lead) return assignTaskToRole(lead, mode, context);
  if (mode !== "review") throwCommandError("dashboard.noTeammate", { mode });
  // Paseo ranks the plugin's command above the provider's own /review in every chat, so other chats forward it.
  await paseo.agents.ref(agent.id).send(`/review ${args}`.trim(), { activeTurnBehavior: "steer" });
}
