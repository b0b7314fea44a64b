import { z } from "zod";
import { joinParagraphs, quoteUntrustedText } from "../base/text";
import { isRecord } from "../base/values";
import type { draftTeammateRpc, TeammateDraft } from "../contracts/library";
import type { ProposalStart } from "../contracts/planner";
import { PROPOSAL_SUBJECTS } from "../contracts/teammate-proposals";
import { findModelChoiceProblem, type Provider } from "../domain/provider";
import { getLesserAuthority, listMissingFields, teammateSchema } from "../domain/teammate";
import type { Host } from "../host/adapter";
import { createMessage } from "../i18n/message";
import { formatProviderList } from "../planner/prompts";
import type { ParsedProposal, ProposalType, StartProposal } from "../planner/proposal-type";
import type { LibraryRepository } from "../storage/repositories/library";
import { normalizeTeammate } from "../team-file/validate";
import type { CheckoutResolver } from "./checkouts";

/** Commands, connectors and paths outside the project are left for the user to add. */
const DRAFTED_FIELDS = [
  "name",
  "title",
  "description",
  "instructions",
  "rules",
  "provider",
  "model",
  "effort",
  "authority",
] as const;

const DRAFT_INSTRUCTIONS = `Draft a teammate: a coding agent that keeps its role across conversations.
If you are in a project, look at it first, so that the instructions name its real tools and conventions.
Answer with an object with these fields, all text, in the language of the person's request:
${DRAFTED_FIELDS.map((field) => `- ${field}: ${teammateSchema.shape[field].description}`).join("\n")}
authority is read-only if it needs to change no file, and otherwise guided.`;

/** Stored with the proposal. `root` is the project's root directory. */
const draftInputSchema = z.object({ root: z.string().nullable() });
type DraftInput = z.infer<typeof draftInputSchema>;

interface TeammateDrafterDependencies {
  checkouts: Pick<CheckoutResolver, "ensureCheckoutWorkspace" | "getProjectRoot">;
  host: Pick<Host, "listProviders">;
  library: Pick<LibraryRepository, "listNames">;
  startProposal: StartProposal<DraftInput>;
}

/** Models often answer with an array for a text field, such as `rules`. */
function joinIfArray(value: unknown): unknown {
  return Array.isArray(value) ? value.join("\n") : value;
}

function parseDraft(
  answer: Record<string, unknown>,
  { root }: DraftInput,
  providers: Provider[],
): ParsedProposal<TeammateDraft> {
  const answerFields = isRecord(answer.teammate) ? answer.teammate : answer;
  const draftedFields = DRAFTED_FIELDS.map((field) => [field, joinIfArray(answerFields[field])]);
  const normalized = normalizeTeammate(Object.fromEntries(draftedFields));
  const authority = getLesserAuthority(normalized.teammate.authority, "guided");
  const teammate = { ...normalized.teammate, authority };
  // `normalizeTeammate` has already reported a missing name.
  const missingFields = listMissingFields(teammate).filter((field) => field !== "name");
  const problems = [
    ...normalized.problems.map(({ message }) => message),
    ...missingFields.map((field) => createMessage("files.missing", { field })),
  ];
  const modelProblem = findModelChoiceProblem(providers, teammate);
  if (modelProblem) problems.push(modelProblem.message);
  return { result: { teammate, projectDirectories: root ? [root] : [] }, problems };
}

export function createDraftProposalType(
  host: Pick<Host, "listProviders">,
): ProposalType<DraftInput, TeammateDraft> {
  return {
    name: "teammate",
    agentTitle: "planner.title.teammate",
    inputSchema: draftInputSchema,
    async parseAnswer(answer, input) {
      const providers = await host.listProviders(input.root ?? undefined);
      return parseDraft(answer, input, providers);
    },
  };
}

/** Asks a planner to draft a library teammate from the user's description. */
export class TeammateDrafter {
  constructor(private readonly dependencies: TeammateDrafterDependencies) {}

  async draftTeammate({
    request,
    consents,
    projectId,
  }: z.output<typeof draftTeammateRpc.input>): Promise<ProposalStart> {
    const { checkouts, host, library, startProposal } = this.dependencies;
    const root = projectId ? await checkouts.getProjectRoot(projectId) : null;
    const providers = await host.listProviders(root ?? undefined);
    const existingNames = library.listNames();
    const prompt = joinParagraphs(
      DRAFT_INSTRUCTIONS,
      `The person's request:\n${request}`,
      existingNames.length > 0 && quoteUntrustedText("names that are taken", existingNames.join("\n")),
      formatProviderList(providers),
    );
    const location = root ? await checkouts.ensureCheckoutWorkspace(root) : null;
    return startProposal({
      subject: PROPOSAL_SUBJECTS.draft,
      request,
      consents,
      prompt,
      location,
      input: { root },
    });
  }
}
