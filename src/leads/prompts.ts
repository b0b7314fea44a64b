import { GREETING } from "../agents/message-ids";
import { joinParagraphs, joinWithinLength, QUOTE_RULE } from "../base/text";
import { findBlockedTaskKeys } from "../domain/jobs/graph";
import type { Job, Task } from "../domain/jobs/model";
import { isUnresolvedFailure, listTries } from "../domain/jobs/task";
import type { Lead } from "../domain/lead";
import type { Member } from "../domain/member";
import type { DelegationSettings, Team } from "../domain/team";
import { DEFAULT_FILE_LIST_LIMIT, formatOtherChanges } from "../engine/prompts/change-text";
import { formatResults } from "../engine/prompts/result-text";
import { supportsSystemPrompt } from "../providers/registry";

export const FENCE_LANGUAGE = "agent-teams";

const MAX_ROLE_SUMMARY_LENGTH = 300;
const MAX_KEY_LIST_LENGTH = 800;
/** With the results, the key lists and the reminder, this keeps a result message under 40,000 characters. */
export const OTHER_CHANGES_LIMIT = { ...DEFAULT_FILE_LIST_LIMIT, maxLength: 2000 };

const LEAD_INSTRUCTIONS = `You lead a team of coding agents. Answer questions yourself; give work to the roles.
- State the whole job in ONE delegate call. Order tasks with "after"; the others run in parallel. A role sees only its objective and the reports of its "after" tasks, so make each objective stand alone, and say what evidence you want.
- Then end your turn. Never wait or poll: one message brings all the reports when nothing more can proceed.
- Check each report against the evidence, the changed files and the checks, then tell the person what came of it.
- A task that is not done holds those after it. To redo it, delegate with its job and the same id; or cancel.
- Only the person approves tasks and plans. Start no agents by other means. Commit only when asked.
- status gives the roster and the open tasks, should you lose track.
${QUOTE_RULE}`;

const FENCED_CALL_INSTRUCTIONS = `You have no tools for this. To make a call, end your turn with one block:
\`\`\`${FENCE_LANGUAGE}
{"tool":"delegate","input":{"tasks":[{"id":"a","role":"…","objective":"…","evidence":"…","mode":"complete|review|harden|explore","after":[]}]}}
\`\`\`
The others are {"tool":"status"} and {"tool":"cancel","input":{"job":"…"}}.`;

const DELEGATION_MODE_NOTES: Record<DelegationSettings["mode"], string> = {
  none: "Delegation is switched off: do the work yourself.",
  manual: "The person approves each task before it starts.",
  automatic: "",
};

function formatRosterLine({ teammate, isProjectless }: Member): string {
  const { name, title, description, instructions, authority, folders } = teammate;
  const scope = isProjectless ? "no access to this project" : folders.join(", ") || "whole project";
  const summary = [title, description || instructions]
    .filter(Boolean)
    .join(": ")
    .slice(0, MAX_ROLE_SUMMARY_LENGTH);
  return `- ${JSON.stringify(name)} (${authority}; ${scope}) ${summary}`.replace(/\s+/g, " ").trim();
}

/** Returns the part of a lead's brief that can change while its agent runs. */
export function formatTeamDescription(
  team: Team | undefined,
  members: Member[],
  settings: DelegationSettings,
): string {
  return joinParagraphs(
    team?.goal && `Goal: ${team.goal}`,
    `Roles:\n${members.map(formatRosterLine).join("\n") || "none"}`,
    DELEGATION_MODE_NOTES[settings.mode],
    team?.orchestrator.instructions,
    settings.instructions,
  );
}

export function buildLeadBrief(
  toolTransport: Lead["toolTransport"],
  teamDescription: string,
  hasOpenJobs: boolean,
): string {
  return joinParagraphs(
    LEAD_INSTRUCTIONS,
    toolTransport === "fenced" && FENCED_CALL_INSTRUCTIONS,
    teamDescription,
    hasOpenJobs && "Jobs from an earlier session are open; status lists them.",
  );
}

/** Returns the instructions again for a lead that loses them when its conversation is compacted, and otherwise "". */
export function buildLeadReminder({ session, toolTransport }: Lead): string {
  return session && !supportsSystemPrompt(session.baseProviderId)
    ? buildLeadBrief(toolTransport, "", false)
    : "";
}

export function buildTeamUpdate(teamDescription: string): string {
  return joinParagraphs(
    "The team has changed. This replaces what you were told about it.",
    teamDescription,
    GREETING,
  );
}

function formatKeyList(keys: string[]): string {
  return joinWithinLength(keys, { separator: ", ", maxLength: MAX_KEY_LIST_LENGTH });
}

export function describeBlockedTasks(job: Job): string {
  const keys = formatKeyList([...findBlockedTaskKeys(job)]);
  return keys && `Held until you redo or cancel what they wait for: ${keys}.`;
}

/** Names the tasks that an earlier message reported as not done, and that still are not. */
function describeUnresolvedTasks(job: Job, reportedTasks: Task[]): string {
  const tasks = job.tasks.filter((task) => isUnresolvedFailure(task) && !reportedTasks.includes(task));
  const list = formatKeyList(tasks.map(({ key, status }) => `${key} (${status.state})`));
  return list && `Still not done: ${list}.`;
}

export function buildResultMessage(job: Job, tasks: Task[]): string {
  const { text, hasOmissions, hasTruncatedReport } = formatResults(job, tasks);
  const unreportedTries = job.tasks.flatMap(listTries).filter(({ isReported }) => !isReported);
  const doneCount = tasks.filter(({ status }) => status.state === "done").length;
  return joinParagraphs(
    `Job ${job.id} has gone as far as it can.`,
    text,
    formatOtherChanges(unreportedTries, OTHER_CHANGES_LIMIT),
    describeUnresolvedTasks(job, tasks),
    describeBlockedTasks(job),
    hasOmissions &&
      `Of these ${tasks.length} tasks, ${doneCount} are done. Not every result fits here: status with a job lists its tasks, and with a task too gives that task's result.`,
    hasTruncatedReport && "status with a job and a task gives more of a report that was cut.",
  );
}
