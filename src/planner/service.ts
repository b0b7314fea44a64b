import type { AgentWatcher } from "../agents/agent-watcher";
import type { KeyedMutex } from "../base/locks";
import type { StepRunner } from "../base/step-runner";
import { isProposalUnfinished, type ProposalRecord } from "../domain/proposal";
import type { AgentEvent } from "../host/events";
import type { ProposalRepository } from "../storage/repositories/proposals";
import type { ProposalLauncher } from "./proposal-launcher";
import type { ProposalMonitor } from "./proposal-monitor";
import type { ProposalType, StartProposal } from "./proposal-type";

interface PlannerServiceDependencies {
  agentWatcher: Pick<AgentWatcher, "onPossibleChange">;
  locks: KeyedMutex;
  proposalLauncher: ProposalLauncher;
  proposalMonitor: ProposalMonitor;
  proposals: Pick<ProposalRepository, "find" | "list">;
  stepRunner: Pick<StepRunner, "enqueue" | "onPass" | "schedulePass">;
}

/** Runs proposals: one request to a read-only model, with at most one correction. Each subject has one proposal. */
export class PlannerService {
  private readonly typesByName = new Map<string, ProposalType<unknown, unknown>>();
  /** The planners whose proposals had failed when they ended another turn, which the user started in their chat. */
  private readonly resumedAgentIds = new Set<string>();

  constructor(private readonly dependencies: PlannerServiceDependencies) {}

  start(): void {
    const { agentWatcher, proposals, stepRunner } = this.dependencies;
    agentWatcher.onPossibleChange((agentId) => this.reconcileAgent(agentId));
    stepRunner.onPass(() => {
      for (const { id } of proposals.list().filter((proposal) => this.isAwaitingAnswer(proposal))) {
        this.enqueueReconcile(id, { isThorough: true });
      }
    });
  }

  /** Call it once per type, while the plugin starts. Returns the function that starts a proposal of that type. */
  registerProposalType<Input, Result>(type: ProposalType<Input, Result>): StartProposal<Input> {
    const { locks, proposalLauncher, stepRunner } = this.dependencies;
    this.typesByName.set(type.name, type);
    return (request) =>
      locks
        .runExclusive(`proposal:${request.subject}`, () => proposalLauncher.startProposal(type, request))
        .finally(() => stepRunner.schedulePass());
  }

  /** Removes the subject's proposal and archives its planner. */
  endProposal(subject: string): Promise<void> {
    const { locks, proposalLauncher } = this.dependencies;
    return locks.runExclusive(`proposal:${subject}`, () => proposalLauncher.removeProposal(subject));
  }

  handleAgentEvent({ type, agentId }: AgentEvent): void {
    if (type !== "turnEnded" || this.findProposalByAgent(agentId)?.state !== "failed") return;
    this.resumedAgentIds.add(agentId);
    this.reconcileAgent(agentId);
  }

  private findProposalByAgent(agentId: string): ProposalRecord | undefined {
    return this.dependencies.proposals.list().find((proposal) => proposal.agentId === agentId);
  }

  private isAwaitingAnswer(proposal: ProposalRecord): boolean {
    return isProposalUnfinished(proposal) || this.resumedAgentIds.has(proposal.agentId);
  }

  private reconcileAgent(agentId: string): void {
    const proposal = this.findProposalByAgent(agentId);
    if (proposal) this.enqueueReconcile(proposal.id, { isThorough: false });
  }

  private enqueueReconcile(subject: string, { isThorough }: { isThorough: boolean }): void {
    const { proposalMonitor, proposals, stepRunner } = this.dependencies;
    const onIdleTimeout = (): void => this.enqueueReconcile(subject, { isThorough: false });
    const run = async (): Promise<void> => {
      const proposal = proposals.find(subject);
      const type = proposal && this.typesByName.get(proposal.kind);
      if (!proposal || !type || !this.isAwaitingAnswer(proposal)) return;
      stepRunner.schedulePass();
      const hasTurnEnded = await proposalMonitor.reconcileProposal(proposal, type, {
        isThorough,
        onIdleTimeout,
      });
      if (hasTurnEnded) this.resumedAgentIds.delete(proposal.agentId);
    };
    stepRunner.enqueue({
      lockKey: `proposal:${subject}`,
      name: isThorough ? "monitor thoroughly" : "monitor",
      run,
    });
  }
}
