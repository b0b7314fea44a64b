import type { Clock } from "../base/clock";
import type { TurnEnd } from "../domain/jobs/verdict";
import type { Host } from "../host/adapter";
import type { AgentEvent } from "../host/events";
import type { PaseoAgent } from "../host/sdk/types";
import { hasBusyStatus } from "./agent-lifecycle";
import { readTurn, type TurnTranscript } from "./transcript";

/** How long an agent may be idle without a clear ending before its turn counts as over. A new turn may be starting. */
const IDLE_TIMEOUT_MS = 1500;
/** A timer can fire slightly before its time on the system clock. */
const TIMER_MARGIN_MS = 10;

type TurnEndedEvent = Extract<AgentEvent, { type: "turnEnded" }>;

interface IdlePeriod {
  startedAt: number;
  lastMessageAt: string | null;
}

export type TurnStatus =
  /** Running, or too early to tell. */
  | { type: "pending" }
  /** Only a thorough inspection confirms this. */
  | { type: "working"; agent: PaseoAgent }
  /** The agent was archived, deleted or lost its process before the turn was seen to end. */
  | { type: "lost"; cause: "archived" | "restarted"; agent: PaseoAgent | null }
  | { type: "ended"; end: TurnEnd; transcript: TurnTranscript };

export interface TurnInspection {
  agentId: string;
  /** The plugin's message that started the turn. Without it, the turn starts at the last message of any sender. */
  messageId: string | undefined;
  /** Also detects a hard restart, which raises no event, at the cost of more requests. */
  isThorough: boolean;
  /** Called when the idle timeout has elapsed, so that the caller inspects the turn again. */
  onIdleTimeout: () => void;
}

interface TurnMonitorDependencies {
  clock: Clock;
  host: Pick<Host, "findAgent" | "isWorking" | "readTimeline">;
}

function toTurnEnd({ agent }: TurnTranscript, outcome: TurnEndedEvent["outcome"] | undefined): TurnEnd {
  if (outcome?.kind === "failed") return { type: "failed", cause: outcome.error.message };
  if (agent?.status === "error") return { type: "failed", cause: agent.lastError ?? "" };
  return { type: outcome?.kind ?? "unknown" };
}

/** Determines whether an agent's turn has ended, and how. Its state only saves time, so a reload may lose it. */
export class TurnMonitor {
  private readonly eventsByAgentId = new Map<string, TurnEndedEvent>();
  private readonly idlePeriodsByAgentId = new Map<string, IdlePeriod>();

  constructor(private readonly dependencies: TurnMonitorDependencies) {}

  recordEvent(event: AgentEvent): void {
    if (event.type === "turnEnded") this.eventsByAgentId.set(event.agentId, event);
  }

  /** Call it once a turn's end is saved, so that its event is not taken for the next turn's. */
  forgetTurn(agentId: string): void {
    this.eventsByAgentId.delete(agentId);
    this.idlePeriodsByAgentId.delete(agentId);
  }

  async inspectTurn(inspection: TurnInspection): Promise<TurnStatus> {
    const agent = await this.dependencies.host.findAgent(inspection.agentId);
    if (!agent || agent.archivedAt) return { type: "lost", cause: "archived", agent };
    if (agent.status === "closed") return { type: "lost", cause: "restarted", agent };
    if (!hasBusyStatus(agent)) return this.inspectIdleAgent(agent, inspection);
    this.idlePeriodsByAgentId.delete(agent.id);
    return inspection.isThorough ? this.confirmTurn(agent) : { type: "pending" };
  }

  private async confirmTurn(agent: PaseoAgent): Promise<TurnStatus> {
    const { host } = this.dependencies;
    if (await host.isWorking(agent.id)) return { type: "working", agent };
    // The turn may have ended this very moment. If the status is still busy, the daemon was killed during the turn.
    const currentAgent = await host.findAgent(agent.id);
    const isStatusStale =
      currentAgent &&
      hasBusyStatus(currentAgent) &&
      currentAgent.lastUserMessageAt === agent.lastUserMessageAt;
    return isStatusStale ? { type: "lost", cause: "restarted", agent } : { type: "pending" };
  }

  private async inspectIdleAgent(
    agent: PaseoAgent,
    { messageId, onIdleTimeout }: TurnInspection,
  ): Promise<TurnStatus> {
    const { host, clock } = this.dependencies;
    const transcript = await readTurn(host, agent.id, messageId);
    if (transcript.agent && hasBusyStatus(transcript.agent)) return { type: "pending" };
    const outcome = this.findOutcome(agent.id, transcript);
    const endedStatus: TurnStatus = { type: "ended", end: toTurnEnd(transcript, outcome), transcript };
    // A provider can complete an empty turn before it starts the real one, as OpenCode does after an interruption.
    if (outcome?.kind === "failed" || (outcome?.kind === "completed" && transcript.answer !== "")) {
      return endedStatus;
    }
    const idlePeriod = this.idlePeriodsByAgentId.get(agent.id);
    if (idlePeriod?.lastMessageAt === agent.lastUserMessageAt) {
      return clock.now() - idlePeriod.startedAt >= IDLE_TIMEOUT_MS ? endedStatus : { type: "pending" };
    }
    this.idlePeriodsByAgentId.set(agent.id, {
      startedAt: clock.now(),
      lastMessageAt: agent.lastUserMessageAt,
    });
    clock.schedule(IDLE_TIMEOUT_MS + TIMER_MARGIN_MS, onIdleTimeout);
    return { type: "pending" };
  }

  private findOutcome(
    agentId: string,
    { prompt, turnId }: TurnTranscript,
  ): TurnEndedEvent["outcome"] | undefined {
    const event = this.eventsByAgentId.get(agentId);
    const isOtherTurn = event?.turnId && turnId && event.turnId !== turnId;
    return prompt && !isOtherTurn ? event?.outcome : undefined;
  }
}
