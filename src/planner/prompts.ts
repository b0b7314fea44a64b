import { joinParagraphs, quoteUntrustedText } from "../base/text";
import type { TeamProposalKind } from "../contracts/planner";
import type { Provider } from "../domain/provider";
import { roleSchema, type Team } from "../domain/team";
import { canConfine } from "../providers/registry";

const MAX_LISTED_MODEL_COUNT = 30;

/** Omits the fields that a model has no basis for filling in. */
const proposedRoleSchema = roleSchema.omit({
  handoff: true,
  skills: true,
  connectors: true,
  memory: true,
  workspace: true,
});
const ROLE_FIELD_LINES = Object.entries(proposedRoleSchema.shape).map(
  ([name, field]) => `- ${name}: ${field.description}`,
);

function describeConfinement(provider: Provider): string {
  if (canConfine(provider, ["src", "a.json"])) return "can be confined";
  return canConfine(provider, ["src"])
    ? "can be confined to folders, not to single files"
    : "cannot be confined";
}

/** Returns what a model needs to know to choose a provider, a model and an effort. */
export function formatProviderList(providers: Provider[]): string {
  const lines = providers
    .filter((provider) => provider.isReady)
    .map((provider) => {
      const models = provider.models.slice(0, MAX_LISTED_MODEL_COUNT).map(({ id, thinkingOptions = [] }) => {
        const efforts = thinkingOptions.map((effort) => effort.id).join(" ");
        return efforts ? `${id} (efforts: ${efforts})` : id;
      });
      return `- ${provider.id}, ${describeConfinement(provider)}: ${models.join(", ")}`;
    });
  return `Use only these providers and their models:\n${lines.join("\n")}`;
}

const ROLE_INSTRUCTIONS = `A role is an object with these fields:
${ROLE_FIELD_LINES.join("\n")}
authority is read-only, guided or edit. A role that only reviews is read-only. Give editing roles folders that do not overlap, so that they can work at the same time. Set confined to true for an editing role whose provider allows it and that can do its work inside its folders, and list under writable the build folders and tool caches that its builds and tests write to. Write descriptions and instructions in the language of the person's request.`;

const INSTRUCTIONS_BY_KIND: Record<TeamProposalKind, string> = {
  team: `Plan a team of agents.
Inspect this repository, then propose the few roles (usually two to six) that its structure and the goal call for. An orchestrator hands them their tasks.
Answer with {"orchestrator": {"workspace": a short title for the team, "provider", "model"}, "checks": [the repository's own test, type and lint commands that end by themselves], "roles": [...]}.`,
  role: `Add one role to a team of agents.
Inspect this repository as far as you need. Use no name and no folder that a role of the team already has.
Answer with the new role alone.`,
  edit: `Edit a team of agents.
Answer with only what changes, in this form: {"goal", "orchestrator": {...}, "delegation": {...}, "checks", "roles": [{"name", ...}], "remove": [names of roles]}. Whatever you leave out stays as it is, and a list that you give replaces the old one. A new name in roles adds a role; to rename one, give its old name as "was".`,
};

export function buildTeamPrompt(
  kind: TeamProposalKind,
  request: string,
  team: Team,
  providers: Provider[],
): string {
  const quotedTeam = kind !== "team" && quoteUntrustedText("the team", JSON.stringify(team));
  return joinParagraphs(
    INSTRUCTIONS_BY_KIND[kind],
    `The person's request:\n${request}`,
    quotedTeam,
    ROLE_INSTRUCTIONS,
    formatProviderList(providers),
  );
}
