import type { JobView, TaskView } from "../../contracts/jobs";
import { listFailedChecks } from "../../domain/checks";
import type { BadgeStyle } from "../ui/Badge";

/** The coarse status by which the agent tree filters. */
export type AgentStatus =
  "running" | "needs" | "failed" | "done" | "idle" | "closed" | "waiting" | "cancelled";

/** A key of `dashboard.state` in the locales. */
export type DisplayStatus =
  AgentStatus | TaskView["state"] | "stalled" | "doneWithFailures" | "partlyRewound" | "rewound";

/** Each status has an icon as well as a color. The keys are in descending order of urgency. */
export const STATUS_STYLES: Record<DisplayStatus, BadgeStyle> = {
  needs: { icon: "Hand", tone: "warning" },
  proposed: { icon: "Hand", tone: "warning" },
  planned: { icon: "Hand", tone: "warning" },
  stalled: { icon: "Hourglass", tone: "warning" },
  running: { icon: "CirclePlay", tone: "plain" },
  checking: { icon: "ListChecks", tone: "plain" },
  failed: { icon: "CircleX", tone: "danger" },
  interrupted: { icon: "Unplug", tone: "danger" },
  blocked: { icon: "Ban", tone: "warning" },
  queued: { icon: "Clock", tone: "muted" },
  cancelled: { icon: "CircleSlash", tone: "muted" },
  doneWithFailures: { icon: "CircleAlert", tone: "warning" },
  partlyRewound: { icon: "Undo2", tone: "warning" },
  rewound: { icon: "Undo2", tone: "muted" },
  done: { icon: "CircleCheck", tone: "success" },
  waiting: { icon: "CircleDashed", tone: "muted" },
  idle: { icon: "Circle", tone: "muted" },
  closed: { icon: "Moon", tone: "muted" },
};

const STATUSES_BY_URGENCY = Object.keys(STATUS_STYLES) as DisplayStatus[];

export function getTaskStatus(task: TaskView): DisplayStatus {
  if (task.state === "running" && task.wait?.type === "user") return "needs";
  if (task.state === "done" && task.rewound) return task.rewound === "all" ? "rewound" : "partlyRewound";
  if (task.state === "done" && listFailedChecks(task).length > 0) return "doneWithFailures";
  return task.isStalled ? "stalled" : task.state;
}

/** Returns the most urgent status among the current tries of the job's tasks. */
export function getJobStatus({ tasks }: JobView): DisplayStatus {
  const taskStatuses = tasks.map(getTaskStatus);
  return STATUSES_BY_URGENCY.find((status) => taskStatuses.includes(status)) ?? "done";
}
