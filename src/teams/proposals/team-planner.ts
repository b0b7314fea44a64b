import { z } from "zod";
import { toWorkspaceRef } from "../../agents/workspaces";
import { throwError } from "../../base/errors";
import {
  teamProposalKindSchema,
  type PlanTeamInput,
  type ProposalStart,
  type TeamProposalKind,
} from "../../contracts/planner";
import type { Provider } from "../../domain/provider";
import type { Team } from "../../domain/team";
import { listDifferences, type Difference } from "../../domain/team-differences";
import { addRoleOrigins, draftSchema, removeRoleOrigins, type DraftTeam } from "../../domain/team-draft";
import type { Host } from "../../host/adapter";
import { createMessage, type LocalizedMessage } from "../../i18n/message";
import { renderMessage } from "../../i18n/render";
import { buildTeamPrompt } from "../../planner/prompts";
import type { ParsedProposal, StartProposal } from "../../planner/proposal-type";
import type { PlannerService } from "../../planner/service";
import { canConfine, findPreferredProvider } from "../../providers/registry";
import type { DraftRepository } from "../../storage/repositories/drafts";
import { normalizeTeam } from "../../team-file/validate";
import { listModelChoiceProblems } from "../model-choices";
import { createEmptyDraft, type TargetResolver } from "../targets";
import { mergeAnswer, type MergedTeam } from "./merge";

const proposalInputSchema = z.object({
  kind: teamProposalKindSchema,
  subject: z.string(),
  projectId: z.string(),
  directory: z.string(),
  request: z.string(),
  /** False if the planner may name the home workspace. */
  hasHome: z.boolean(),
  /** The draft that the answer is merged into, unless the user has saved a modified one. */
  base: draftSchema,
});
type ProposalInput = z.infer<typeof proposalInputSchema>;

interface TeamPlannerDependencies {
  drafts: Pick<DraftRepository, "find" | "saveDraft">;
  host: Pick<Host, "listProviders">;
  planner: Pick<PlannerService, "registerProposalType">;
  targetResolver: Pick<TargetResolver, "resolveTarget">;
}

function listConfinementProblems({ roles }: Team, providers: Provider[]): LocalizedMessage[] {
  return roles.flatMap(({ name, provider, confined, authority, folders }) => {
    const baseProviderId = providers.find(({ id }) => id === provider)?.baseProviderId ?? provider;
    const isUnenforceable = confined && authority !== "read-only" && !canConfine({ baseProviderId }, folders);
    return isUnenforceable ? [createMessage("planner.cannotConfine", { name, provider })] : [];
  });
}

/**
 * Returns the problems that a model can correct: errors, paths in use by another role, and unenforceable confinement.
 */
function validateProposedTeam(
  input: unknown,
  kind: TeamProposalKind,
  providers: Provider[],
): { team: Team; problems: LocalizedMessage[] } {
  const { team, problems } = normalizeTeam(input);
  const fieldProblems = [
    ...problems.filter(
      ({ severity, code }) => severity === "error" || (kind === "role" && code === "pathOverlap"),
    ),
    ...listModelChoiceProblems(team, providers),
  ];
  return {
    team,
    problems: [...fieldProblems.map(({ message }) => message), ...listConfinementProblems(team, providers)],
  };
}

/** Returns `team` with the field `originField` of each role of `mergedTeam` as that role's origin. */
function copyOrigins(team: Team, mergedTeam: MergedTeam, originField: "origin" | "was"): DraftTeam {
  return addRoleOrigins(team, (_role, index) => {
    const origin = mergedTeam.roles[index]?.[originField];
    return typeof origin === "string" ? origin : null;
  });
}

/** Asks a model to plan a team, to add a role or to edit a team, and puts the answer in the team's draft. */
export class TeamPlanner {
  private readonly startersByKind: Record<TeamProposalKind, StartProposal<ProposalInput>>;

  /** Registers its proposal types with the planner. */
  constructor(private readonly dependencies: TeamPlannerDependencies) {
    this.startersByKind = {
      team: this.registerProposalType("team"),
      role: this.registerProposalType("role"),
      edit: this.registerProposalType("edit"),
    };
  }

  async startProposal({ target, kind, request, consents }: PlanTeamInput): Promise<ProposalStart> {
    const { host, targetResolver } = this.dependencies;
    const resolvedTarget = await targetResolver.resolveTarget(target);
    const { projectIndex, subject, directory, workspace, draft } = resolvedTarget;
    const { projectId, root } = projectIndex;
    const providers = await host.listProviders(directory);
    if (!draft && kind !== "team") throwError("draftNotFound");
    const base = draft ?? createEmptyDraft(resolvedTarget, findPreferredProvider(providers)?.id);
    const hasHome = Boolean(workspace ?? draft);
    return this.startersByKind[kind]({
      subject,
      request,
      consents,
      prompt: buildTeamPrompt(kind, request, removeRoleOrigins(base.team), providers),
      input: { kind, subject, projectId, directory, request, base, hasHome },
      location: workspace ? toWorkspaceRef(workspace) : { projectId, directory: root },
    });
  }

  private registerProposalType(kind: TeamProposalKind): StartProposal<ProposalInput> {
    return this.dependencies.planner.registerProposalType({
      name: kind,
      agentTitle: kind === "team" ? "planner.title.team" : "planner.title.edit",
      inputSchema: proposalInputSchema,
      parseAnswer: (answer, input) => this.parseAnswer(answer, input),
    });
  }

  private async parseAnswer(
    answer: Record<string, unknown>,
    input: ProposalInput,
  ): Promise<ParsedProposal<Difference[]>> {
    const { drafts, host } = this.dependencies;
    const { kind, subject, projectId, directory, base } = input;
    const providers = await host.listProviders(directory);
    const storedDraft = drafts.find(subject);
    const draft = storedDraft && !storedDraft.isUnmodified ? storedDraft.draft : base;
    const mergedTeam = mergeAnswer(draft.team, answer, input);
    if (!mergedTeam) return { result: undefined, problems: [createMessage("planner.wrongShape")] };
    const roles = mergedTeam.roles.map(({ origin, was, ...role }) => role);
    const { team, problems } = validateProposedTeam({ ...mergedTeam, roles }, kind, providers);
    const onAccept = (): void => {
      drafts.saveDraft({
        id: subject,
        projectId,
        draft: { ...draft, team: copyOrigins(team, mergedTeam, "origin") },
      });
    };
    if (kind === "team") return { result: [], problems, onAccept };

    // The model is not asked to correct what was already wrong with the user's draft.
    const previous = validateProposedTeam(removeRoleOrigins(draft.team), kind, providers);
    const previousProblemTexts = new Set(previous.problems.map((problem) => renderMessage(problem)));
    return {
      result: listDifferences(previous.team, copyOrigins(team, mergedTeam, "was")),
      problems: problems.filter((problem) => !previousProblemTexts.has(renderMessage(problem))),
      onAccept,
    };
  }
}
