import { z } from "zod";
import type { Consent, Enforcement } from "../domain/permissions";
import type { FieldProblem, FileProblem, Team } from "../domain/team";
import type { Difference } from "../domain/team-differences";
import { draftSchema, type Draft } from "../domain/team-draft";
import type { Authority } from "../domain/teammate";
import type { LocalizedMessage } from "../i18n/message";
import type { ChangeTopic } from "./change-topic";
import { defineContract } from "./define-contract";

/** A team is identified by its project and its file. */
const teamRefSchema = z.object({ projectId: z.string(), file: z.string() });
export type TeamRef = z.infer<typeof teamRefSchema>;

/** What an editor shows: a workspace's team or new team, a team with no workspace yet, or a project's new team. */
export const targetSchema = z.union([
  z.object({ workspaceId: z.string() }),
  teamRefSchema,
  z.object({ projectId: z.string() }),
]);
export type Target = z.infer<typeof targetSchema>;
const targetInputSchema = z.object({ target: targetSchema });

/**
 * `id` is null when no such workspace exists. `title` is its current title, which differs from the file's after a
 * rename.
 */
export interface TeamWorkspace {
  title: string;
  id: string | null;
}

/**
 * `new`: not running on this host yet. `changed`: the file differs from the applied copy. `broken` and `unfiled`: the
 * applied copy runs, but its file is invalid or gone. `disconnected`: applied, and its home is gone (offer Reconnect,
 * as for any team whose `home.id` is null). `shadowed`: another team has its home.
 */
export type TeamState = "new" | "applied" | "changed" | "broken" | "unfiled" | "disconnected" | "shadowed";

export interface TeamRow extends TeamRef {
  /** The applied copy's id, which `LeadView.teamId` names. */
  teamId: string | null;
  state: TeamState;
  goal: string;
  roles: string[];
  home: TeamWorkspace;
  shared: TeamWorkspace[];
}

/**
 * A file that defines no team. A `foreign` file belongs to another tool, and is shown as a notice and not as an
 * error.
 */
export interface UnreadFile {
  file: string;
  kind: "invalid" | "foreign";
  problems: FileProblem[];
}

export interface ProjectRow {
  projectId: string;
  name: string;
  teams: TeamRow[];
  unread: UnreadFile[];
  /** Visible workspaces that no team uses: where a team can be created, copied, shared or reconnected. */
  free: { id: string; title: string }[];
  /** New teams that are being planned or edited. `title` is the workspace's, or empty for the project's. */
  unfinished: { target: Target; title: string }[];
}

/** No topic covers Paseo's workspaces, so the app also refetches when a view is opened. */
const TEAM_TOPICS: ChangeTopic[] = ["teams", "drafts", "proposals", "leads"];

export const listTeamsRpc = defineContract("teams.list", z.object({})).returns<ProjectRow[]>({
  topics: TEAM_TOPICS,
});

export interface TeamView {
  projectId: string;
  /** The checkout that the team works in, for `listProviders`. */
  directory: string;
  /** Identifies its proposal in `readProposalRpc` and `cancelProposalRpc`. */
  subject: string;
  /** Null when nothing is saved for this target yet. */
  row: TeamRow | null;
  /** How the workspace belongs to the team. */
  relation: "home" | "shared" | "role" | null;
  applied: Team | null;
  /** The changes from the applied copy to the file. */
  unapplied: Difference[];
  /** Warnings about the team's own file, such as a misspelt key. */
  warnings: UnreadFile["problems"];
  unread: UnreadFile[];
  /**
   * The orchestrator of this workspace. It is `closed` if /clear or its tab archived it; the lead action `reset`
   * replaces it.
   */
  lead: { id: string; agentId: string | null; workspaceId: string; closed: boolean } | null;
  /**
   * What to show in the editor: the stored draft, else the file, else the applied copy. Null if there is no team yet.
   */
  draft: Draft | null;
  /** Whether `draft` is a stored one, which `discardDraftRpc` would remove. */
  edited: boolean;
  /** The `editor` of the last `saveDraftRpc`, or empty. An editor with another id must load `draft`. */
  savedBy: string;
  /** If the file has changed since the draft was read from it, the changes from the current file to the draft. */
  conflict: Difference[] | null;
}

export const openTeamRpc = defineContract("teams.open", targetInputSchema).returns<TeamView>({
  topics: TEAM_TOPICS,
});

/** Call it, debounced, after every edit. `editor` is any id that stays the same while one editor is mounted. */
export const saveDraftRpc = defineContract(
  "drafts.save",
  targetInputSchema.extend({ draft: draftSchema, editor: z.string() }),
).returns();
/** "Start with an empty team". Does nothing if the target has a team or a draft. */
export const startDraftRpc = defineContract("drafts.start", targetInputSchema).returns();
/** Removes the draft and its proposal, and archives the proposal's planner. */
export const discardDraftRpc = defineContract("drafts.discard", targetInputSchema).returns();
/** Resolves a `conflict` in favour of the draft: the next Apply overwrites the current file. */
export const keepDraftRpc = defineContract("drafts.keep", targetInputSchema).returns();

/** A `notice`, such as an overlap of `folders`, needs no correction. */
export type DraftProblem = FieldProblem;

/** How the orchestrator, or a role's agent with the most permissions, will start. */
export interface AgentPlan {
  /** Empty for the orchestrator. */
  name: string;
  provider: string;
  model: string;
  /** The mode's label; empty when it starts with none. */
  mode: string;
  /** With the orchestrator's ceiling applied, as are `folders`. */
  authority: Authority;
  /** Empty means the whole project. */
  folders: string[];
  confined: boolean;
  writable: string[];
  connectors: string[];
  /** Its notes name a missing sandbox and how to get it. */
  hold: Enforcement;
}

export interface ApplyPlan {
  /** The hash of the reviewed plan. `applyTeamRpc` fails if its own plan has another. */
  seen: string;
  file: { path: string; action: "create" | "update" | "keep" };
  /** The changes from the applied copy. Empty at the first Apply. */
  changes: Difference[];
  workspaces: { title: string; action: "reuse" | "create"; background: boolean }[];
  orchestrator: AgentPlan;
  roles: AgentPlan[];
  /** The `writable` directories that do not exist yet. */
  newFolders: string[];
  /** Every command that the plugin will run by itself. */
  checks: string[];
  /** The user must grant each of these. */
  consents: Consent[];
  /**
   * The agents of `paseo-agent-team`. An agent with a `role` becomes that role's writer; the others are left as they
   * are.
   */
  inherited: { agentId: string; title: string; role: string | null }[];
}

/** Changes nothing. `plan` is null while a problem is an error. */
export const reviewTeamRpc = defineContract(
  "teams.review",
  targetInputSchema.extend({ draft: draftSchema }),
).returns<{
  problems: DraftProblem[];
  plan: ApplyPlan | null;
}>();

export interface ApplyResult {
  /** The home workspace and its orchestrator. */
  workspaceId: string;
  agentId: string | null;
  warnings: LocalizedMessage[];
}

/** Safe to repeat with the same input. `consents` are the ids that the user granted. */
export const applyTeamRpc = defineContract(
  "teams.apply",
  targetInputSchema.extend({
    draft: draftSchema,
    seen: z.string(),
    consents: z.array(z.string()).default([]),
  }),
).returns<ApplyResult>();
export type ApplyInput = z.output<typeof applyTeamRpc.input>;

/** Creates a draft at `to`, which is a free workspace or a project. Nothing runs until that draft is applied. */
export const copyTeamRpc = defineContract("teams.copy", teamRefSchema.extend({ to: targetSchema })).returns();
/** Share, unshare and reconnect change only the workspaces, in the file and in the applied copy. */
export const shareTeamRpc = defineContract(
  "teams.share",
  teamRefSchema.extend({ workspaceId: z.string() }),
).returns();
/** Archives the team's agents in the workspace `title`, which is from `TeamRow.shared`. */
export const unshareTeamRpc = defineContract(
  "teams.unshare",
  teamRefSchema.extend({ title: z.string() }),
).returns();
export const reconnectTeamRpc = defineContract(
  "teams.reconnect",
  teamRefSchema.extend({ workspaceId: z.string() }),
).returns();

export interface DeletionPreview {
  agents: { id: string; title: string }[];
  /** Titles of background workspaces that only this team used. */
  workspaces: string[];
  files: string[];
}

/** Returns what `deleteTeamRpc` would archive and delete. */
export const reviewDeletionRpc = defineContract(
  "teams.review-deletion",
  teamRefSchema,
).returns<DeletionPreview>();
export const deleteTeamRpc = defineContract("teams.delete", teamRefSchema).returns();
