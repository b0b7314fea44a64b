import { z } from "zod";
import { joinParagraphs, quoteUntrustedText } from "../base/text";
import type { enhancePromptRpc } from "../contracts/conversations";
import type { ProposalStart } from "../contracts/planner";
import { PROPOSAL_SUBJECTS } from "../contracts/teammate-proposals";
import { createMessage } from "../i18n/message";
import type { ProposalType, StartProposal } from "../planner/proposal-type";
import type { TeammateCatalog } from "./catalog";
import type { CheckoutResolver } from "./checkouts";

const ENHANCEMENT_INSTRUCTIONS = `Rewrite a person's request to a coding agent so that it is clear and complete. Do not carry it out.
Keep its intent, its language and every detail. Add the files concerned and how to tell that it is done, where you can find that out; invent no requirement.
Answer with {"prompt": the new text}.`;

const enhancedPromptSchema = z.string().trim().min(1);

interface PromptEnhancerDependencies {
  checkouts: Pick<CheckoutResolver, "ensureHomeWorkspace">;
  startProposal: StartProposal<null>;
  teammateCatalog: Pick<TeammateCatalog, "getRow">;
}

export const PROMPT_PROPOSAL_TYPE: ProposalType<null, string> = {
  name: "prompt",
  agentTitle: "planner.title.prompt",
  inputSchema: z.null(),
  parseAnswer({ prompt }) {
    const result = enhancedPromptSchema.safeParse(prompt).data;
    return { result, problems: result ? [] : [createMessage("files.missing", { field: "prompt" })] };
  },
};

/** Asks a planner on the teammate's own provider to rewrite the user's request to that teammate. */
export class PromptEnhancer {
  constructor(private readonly dependencies: PromptEnhancerDependencies) {}

  async enhancePrompt({
    request,
    consents,
    memberId,
    mode,
  }: z.output<typeof enhancePromptRpc.input>): Promise<ProposalStart> {
    const { checkouts, startProposal, teammateCatalog } = this.dependencies;
    const row = teammateCatalog.getRow(memberId);
    const { name, description, provider } = row.teammate;
    const prompt = joinParagraphs(
      ENHANCEMENT_INSTRUCTIONS,
      quoteUntrustedText("the agent", `${name}: ${description}\nKind of work: ${mode}`),
      quoteUntrustedText("the request", request),
    );
    const location = await checkouts.ensureHomeWorkspace(row);
    const subject = PROPOSAL_SUBJECTS.prompt(memberId);
    return startProposal({ subject, request, consents, prompt, location, provider, input: null });
  }
}
