import type { Outbox } from "../agents/outbox";
import { readTurn } from "../agents/transcript";
import type { TurnInspection, TurnMonitor } from "../agents/turn-monitor";
import { toLocalizedMessage } from "../base/errors";
import { createId } from "../base/ids";
import type { ProposalRecord } from "../domain/proposal";
import type { Host } from "../host/adapter";
import { createMessage, type LocalizedMessage } from "../i18n/message";
import type { PlannerSessionRepository } from "../storage/repositories/planner-sessions";
import type { ProposalRepository } from "../storage/repositories/proposals";
import { extractJsonObject } from "./extract-json";
import { buildCorrectionPrompt } from "./instructions";
import type { ParsedProposal, ProposalType } from "./proposal-type";

type PlannerAnswer = { type: "answered"; text: string } | { type: "missing"; cause: LocalizedMessage };

export type InspectionOptions = Pick<TurnInspection, "isThorough" | "onIdleTimeout">;

interface ProposalMonitorDependencies {
  host: Pick<Host, "readTimeline">;
  outbox: Pick<Outbox, "deliver">;
  plannerSessions: Pick<PlannerSessionRepository, "find">;
  proposals: Pick<ProposalRepository, "save">;
  signal: AbortSignal;
  turnMonitor: Pick<TurnMonitor, "forgetTurn" | "inspectTurn">;
}

const STOPPED: PlannerAnswer = { type: "missing", cause: createMessage("planner.stopped") };

/** What a planner said before a stop or a restart is no answer unless it has JSON, and gets no second turn. */
function toPartialAnswer(text: string): PlannerAnswer {
  return extractJsonObject(text) ? { type: "answered", text } : STOPPED;
}

/** Compares a proposal with its agent. Once the turn is over, it stores the result or asks for one correction. */
export class ProposalMonitor {
  constructor(private readonly dependencies: ProposalMonitorDependencies) {}

  /** Returns whether the turn has ended. The caller holds the subject's lock. */
  async reconcileProposal(
    proposal: ProposalRecord,
    type: ProposalType<unknown, unknown>,
    options: InspectionOptions,
  ): Promise<boolean> {
    const { proposals, signal, turnMonitor } = this.dependencies;
    try {
      const answer = await this.readAnswer(proposal, options);
      if (!answer) return false;
      turnMonitor.forgetTurn(proposal.agentId);
      await this.processAnswer(proposal, type, answer);
    } catch (error) {
      if (!signal.aborted) {
        proposals.save({ ...proposal, state: "failed", problems: [toLocalizedMessage(error)] });
      }
    }
    return true;
  }

  /** Returns undefined while the planner works. */
  private async readAnswer(
    { agentId, messageId }: ProposalRecord,
    options: InspectionOptions,
  ): Promise<PlannerAnswer | undefined> {
    const { host, turnMonitor } = this.dependencies;
    const status = await turnMonitor.inspectTurn({ ...options, agentId, messageId });
    if (status.type === "pending" || status.type === "working") return undefined;
    if (status.type === "lost") {
      if (status.cause === "archived") return STOPPED;
      const { answer } = await readTurn(host, agentId, messageId);
      return toPartialAnswer(answer);
    }
    const { end, transcript } = status;
    if (end.type === "failed") {
      return { type: "missing", cause: createMessage("planner.failed", { cause: end.cause }) };
    }
    const wasStopped = end.type === "canceled" || (end.type === "unknown" && !transcript.answer);
    return wasStopped ? toPartialAnswer(transcript.answer) : { type: "answered", text: transcript.answer };
  }

  private async processAnswer(
    proposal: ProposalRecord,
    type: ProposalType<unknown, unknown>,
    answer: PlannerAnswer,
  ): Promise<void> {
    const input = type.inputSchema.parse(proposal.input);
    const response = answer.type === "answered" ? extractJsonObject(answer.text) : undefined;
    const cause = answer.type === "answered" ? createMessage("planner.noJson") : answer.cause;
    let parsed: ParsedProposal<unknown> = response
      ? await type.parseAnswer(response, input)
      : { result: undefined, problems: [cause] };
    if (answer.type === "answered" && proposal.state === "working" && parsed.problems.length > 0) {
      const isCorrecting = await this.requestCorrection(
        { ...proposal, firstResponse: response },
        parsed.problems,
      );
      if (isCorrecting) return;
    }
    if (parsed.result === undefined && proposal.firstResponse) {
      parsed = await type.parseAnswer(proposal.firstResponse, input);
    }
    parsed.onAccept?.();
    const { result, problems } = parsed;
    this.dependencies.proposals.save({
      ...proposal,
      state: result === undefined ? "failed" : "ready",
      result,
      problems,
    });
  }

  /** Returns whether the planner received the request. */
  private async requestCorrection(proposal: ProposalRecord, problems: LocalizedMessage[]): Promise<boolean> {
    const { outbox, plannerSessions, proposals } = this.dependencies;
    const { agentId, messageId } = proposals.save({
      ...proposal,
      state: "correcting",
      messageId: createId(),
    });
    const requiredModeId = plannerSessions.find(agentId)?.requiredModeId;
    const result = await outbox
      .deliver({ agentId, messageId, text: buildCorrectionPrompt(problems), requiredModeId })
      .catch(() => undefined);
    return result === "sent";
  }
}
