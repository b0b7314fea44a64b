import pTimeout from "p-timeout";
import type { RunInBackground } from "../base/background";
import type { Clock } from "../base/clock";
import { throwError } from "../base/errors";
import { createId } from "../base/ids";
import type { RewindProgress, RewindResult } from "../contracts/rewind";

/** Paseo abandons an RPC after 30 s. */
const RESPONSE_TIMEOUT_MS = 20_000;
/** How long a finished run waits for an app that has disconnected. */
const RESULT_RETENTION_MS = 10 * 60_000;

interface PendingRewindRunsDependencies {
  clock: Pick<Clock, "schedule">;
  runInBackground: RunInBackground;
}

function waitForResult(run: Promise<RewindResult>): Promise<RewindResult | undefined> {
  return pTimeout(run, { milliseconds: RESPONSE_TIMEOUT_MS, message: false });
}

/** Lets the app wait, over several RPCs, for a rewind that outlasts one. */
export class PendingRewindRuns {
  private readonly runsById = new Map<string, Promise<RewindResult>>();

  constructor(private readonly dependencies: PendingRewindRunsDependencies) {}

  /** Returns the result of `run`, or after the timeout an id to pass to `awaitRun`. */
  async trackRun(run: Promise<RewindResult>): Promise<RewindProgress> {
    const result = await waitForResult(run);
    if (result) return result;
    const pendingRunId = createId();
    this.runsById.set(pendingRunId, run);
    this.dependencies.runInBackground(this.expireRun(pendingRunId, run));
    return { pendingRunId };
  }

  /** Returns a run's result once. Throws for an unknown `runId`, as after a restart of the plugin. */
  async awaitRun(runId: string): Promise<RewindProgress> {
    const run = this.runsById.get(runId) ?? throwError("restoreInterrupted");
    this.runsById.delete(runId);
    const result = await waitForResult(run);
    if (result) return result;
    this.runsById.set(runId, run);
    return { pendingRunId: runId };
  }

  private async expireRun(runId: string, run: Promise<RewindResult>): Promise<void> {
    await Promise.allSettled([run]);
    this.dependencies.clock.schedule(RESULT_RETENTION_MS, () => this.runsById.delete(runId));
  }
}
