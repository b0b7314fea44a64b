import { isAgentActive } from "../../agents/agent-lifecycle";
import { readTurn, type TurnTranscript } from "../../agents/transcript";
import { isPathInside } from "../../base/real-paths";
import { createAuthor, type Author } from "../../changes/attribution/author";
import type { RivalTurn } from "../../changes/attribution/turn-changes";
import type { WriteRecording } from "../../changes/journal/write-journal";
import { toAbsolutePath, toRelativePath } from "../../changes/paths";
import type { ToolCall } from "../../changes/tool-calls";
import { addRanges } from "../../domain/change-set";
import type { RecordedChange, TaskChange, WithRange } from "../../domain/changes";
import { listRunningTasks } from "../../domain/jobs/job";
import type { SnapshotRef } from "../../domain/jobs/model";
import { findAgentId, findPromptMessageId, listTries } from "../../domain/jobs/task";
import type { WorkspaceRef } from "../../domain/workspace";
import { normalizeUnicodePath } from "../../git/paths";
import type { SnapshotService } from "../../git/snapshots/service";
import type { Host } from "../../host/adapter";
import type { JobRepository } from "../../storage/repositories/jobs";
import type { TaskResultRepository } from "../../storage/repositories/task-results";
import type { ChangeTracker } from "./change-tracker";
import type { Recording } from "./recordings";
import { listToolCalls } from "./tool-calls";

interface TurnFacts {
  directory: string;
  baseSnapshotId: string;
  calls: ToolCall[];
  /** The absolute paths that the turn may edit. */
  writePaths: string[];
  writes: WriteRecording | undefined;
}

interface RunningTurn {
  agentId: string;
  messageId?: string;
  baseSnapshot: SnapshotRef;
  writePaths: string[];
  recording: Recording | undefined;
  isLead: boolean;
}

interface EvidenceCollectorDependencies {
  changeTracker: Pick<ChangeTracker, "leadRecordings" | "taskRecordings">;
  host: Pick<Host, "findAgent" | "readTimeline">;
  jobs: Pick<JobRepository, "listActive" | "listArchivedWithChanges">;
  snapshots: Pick<SnapshotService, "getExclusionFinder">;
  taskResults: Pick<TaskResultRepository, "loadFullChangeSet">;
}

/**
 * Collects what change attribution weighs: a turn's own calls and writes, and those of everyone else in its checkout.
 */
export class EvidenceCollector {
  constructor(private readonly dependencies: EvidenceCollectorDependencies) {}

  async buildAuthor({ directory, baseSnapshotId, calls, writePaths, writes }: TurnFacts): Promise<Author> {
    const { snapshots } = this.dependencies;
    await writes?.flush();
    const writesByPath = new Map(
      writes?.listPaths().map((path) => [toAbsolutePath(directory, path), writes.listWrites(path)]),
    );
    let findExclusion: ((path: string) => unknown) | undefined;
    return createAuthor({
      calls,
      writesByPath,
      ownsPath: (path) => writePaths.some((writePath) => isPathInside(path, normalizeUnicodePath(writePath))),
      isCovered(path) {
        findExclusion ??= snapshots.getExclusionFinder(directory, baseSnapshotId);
        if (!isPathInside(path, normalizeUnicodePath(directory))) return false;
        const relativePath = toRelativePath(directory, path);
        return !findExclusion(relativePath) && !findExclusion(`${relativePath}/`);
      },
    });
  }

  /** Returns the turns of tasks and leads that are running in `directory`, apart from that of `ownAgentId`. */
  listRivalTurns(directory: string, ownAgentId?: string): Promise<RivalTurn[]> {
    const otherTurns = this.listRunningTurns(directory).filter(({ agentId }) => agentId !== ownAgentId);
    return Promise.all(otherTurns.map((turn) => this.toRivalTurn(directory, turn)));
  }

  /** Returns what tasks in `workspace` recorded after the time `since` and up to `until`, oldest first. */
  listRecordedChanges(
    { projectId, directory }: WorkspaceRef,
    since: number,
    until: number,
  ): WithRange<RecordedChange & Partial<TaskChange>>[] {
    const { jobs, taskResults } = this.dependencies;
    const recentJobs = [...jobs.listActive(), ...jobs.listArchivedWithChanges(projectId, since)];
    return recentJobs
      .flatMap(({ tasks }) => tasks.flatMap(listTries))
      .filter(
        ({ changeSet }) => changeSet.directory === directory && (changeSet.range?.recordedAt ?? 0) > since,
      )
      .map((taskTry) => taskResults.loadFullChangeSet(taskTry))
      .flatMap((changeSet) =>
        addRanges<RecordedChange>(changeSet, [
          ...(changeSet.changes ?? []),
          ...changeSet.unattributedChanges,
        ]),
      )
      .filter(
        ({ range, uncovered }) =>
          range.recordedAt > since && range.recordedAt <= until && uncovered !== "outside",
      )
      .sort((a, b) => a.range.recordedAt - b.range.recordedAt);
  }

  private listRunningTurns(directory: string): RunningTurn[] {
    const { changeTracker, jobs } = this.dependencies;
    const taskTurns = listRunningTasks(jobs.listActive()).flatMap(({ job, task, attempt }) => {
      const { baseSnapshot, checkout, writePaths } = attempt;
      const agentId = findAgentId(attempt);
      if (checkout.directory !== directory || !agentId || !baseSnapshot) return [];
      const recording = changeTracker.taskRecordings.get(task.id);
      return {
        agentId,
        messageId: findPromptMessageId(job, attempt),
        baseSnapshot,
        writePaths,
        recording,
        isLead: false,
      };
    });
    const leadTurns = changeTracker.leadRecordings.list().flatMap((recording) => {
      const { agentId, baseSnapshot } = recording;
      if (recording.directory !== directory || !baseSnapshot) return [];
      return { agentId, baseSnapshot, writePaths: [], recording, isLead: true };
    });
    return [...taskTurns, ...leadTurns];
  }

  private async toRivalTurn(directory: string, turn: RunningTurn): Promise<RivalTurn> {
    const { writePaths, recording, isLead } = turn;
    const transcript = await this.readLiveTurn(turn).catch(() => undefined);
    const calls = listToolCalls(directory, transcript, recording);
    const baseSnapshotId = turn.baseSnapshot.id;
    const author = await this.buildAuthor({
      directory,
      baseSnapshotId,
      calls,
      writePaths,
      writes: recording?.writes,
    });
    return { author, baseSnapshotId, isLead };
  }

  /** Returns undefined for a closed agent, because reading its timeline would start its process. */
  private async readLiveTurn({ agentId, messageId }: RunningTurn): Promise<TurnTranscript | undefined> {
    const { host } = this.dependencies;
    const agent = await host.findAgent(agentId);
    return isAgentActive(agent) && agent?.status !== "closed"
      ? readTurn(host, agentId, messageId)
      : undefined;
  }
}
