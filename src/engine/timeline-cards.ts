import type { RunInBackground } from "../base/background";
import type { Job, JobTask } from "../domain/jobs/model";
import { findAgentId, findLastAttempt } from "../domain/jobs/task";
import type { Host } from "../host/adapter";
import type { TimelineCard } from "../host/sdk/types";

interface TimelineCardsDependencies {
  host: Pick<Host, "appendCard">;
  runInBackground: RunInBackground;
}

/** Adds the rows of `cardSchemas` to agents' chats. */
export class TimelineCards {
  constructor(private readonly dependencies: TimelineCardsDependencies) {}

  postJobCard({ id, originAgentId }: Job): void {
    if (originAgentId) {
      this.postCard(originAgentId, { id: `job-${id}`, kind: "job", version: 1, data: { jobId: id } });
    }
  }

  postTaskCard({ job, task }: JobTask, agentIds: (string | null | undefined)[]): void {
    const attempt = findLastAttempt(task);
    const id = `task-${attempt?.id ?? task.id}`;
    for (const agentId of new Set(agentIds)) {
      if (!agentId) continue;
      const elsewhere = !attempt || agentId !== findAgentId(attempt);
      const data = { jobId: job.id, taskId: task.id, turn: attempt?.id ?? "", elsewhere };
      this.postCard(agentId, { id, kind: "task", version: 1, data });
    }
  }

  private postCard(agentId: string, card: TimelineCard): void {
    const { host, runInBackground } = this.dependencies;
    runInBackground(host.appendCard(agentId, card));
  }
}
