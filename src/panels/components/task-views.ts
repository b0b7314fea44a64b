import type { TaskView, TryRef } from "../../contracts/jobs";
import { isTerminalState } from "../../domain/jobs/task";

export interface TaskProps {
  jobId: string;
  /** The task's current try, or one of its earlier tries. */
  task: TaskView;
}

export function hasTaskEnded(task: TaskView): boolean {
  return isTerminalState(task.state);
}

/** Returns every try of `tasks`, each task's earlier tries before its current one. */
export function listTaskTries(tasks: TaskView[]): TaskView[] {
  return tasks.flatMap((task) => [...task.earlierTries, task]);
}

export function toTryRef({ jobId, task }: TaskProps): TryRef {
  return { jobId, taskId: task.id, tryId: task.tryId };
}
