import { isDeepStrictEqual } from "node:util";
import { createMessage, type LocalizedMessage, type MessageKey } from "../i18n/message";
import type { RunInBackground } from "./background";
import type { Clock } from "./clock";
import { getErrorMessage } from "./errors";
import type { KeyedMutex, LockKey } from "./locks";

const PASS_INTERVAL_MS = 5000;

/** An operation that is safe to repeat. */
export interface Step {
  /** Held while the step runs. */
  lockKey: LockKey;
  /** Tells apart the steps that share `lockKey`. */
  name: string;
  run: () => void | Promise<void>;
  /** For a step that no pass listener would enqueue again. */
  shouldRetry?: boolean;
  /** The notice for a failure that persists. The default says that work is delayed. */
  errorMessageKey?: MessageKey;
}

interface FailedStep {
  step: Step;
  message: LocalizedMessage;
}

interface StepRunnerDependencies {
  clock: Pick<Clock, "schedule">;
  locks: KeyedMutex;
  runInBackground: RunInBackground;
  signal: AbortSignal;
  onPersistentErrorsChanged: () => void;
}

function getStepId({ lockKey, name }: Pick<Step, "lockKey" | "name">): string {
  return `${lockKey} ${name}`;
}

/** Deduplicates and retries steps, and runs a periodic pass for as long as something requests one. */
export class StepRunner {
  private readonly queuedStepIds = new Set<string>();
  /** These are skipped until the next pass, so that a full disk is not retried in a tight loop. */
  private failedSteps = new Map<string, FailedStep>();
  private previousFailedSteps = new Map<string, FailedStep>();
  private persistentErrors: LocalizedMessage[] = [];
  private readonly passListeners: (() => void)[] = [];
  private isPassScheduled = false;

  constructor(private readonly dependencies: StepRunnerDependencies) {}

  /** Does nothing if the same step is already waiting for its lock, or has failed since the last pass. */
  enqueue(step: Step): void {
    const { locks, runInBackground, signal } = this.dependencies;
    const stepId = getStepId(step);
    if (this.queuedStepIds.has(stepId) || this.hasFailed(step) || signal.aborted) return;
    this.queuedStepIds.add(stepId);
    runInBackground(locks.runExclusive(step.lockKey, () => this.runStep(step)));
  }

  hasFailed(step: Pick<Step, "lockKey" | "name">): boolean {
    return this.failedSteps.has(getStepId(step));
  }

  /** Returns the causes of the steps that have failed in two consecutive passes. */
  listPersistentErrors(): LocalizedMessage[] {
    return this.persistentErrors;
  }

  onPass(listener: () => void): void {
    this.passListeners.push(listener);
  }

  schedulePass(): void {
    if (this.isPassScheduled) return;
    this.isPassScheduled = true;
    this.dependencies.clock.schedule(PASS_INTERVAL_MS, () => {
      this.isPassScheduled = false;
      this.runPass();
    });
  }

  runPass(): void {
    this.updatePersistentErrors();
    this.previousFailedSteps = this.failedSteps;
    this.failedSteps = new Map();
    for (const listener of this.passListeners) listener();
    for (const { step } of this.previousFailedSteps.values()) {
      if (step.shouldRetry) this.enqueue(step);
    }
    // One more pass clears the notices of the steps that have recovered.
    if (this.previousFailedSteps.size > 0) this.schedulePass();
  }

  private async runStep(step: Step): Promise<void> {
    const stepId = getStepId(step);
    this.queuedStepIds.delete(stepId);
    try {
      await step.run();
    } catch (error) {
      const message = createMessage(step.errorMessageKey ?? "host.stuck.work", {
        cause: getErrorMessage(error),
      });
      this.failedSteps.set(stepId, { step, message });
      this.schedulePass();
      throw error;
    }
  }

  private updatePersistentErrors(): void {
    const errors = [...this.failedSteps]
      .filter(([stepId]) => this.previousFailedSteps.has(stepId))
      .map(([, { message }]) => message);
    if (isDeepStrictEqual(errors, this.persistentErrors)) return;
    this.persistentErrors = errors;
    this.dependencies.onPersistentErrorsChanged();
  }
}
