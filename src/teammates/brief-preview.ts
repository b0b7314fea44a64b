import type { z } from "zod";
import { buildBrief } from "../agents/brief";
import type { AgentLauncher, LaunchPreview } from "../agents/launcher";
import { toLibraryMember } from "../agents/members";
import { throwError, toLocalizedMessage } from "../base/errors";
import { expandHomeDirectory } from "../base/real-paths";
import type { BriefPreview, previewBriefRpc, TeammateRow } from "../contracts/library";
import { toRoleMember, type Member } from "../domain/member";
import { createMessage, type LocalizedMessage } from "../i18n/message";
import type { Knowledge, KnowledgeLoader, ProjectCheckout } from "../knowledge/knowledge";
import type { AppliedTeamRepository } from "../storage/repositories/applied-teams";
import type { ConnectorRepository } from "../storage/repositories/connectors";
import type { ConsentRepository } from "../storage/repositories/consents";
import { normalizeTeammate } from "../team-file/validate";
import { requireRunnable, type TeammateCatalog } from "./catalog";
import type { CheckoutResolver } from "./checkouts";

type PreviewRequest = z.output<typeof previewBriefRpc.input>;

interface BriefPreviewerDependencies {
  appliedTeams: Pick<AppliedTeamRepository, "findRole">;
  checkouts: Pick<CheckoutResolver, "findHomeCheckout">;
  connectors: Pick<ConnectorRepository, "listGrants">;
  consents: Pick<ConsentRepository, "listMissing">;
  dataDirectory: string;
  knowledgeLoader: Pick<KnowledgeLoader, "loadKnowledge">;
  launcher: Pick<AgentLauncher, "previewMemberLaunch">;
  teammateCatalog: Pick<TeammateCatalog, "getRow">;
}

/** The fields of a library teammate that has never been saved. */
const NEW_TEAMMATE_FIELDS = { kind: "library", id: "", revision: 0, factCount: 0 } as const;

/** Returns the result of `operation`. If that throws, appends the error to `problems` and returns null. */
async function collectError<Value>(
  problems: LocalizedMessage[],
  operation: () => Value | Promise<Value>,
): Promise<Value | null> {
  try {
    return await operation();
  } catch (error) {
    problems.push(toLocalizedMessage(error));
    return null;
  }
}

function listSkillProblems(skillNames: string[], { skills }: Knowledge): LocalizedMessage[] {
  return skillNames
    .filter((name) => !skills.some((skill) => skill.name === name))
    .map((name) => createMessage("library.skillMissing", { name }));
}

export class BriefPreviewer {
  constructor(private readonly dependencies: BriefPreviewerDependencies) {}

  /** Returns what a new, empty conversation in the teammate's home would start with. It creates nothing. */
  async previewBrief(request: PreviewRequest): Promise<BriefPreview> {
    const { checkouts, consents, knowledgeLoader } = this.dependencies;
    const row = this.getEditedRow(request);
    const problems: LocalizedMessage[] = [];
    await collectError(problems, () => requireRunnable(row));
    const checkout = await collectError(problems, () => checkouts.findHomeCheckout(row));
    const member = this.toMember(row, checkout);
    const { teammate } = member;
    const knowledge = await knowledgeLoader.loadKnowledge({
      memberId: row.id,
      teammate,
      checkout,
      query: teammate.name,
    });
    problems.push(...listSkillProblems(teammate.skills, knowledge));
    const launchPreview = teammate.provider
      ? await collectError(problems, () => this.previewLaunch(member, checkout))
      : null;
    return {
      brief: buildBrief(member, { canWrite: teammate.authority === "edit", knowledge }),
      omittedFactCount: knowledge.omittedFactCount,
      enforcement: launchPreview?.plan.launch.enforcement ?? null,
      consents: consents.listMissing(launchPreview?.consents ?? []),
      problems,
    };
  }

  private getEditedRow({ memberId = "", unsavedEdits }: PreviewRequest): TeammateRow {
    const { teammateCatalog } = this.dependencies;
    if (!unsavedEdits) return teammateCatalog.getRow(memberId);
    const savedRow = memberId ? teammateCatalog.getRow(memberId) : NEW_TEAMMATE_FIELDS;
    const { teammate } = normalizeTeammate(unsavedEdits.teammate);
    if (savedRow.kind === "role") return { ...savedRow, teammate };
    const projectDirectories = unsavedEdits.projectDirectories.map(expandHomeDirectory);
    return { ...savedRow, enabled: true, projectDirectories, teammate };
  }

  private toMember(row: TeammateRow, checkout: ProjectCheckout | null): Member {
    if (row.kind === "library") return toLibraryMember(row, checkout?.directory, checkout?.root);
    const { applied, role } =
      this.dependencies.appliedTeams.findRole(row.id) ?? throwError("teammateNotFound");
    return { ...toRoleMember(applied.team, role, row.id), teammate: row.teammate };
  }

  private previewLaunch(member: Member, checkout: ProjectCheckout | null): Promise<LaunchPreview> {
    const { connectors, dataDirectory, launcher } = this.dependencies;
    const mcp = connectors.listGrants(member.teammate.connectors);
    return launcher.previewMemberLaunch(member, checkout?.directory ?? dataDirectory, { mcp });
  }
}
