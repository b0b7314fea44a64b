import type { LocalizedMessage } from "../../i18n/message";
import type { ChangeSet } from "../change-set";
import type { TaskCheck } from "../checks";
import type { WorkspaceRef } from "../workspace";
import type {
  Assignment,
  Attempt,
  AttemptResult,
  CheckBaseline,
  ResultNotification,
  SnapshotRef,
  TaskMode,
} from "./model";
import type { TurnOutcome } from "./verdict";

/** `tryId` is a new id. It also becomes the task's id, unless the job has a task with `key`, which is then retried. */
export interface TaskInput extends Assignment {
  key: string;
  tryId: string;
}

/** What the user can do to a task. `planId` proves which plan they saw. */
export type UserAction =
  | { type: "cancel" | "recheck" | "dismiss" | "reject" }
  | { type: "retry"; tryId: string; workspace: WorkspaceRef }
  | { type: "approve"; objective?: string; mode?: TaskMode }
  | { type: "approve-plan"; planId: string }
  | { type: "change-plan"; planId: string; feedback: string };

export interface UserActed {
  type: "userActed";
  taskId: string;
  /** The try that the user saw. If absent, the action applies to the current try. */
  tryId?: string;
  action: UserAction;
}

/** The role's settings changed before the prompt was sent, so the task is scheduled again. */
interface AttemptWithdrawn {
  type: "attemptWithdrawn";
}

export interface AttemptStarted {
  type: "attemptStarted";
  taskId: string;
  attemptId: string;
  kind: Attempt["kind"];
  writePaths: string[];
  checkBaseline?: CheckBaseline;
  /** For a turn that was noticed only after it had started. */
  startedAt?: number;
}

export interface AttemptFinished {
  type: "attemptFinished";
  outcome: TurnOutcome;
  result: Omit<AttemptResult, "endedAt" | "outcome">;
  /** The task's change set with this attempt's changes. Absent if nothing was recorded. */
  changeSet?: ChangeSet;
  /** The plan in the answer of a plan attempt, if there is one. */
  planText?: string;
  /** At least one check command applies to the task. */
  hasChecks: boolean;
}

/** Each is ignored unless `attemptId` is the current attempt of a running task. */
export type AttemptEvent = { attemptId: string } & (
  | AttemptWithdrawn
  | { type: "promptSending"; agentId: string; model: string; baseSnapshot?: SnapshotRef }
  | { type: "promptSent" }
  | { type: "baseSnapshotTaken"; baseSnapshot: SnapshotRef }
  | { type: "stallChanged"; isStalled: boolean }
  | AttemptFinished
);

export type CheckOutcome =
  { type: "done" | "repair" } | { type: "held"; state: "blocked" | "failed"; reason: LocalizedMessage };

export type JobEvent =
  | {
      type: "tasksAdded";
      tasks: TaskInput[];
      workspace: WorkspaceRef;
      needsApproval: boolean;
      requestHash?: string;
    }
  /** The lead may no longer start tasks by itself. */
  | { type: "approvalRequired" }
  | UserActed
  /** Those of the tasks that have already ended are dismissed. */
  | { type: "tasksCancelled"; taskIds: string[]; shouldNotifyLead: boolean }
  /** The same `delegate` call now creates a new job. */
  | { type: "requestHashesCleared" }
  | AttemptStarted
  | AttemptEvent
  /** Checks have changed files while the task waited for them. */
  | { type: "changesRecorded"; tryId: string; changeSet: ChangeSet }
  | { type: "checksCompleted"; tryId: string; checks: TaskCheck[]; outcome: CheckOutcome }
  /** A check could not run before the task's first attempt. */
  | { type: "baselineFailed"; tryId: string; checks: TaskCheck[]; reason: LocalizedMessage }
  | { type: "rewindChanged"; tryId: string; rewound: ChangeSet["rewound"] }
  | { type: "notificationSending"; notification: ResultNotification }
  | { type: "notificationSent"; tryIds: string[] }
  /** The lead is notified of none of the job's current tasks, apart from a notification that is being sent. */
  | { type: "notificationsSuppressed" }
  /** Every task is cancelled or dismissed, and nothing more is sent. */
  | { type: "leadRemoved" };
