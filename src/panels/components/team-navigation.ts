import type { Target, TeamRow } from "../../contracts/teams";
import { client } from "../runtime/client";
import type { Surface } from "../ui/surface";

const TEAMS_SCREEN_ID = "teams";

export function getTeamTarget({ projectId, file, home, state }: TeamRow): Target {
  return home.id && state !== "shadowed" ? { workspaceId: home.id } : { projectId, file };
}

export function openTeamList(): void {
  client.openScreen({ screenId: TEAMS_SCREEN_ID });
}

/** Opens the editor in the workspace's panel if possible, and otherwise on the Agent teams screen. */
export function openTeamEditor(target: Target, navigation: Surface["navigation"]): void {
  try {
    if ("workspaceId" in target && navigation) {
      client.openPanel("team", target);
      navigation.openWorkspace(target);
      return;
    }
  } catch {
    // `openPanel` throws for a workspace that the app has not loaded yet, such as one that Apply has just created.
  }
  client.openScreen({ screenId: TEAMS_SCREEN_ID, params: target });
}
