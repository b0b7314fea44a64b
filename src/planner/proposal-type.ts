import type { z } from "zod";
import type { ProposalStart } from "../contracts/planner";
import type { LocalizedMessage, MessageKey } from "../i18n/message";

/** The title of the workspace that a planner gets when it is started without one. */
export const PLANNER_WORKSPACE = "Team planner";

export interface ParsedProposal<Result> {
  /** Undefined if nothing in the answer was usable. */
  result: Result | undefined;
  problems: LocalizedMessage[];
  /** Called once, if this is the answer that the proposal keeps. */
  onAccept?: () => void;
}

/** One thing that a read-only model can be asked to propose as JSON. */
export interface ProposalType<Input, Result> {
  name: string;
  agentTitle: MessageKey;
  /** The input is stored with the proposal, so that an answer can be parsed after a reload. */
  inputSchema: z.ZodType<Input>;
  parseAnswer(
    answer: Record<string, unknown>,
    input: Input,
  ): ParsedProposal<Result> | Promise<ParsedProposal<Result>>;
}

export interface ProposalRequest<Input> {
  /** A new proposal replaces the subject's previous one. */
  subject: string;
  /** What the user typed. */
  request: string;
  /** The rules for the answer are appended to it. */
  prompt: string;
  input: Input;
  /** What the planner may read, or null for no project. Without `workspaceId`, it gets a workspace of its own. */
  location: { projectId: string; directory: string; workspaceId?: string } | null;
  /** The only provider that may see the prompt. If absent, the plugin chooses one. */
  provider?: string;
  /** The ids of the consents that the user has just granted. */
  consents: string[];
}

export type StartProposal<Input> = (request: ProposalRequest<Input>) => Promise<ProposalStart>;
