import type { SessionView } from "../../contracts/leads";
import type { PaseoAgent } from "../../host/sdk/types";

export function getModeLabel({ availableModes, currentModeId }: PaseoAgent): string {
  return availableModes.find(({ id }) => id === currentModeId)?.label ?? currentModeId ?? "";
}

/** Returns whether a restricted agent has a process in a mode other than the one that enforces its permissions. */
export function hasLeftRequiredMode(
  { status, currentModeId }: PaseoAgent,
  session: SessionView | undefined,
): boolean {
  if (status === "closed" || status === "initializing" || !currentModeId) return false;
  return !!session?.requiredModeId && currentModeId !== session.requiredModeId;
}
