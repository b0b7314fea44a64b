import { z } from "zod";
import { isSameName } from "../../base/names";
import { Collection, type Store } from "../collection";

const linksSchema = z.object({
  /** The applied team's id. */
  id: z.string(),
  links: z.array(z.object({ title: z.string(), id: z.string() })),
});
export type TeamWorkspaceLinks = z.infer<typeof linksSchema>;

/** The workspace id of each title in a team file, so that a renamed workspace stays connected to its team. */
export class TeamWorkspaceLinkRepository extends Collection<TeamWorkspaceLinks, "workspace"> {
  constructor(store: Store) {
    super(store, {
      directory: "links",
      schema: linksSchema,
      isCached: true,
      indexes: { workspace: ({ links }) => links.map(({ id }) => id) },
    });
  }

  findWorkspaceId(teamId: string | undefined, title: string): string | undefined {
    return this.find(teamId)?.links.find((link) => isSameName(link.title, title))?.id;
  }

  /** Replaces the team's link with the same title. */
  saveLink(teamId: string, title: string, workspaceId: string): void {
    const otherLinks = this.find(teamId)?.links.filter((link) => !isSameName(link.title, title)) ?? [];
    this.save({ id: teamId, links: [...otherLinks, { title, id: workspaceId }] });
  }

  listByWorkspace(workspaceId: string | undefined): TeamWorkspaceLinks[] {
    return this.listByIndex("workspace", workspaceId);
  }
}
