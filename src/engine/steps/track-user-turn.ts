import { hasBusyStatus, isAgentBusy } from "../../agents/agent-lifecycle";
import type { ConversationService } from "../../agents/conversations";
import type { MemberResolver } from "../../agents/members";
import { isGreetingId } from "../../agents/message-ids";
import { readTurn, type TurnTranscript } from "../../agents/transcript";
import type { RunInBackground } from "../../base/background";
import type { Clock } from "../../base/clock";
import { createId } from "../../base/ids";
import type { KeyedMutex } from "../../base/locks";
import { truncateMiddle } from "../../base/text";
import { mayWrite } from "../../changes/tool-calls";
import { countChanges } from "../../domain/change-set";
import type { AgentSession, Conversation } from "../../domain/conversation";
import { listRunningTasks, type RunningTask } from "../../domain/jobs/job";
import { MAX_OBJECTIVE_LENGTH, type SnapshotRef } from "../../domain/jobs/model";
import type { Lead } from "../../domain/lead";
import type { Host } from "../../host/adapter";
import type { PaseoAgent } from "../../host/sdk/types";
import type { Translate } from "../../i18n/message";
import type { ConversationRepository } from "../../storage/repositories/conversations";
import type { TaskResultRepository } from "../../storage/repositories/task-results";
import type { ChangeRecorder, RecordedAttempt } from "../changes/change-recorder";
import type { ChangeTracker } from "../changes/change-tracker";
import type { Recording } from "../changes/recordings";
import { listToolCalls } from "../changes/tool-calls";
import type { CheckBaselines } from "../checks/baselines";
import type { JobScheduler } from "../job-scheduler";
import type { JobService } from "../job-service";
import { toAssignee, type Assignee, type TaskService } from "../task-service";
import type { TimelineCards } from "../timeline-cards";

type Prompt = Pick<NonNullable<TurnTranscript["prompt"]>, "text" | "sentAt">;

interface UserTurnTrackerDependencies {
  changeRecorder: Pick<ChangeRecorder, "recordAttempt">;
  changeTracker: Pick<ChangeTracker, "startRecording" | "taskRecordings">;
  checkBaselines: Pick<CheckBaselines, "findLatestBaseline">;
  clock: Pick<Clock, "now">;
  conversations: Pick<ConversationRepository, "findByAgentId" | "findSession">;
  conversationService: Pick<ConversationService, "updateSession">;
  host: Pick<Host, "isWorking" | "readTimeline">;
  jobService: Pick<JobService, "applyEvents" | "dispatch" | "findRunningTaskByAgent" | "saveNewJob">;
  locks: KeyedMutex;
  members: Pick<MemberResolver, "findConversationMember">;
  runInBackground: RunInBackground;
  scheduler: Pick<JobScheduler, "listCheckCommands">;
  taskResults: Pick<TaskResultRepository, "saveChangeSet" | "saveReport">;
  taskService: Pick<TaskService, "buildSingleTaskJob">;
  timelineCards: Pick<TimelineCards, "postTaskCard">;
  translate: Translate;
}

interface StartedTurn {
  assignee: Assignee;
  session: AgentSession;
  prompt: Prompt;
  writePaths: string[];
  baseSnapshot?: SnapshotRef;
}

/** A turn that the plugin did not start cannot be intercepted. Once noticed, it becomes a task of its own. */
export class UserTurnTracker {
  constructor(private readonly dependencies: UserTurnTrackerDependencies) {}

  /** Returns the id of the new task, if a member's agent has a turn that no task covers. */
  async trackMemberTurn(agent: PaseoAgent): Promise<string | undefined> {
    const { changeTracker, conversations, host, jobService, runInBackground } = this.dependencies;
    // A provider can also continue by itself: for a steered message that came too late, or when a background command
    // ends.
    const isUntrackedBusy = !jobService.findRunningTaskByAgent(agent.id) && (await isAgentBusy(host, agent));
    const conversation = conversations.findByAgentId(agent.id);
    if (!conversation || agent.archivedAt || agent.status === "closed") return undefined;
    if (!this.hasUntrackedTurn(agent, isUntrackedBusy)) return undefined;
    // A snapshot from after the turn would claim that nothing changed.
    const pendingRecording = hasBusyStatus(agent)
      ? changeTracker.startRecording(conversation.workspace.directory, agent.id, { hasTurnStarted: true })
      : undefined;
    let running: RunningTask | undefined;
    try {
      running = await this.saveTypedTask(agent, conversation, isUntrackedBusy);
    } finally {
      if (pendingRecording && !running) {
        runInBackground(pendingRecording.then((recording) => recording.close()));
      }
    }
    if (running && pendingRecording) await this.attachRecording(running, pendingRecording);
    return running?.task.id;
  }

  /**
   * A lead's own turn holds no write paths, or its tasks could not start while it talks. If the turn edited files, that
   * is recorded afterwards as a task, so that it can be seen, checked and rewound.
   */
  async recordLeadEdits({ id, workspace, session }: Lead, recording: Recording): Promise<void> {
    const { changeRecorder, host, locks } = this.dependencies;
    if (!session) return;
    const transcript = await readTurn(host, session.agentId);
    const { agent, prompt, answer } = transcript;
    if (!prompt || !listToolCalls(workspace.directory, transcript).some(mayWrite)) return;
    const running = this.buildRunningTask({
      assignee: { conversationId: null, memberId: id, role: agent?.title ?? "", leadId: id, workspace },
      session,
      prompt: prompt.messageId ? { ...prompt, text: answer } : prompt,
      writePaths: [],
      baseSnapshot: recording.baseSnapshot,
    });
    await locks.runExclusive(`changes:${workspace.directory}`, async () => {
      const recordedAttempt = await changeRecorder.recordAttempt(running, transcript, recording);
      if (countChanges(recordedAttempt.changeSet) > 0) {
        this.saveLeadEdits(running, session, answer, recordedAttempt);
      }
    });
  }

  private hasUnprocessedMessage(agent: PaseoAgent): boolean {
    const session = this.dependencies.conversations.findSession(agent.id);
    return (session?.lastProcessedMessageAt ?? "") < (agent.lastUserMessageAt ?? "");
  }

  private hasUntrackedTurn(agent: PaseoAgent, isUntrackedBusy: boolean): boolean {
    if (this.dependencies.jobService.findRunningTaskByAgent(agent.id)) return false;
    return isUntrackedBusy || this.hasUnprocessedMessage(agent);
  }

  private async saveTypedTask(
    agent: PaseoAgent,
    conversation: Conversation,
    isUntrackedBusy: boolean,
  ): Promise<RunningTask | undefined> {
    const { clock, conversationService, host, jobService, members, translate } = this.dependencies;
    const session = conversation.sessions.find(({ agentId }) => agentId === agent.id);
    const { prompt } = await readTurn(host, agent.id);
    const shouldIgnoreTurn = await this.shouldIgnoreTurn(agent, prompt?.messageId);
    if (!session || !prompt || !this.hasUntrackedTurn(agent, isUntrackedBusy)) return undefined;
    if (shouldIgnoreTurn) {
      if (!hasBusyStatus(agent)) {
        conversationService.updateSession(agent.id, { lastProcessedMessageAt: agent.lastUserMessageAt });
      }
      return undefined;
    }
    const role = members.findConversationMember(conversation.id)?.teammate.name ?? conversation.title;
    const running = this.buildRunningTask({
      assignee: toAssignee(conversation, role),
      session,
      prompt: this.hasUnprocessedMessage(agent)
        ? prompt
        : { text: translate("jobs.resumed"), sentAt: clock.now() },
      writePaths: session.permissions.canWrite ? session.permissions.writePaths : [],
    });
    jobService.saveNewJob(running.job);
    return running;
  }

  /**
   * The plugin's own messages are ignored, apart from a task prompt that is running although its send seemed to fail.
   */
  private async shouldIgnoreTurn(agent: PaseoAgent, messageId: string | undefined): Promise<boolean> {
    if (messageId === undefined) return false;
    return isGreetingId(messageId) || !(await isAgentBusy(this.dependencies.host, agent));
  }

  /** Holds the task's lock, so that the attempt cannot finish before it has its base snapshot. */
  private attachRecording(
    { job, task, attempt }: RunningTask,
    pendingRecording: Promise<Recording>,
  ): Promise<void> {
    const { changeTracker, jobService, locks } = this.dependencies;
    return locks.runExclusive(`task:${task.id}`, async () => {
      const recording = await pendingRecording;
      changeTracker.taskRecordings.set(task.id, recording);
      const { baseSnapshot } = recording;
      if (baseSnapshot) {
        jobService.dispatch(job.id, { type: "baseSnapshotTaken", attemptId: attempt.id, baseSnapshot });
      }
    });
  }

  /** Returns an unsaved job whose one task is a turn that has already started. */
  private buildRunningTask({
    assignee,
    session,
    prompt,
    writePaths,
    baseSnapshot,
  }: StartedTurn): RunningTask {
    const { checkBaselines, jobService, taskService } = this.dependencies;
    const objective = truncateMiddle(prompt.text, MAX_OBJECTIVE_LENGTH);
    const queued = taskService.buildSingleTaskJob("chat", assignee, { objective, mode: "complete" });
    const attemptId = createId();
    const startedAt = prompt.sentAt;
    const checkBaseline = checkBaselines.findLatestBaseline(queued, startedAt);
    const job = jobService.applyEvents(
      queued.job,
      {
        type: "attemptStarted",
        taskId: queued.task.id,
        attemptId,
        kind: "work",
        writePaths,
        checkBaseline,
        startedAt,
      },
      { type: "promptSending", attemptId, agentId: session.agentId, model: session.model, baseSnapshot },
      { type: "promptSent", attemptId },
    );
    return listRunningTasks([job])[0]!;
  }

  private saveLeadEdits(
    running: RunningTask,
    session: AgentSession,
    answer: string,
    { changeSet, result }: RecordedAttempt,
  ): void {
    const { jobService, scheduler, taskResults, timelineCards } = this.dependencies;
    const { job, task, attempt } = running;
    const changes = changeSet.changes?.map((change) => ({
      ...change,
      isOutOfScope: !session.permissions.canWrite,
    }));
    jobService.saveNewJob(job, {
      type: "attemptFinished",
      attemptId: attempt.id,
      outcome: { type: "done" },
      result: { ...taskResults.saveReport(attempt.id, answer), ...result, usage: {} },
      changeSet: taskResults.saveChangeSet(task.tryId, { ...changeSet, changes }),
      hasChecks: scheduler.listCheckCommands(running).length > 0,
    });
    timelineCards.postTaskCard(running, [session.agentId]);
  }
}
