import type { JobView, TaskView } from "../../contracts/jobs";
import type { AgentRoster, LeadView, SessionView } from "../../contracts/leads";
import type { AgentEntry, PermissionRequest } from "../../host/sdk/types";
import { getModeLabel, hasLeftRequiredMode } from "../components/agent-modes";

export interface DashboardData extends AgentRoster {
  entries: AgentEntry[];
  jobs: JobView[];
}

/** In display order: what blocks a running turn is first, and what has already ended is last. */
const ATTENTION_KINDS = [
  "mode",
  "permission",
  "question",
  "plan",
  "approval",
  "cap",
  "failure",
  "error",
] as const;
export type AttentionKind = (typeof ATTENTION_KINDS)[number];
type TaskAttentionKind = "approval" | "plan" | "failure";

interface AttentionItemBase {
  id: string;
  projectId?: string;
  agentId?: string | null;
  /** The name of the role, or the title of the agent. */
  name: string;
}

/** Something that cannot proceed without the user. `cap` is a lead that has reached its budget. */
export type AttentionItem = AttentionItemBase &
  (
    | { kind: "permission" | "question"; agentId: string; request: PermissionRequest }
    | { kind: TaskAttentionKind; job: JobView; task: TaskView }
    | { kind: "cap"; lead: LeadView }
    | { kind: "mode" | "error"; agentId: string; detail: string }
  );

export function findTaskAttentionKind(task: TaskView): TaskAttentionKind | undefined {
  if (task.state === "proposed") return "approval";
  if (task.state === "planned") return "plan";
  return task.isUnresolvedFailure ? "failure" : undefined;
}

function listAgentItems({ agent, project }: AgentEntry, session: SessionView | undefined): AttentionItem[] {
  const source = {
    projectId: project?.projectKey,
    agentId: agent.id,
    name: session?.role ?? agent.title ?? "",
  };
  const items: AttentionItem[] = agent.pendingPermissions.map((request) => ({
    ...source,
    id: `${agent.id}:${request.id}`,
    kind: request.kind === "question" ? "question" : "permission",
    request,
  }));
  if (hasLeftRequiredMode(agent, session)) {
    items.push({ ...source, id: `${agent.id}:mode`, kind: "mode", detail: getModeLabel(agent) });
  }
  // A teammate's error is listed only as the failure of its task.
  if (!session && agent.status === "error" && agent.attentionReason === "error") {
    items.push({ ...source, id: `${agent.id}:error`, kind: "error", detail: agent.lastError ?? "" });
  }
  return items;
}

function listTaskItems(job: JobView): AttentionItem[] {
  return job.tasks.flatMap((task) => {
    const kind = findTaskAttentionKind(task);
    if (!kind) return [];
    return {
      id: `${job.id}:${task.tryId}`,
      projectId: job.workspace.projectId,
      agentId: task.lastAttempt?.agentId,
      name: task.role,
      kind,
      job,
      task,
    };
  });
}

function createBudgetItem(lead: LeadView, entries: AgentEntry[]): AttentionItem {
  const { id, agentId, workspace } = lead;
  const name = entries.find(({ agent }) => agent.id === agentId)?.agent.title ?? "";
  return { id, projectId: workspace.projectId, agentId, name, kind: "cap", lead };
}

export function listAttentionItems({ entries, leads, sessions, jobs }: DashboardData): AttentionItem[] {
  const sessionsByAgentId = new Map(sessions.map((session) => [session.agentId, session]));
  const leadsOverBudget = leads.filter(({ pauseReason }) => pauseReason === "budget");
  const items = [
    ...entries.flatMap((entry) => listAgentItems(entry, sessionsByAgentId.get(entry.agent.id))),
    ...jobs.flatMap(listTaskItems),
    ...leadsOverBudget.map((lead) => createBudgetItem(lead, entries)),
  ];
  return ATTENTION_KINDS.flatMap((kind) => items.filter((item) => item.kind === kind));
}
