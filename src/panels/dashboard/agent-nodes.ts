import type { TaskView } from "../../contracts/jobs";
import type { LeadView, MemberView, SessionView } from "../../contracts/leads";
import type { Authority } from "../../domain/teammate";
import { AGENT_LABELS } from "../../host/sdk/labels";
import type { PaseoAgent, Subagent } from "../../host/sdk/types";
import { hasTaskEnded } from "../components/task-views";
import { findTaskAttentionKind, type DashboardData } from "./attention-items";
import type { AgentStatus } from "./statuses";
import type { DashboardState } from "./useDashboardData";

/** One card of the agent tree. */
export interface AgentNode {
  id: string;
  /** A `placeholder` is a role or an orchestrator that currently has no agent. */
  kind: "agent" | "subagent" | "placeholder";
  parentId?: string | null;
  projectId?: string;
  name: string;
  status: AgentStatus;
  /** Hidden unless closed agents are shown. Never true within a team, which is always shown whole. */
  isInactive: boolean;
  createdAt: string;
  lead?: LeadView;
  member?: MemberView;
  task?: TaskView;
  /** The objective of its task, the title of a lead's open job, or the description of a subagent. */
  activity?: string;
  model?: string;
  authority?: Authority;
}

export type AgentNodesById = Map<string, AgentNode>;
type TasksByNodeId = Map<string, TaskView>;

function getPlaceholderId(leadId: string | null, memberId: string): string {
  return `${leadId}/${memberId}`;
}

function getLeadNodeId(lead: LeadView): string {
  return lead.agentId ?? lead.id;
}

function formatModel({ provider, model }: { provider: string; model?: string | null }): string {
  return [provider, model].filter(Boolean).join("/");
}

function getAgentStatus(
  agent: PaseoAgent | undefined,
  task: TaskView | undefined,
  isWaitingForUser: boolean,
): AgentStatus {
  const attentionKind = task && findTaskAttentionKind(task);
  if (isWaitingForUser || attentionKind === "approval" || attentionKind === "plan") return "needs";
  if (agent?.status === "running" || agent?.status === "initializing") return "running";
  if (task?.state === "running" || task?.state === "checking") return "running";
  if (attentionKind === "failure" || (agent?.status === "error" && !task?.isDismissed)) return "failed";
  if (task?.state === "done" || task?.state === "cancelled") return task.state;
  if (!agent) return "waiting";
  if (!task && agent.attentionReason === "finished") return "done";
  return agent.status === "closed" ? "closed" : "idle";
}

const TASK_PRIORITIES = { ended: 0, queued: 1, active: 2 };

function getTaskPriority(task: TaskView): number {
  if (hasTaskEnded(task)) return TASK_PRIORITIES.ended;
  return task.state === "queued" ? TASK_PRIORITIES.queued : TASK_PRIORITIES.active;
}

function isMoreRelevant(task: TaskView, otherTask: TaskView): boolean {
  const priorityDifference = getTaskPriority(task) - getTaskPriority(otherTask);
  if (priorityDifference !== 0) return priorityDifference > 0;
  return (task.endedAt ?? 0) > (otherTask.endedAt ?? 0);
}

function groupAgentIdsByConversation({ sessions, entries }: DashboardData): Map<string | null, string[]> {
  const listedAgentIds = new Set(entries.map(({ agent }) => agent.id));
  const agentIdsByConversationId = new Map<string | null, string[]>();
  for (const { agentId, conversationId } of sessions) {
    if (!listedAgentIds.has(agentId)) continue;
    const agentIds = agentIdsByConversationId.get(conversationId) ?? [];
    agentIdsByConversationId.set(conversationId, [...agentIds, agentId]);
  }
  return agentIdsByConversationId;
}

/** Returns the task to show on each node: an active one, else a queued one, else the one that ended last. */
function selectNodeTasks(data: DashboardData): TasksByNodeId {
  const agentIdsByConversationId = groupAgentIdsByConversation(data);
  const tasksByNodeId: TasksByNodeId = new Map();

  function considerTask(nodeId: string, task: TaskView): void {
    const selectedTask = tasksByNodeId.get(nodeId);
    if (!selectedTask || isMoreRelevant(task, selectedTask)) tasksByNodeId.set(nodeId, task);
  }

  for (const job of data.jobs) {
    for (const task of job.tasks) {
      const agentIds = agentIdsByConversationId.get(task.conversationId) ?? [];
      const agentId = agentIds.find((id) => id === task.lastAttempt?.agentId) ?? agentIds[0];
      if (agentId) considerTask(agentId, task);
      considerTask(getPlaceholderId(job.leadId, task.memberId), task);
    }
  }
  return tasksByNodeId;
}

function findDisplayedAuthority(session?: SessionView, member?: MemberView): Authority | undefined {
  // Between plans a guided role has only its read-only agent, but its card also shows the role's edits.
  if (member?.authority === "guided") return "guided";
  return session && !session.canWrite ? "read-only" : undefined;
}

function listAgentNodes(data: DashboardState, tasksByNodeId: TasksByNodeId): AgentNode[] {
  const blockingItems = data.attentionItems.filter((item) => !("task" in item) && item.kind !== "error");
  const waitingAgentIds = new Set(blockingItems.map(({ agentId }) => agentId));
  const sessionsByAgentId = new Map(data.sessions.map((session) => [session.agentId, session]));
  const leadsById = new Map(data.leads.map((lead) => [lead.id, lead]));
  const leadsByAgentId = new Map(data.leads.map((lead) => [lead.agentId, lead]));
  return data.entries.map(({ agent, project }) => {
    const { id, createdAt } = agent;
    const session = sessionsByAgentId.get(id);
    const lead = leadsByAgentId.get(id);
    const task = tasksByNodeId.get(id);
    const parentLead = session?.leadId ? leadsById.get(session.leadId) : undefined;
    const member = parentLead?.members.find((candidate) => candidate.id === session?.memberId);
    const openJob =
      lead && data.jobs.find(({ leadId, tasks }) => leadId === lead.id && !tasks.every(hasTaskEnded));
    const status = getAgentStatus(agent, task, waitingAgentIds.has(id));
    return {
      id,
      kind: "agent",
      parentId: parentLead ? getLeadNodeId(parentLead) : agent.labels[AGENT_LABELS.parent],
      projectId: parentLead?.workspace.projectId ?? project?.projectKey,
      name: session?.role ?? agent.title ?? "",
      // A lead's turn ends long before its job does.
      status: openJob && status === "done" ? "idle" : status,
      isInactive: agent.status === "closed" && !(parentLead ?? lead)?.teamId,
      createdAt,
      lead,
      member,
      task,
      activity: task?.objective ?? openJob?.title,
      model: formatModel(agent),
      authority: findDisplayedAuthority(session, member),
    };
  });
}

function listPlaceholderNodes(
  { leads, sessions }: DashboardData,
  tasksByNodeId: TasksByNodeId,
  agentNodes: AgentNodesById,
): AgentNode[] {
  const listedSessions = sessions.filter(({ agentId }) => agentNodes.has(agentId));
  const idsWithAgent = new Set(
    listedSessions.map(({ leadId, memberId }) => getPlaceholderId(leadId, memberId)),
  );
  return leads.flatMap((lead) => {
    const leadNodeId = getLeadNodeId(lead);
    const leadNode = agentNodes.get(leadNodeId);
    if (!leadNode && !lead.teamId) return [];
    const sharedFields = {
      kind: "placeholder",
      projectId: lead.workspace.projectId,
      createdAt: "",
      isInactive: leadNode?.isInactive ?? false,
    } as const;
    const roleNodes = lead.members.flatMap((member): AgentNode | [] => {
      const id = getPlaceholderId(lead.id, member.id);
      if (idsWithAgent.has(id)) return [];
      const task = tasksByNodeId.get(id);
      return {
        ...sharedFields,
        id,
        parentId: leadNodeId,
        name: member.name,
        status: getAgentStatus(undefined, task, false),
        member,
        task,
        activity: task?.objective,
        model: formatModel(member),
        authority: member.authority,
      };
    });
    if (leadNode) return roleNodes;
    return [{ ...sharedFields, id: leadNodeId, name: "", status: "closed", lead }, ...roleNodes];
  });
}

function listSubagentNodes(subagents: Subagent[], agentNodes: AgentNodesById): AgentNode[] {
  return subagents.flatMap(({ id, parentAgentId, parentSubagentId, title, description, createdAt }) => {
    const agentNode = agentNodes.get(parentAgentId);
    if (!agentNode || agentNode.status === "closed") return [];
    const isParentListed = subagents.some((subagent) => subagent.id === parentSubagentId);
    return {
      id,
      kind: "subagent",
      parentId: isParentListed ? parentSubagentId : parentAgentId,
      projectId: agentNode.projectId,
      name: title ?? "",
      status: "running",
      isInactive: false,
      createdAt,
      activity: description ?? "",
    };
  });
}

export function buildAgentNodes(data: DashboardState, subagents: Subagent[]): AgentNodesById {
  const tasksByNodeId = selectNodeTasks(data);
  const nodes: AgentNodesById = new Map(listAgentNodes(data, tasksByNodeId).map((node) => [node.id, node]));
  const otherNodes = [
    ...listPlaceholderNodes(data, tasksByNodeId, nodes),
    ...listSubagentNodes(subagents, nodes),
  ];
  for (const node of otherNodes) nodes.set(node.id, node);
  return nodes;
}
