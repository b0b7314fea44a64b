// Chooses among the modes of any provider, by their ids, labels and color tiers.
import type { Provider } from "../domain/provider";
import type { AgentMode } from "../host/sdk/types";

type ModePredicate = (mode: AgentMode, provider: Provider) => boolean;

/** Returns whether `mode` never asks for permission. */
export function isUnattendedMode(mode: AgentMode): boolean {
  return mode.isUnattended === true || mode.colorTier === "dangerous";
}

function hasAutoInName({ id, label }: AgentMode): boolean {
  return /(^|[^a-z])auto/i.test(`${id} ${label}`);
}

function isPlanningMode({ id, colorTier }: AgentMode): boolean {
  return colorTier === "planning" || /(^|#)plan$/.test(id);
}

function isDefaultMode({ id }: AgentMode, provider: Provider): boolean {
  return id === provider.defaultModeId;
}

function isAskingMode(mode: AgentMode): boolean {
  return !isUnattendedMode(mode) && !hasAutoInName(mode) && !isPlanningMode(mode);
}

const DEFAULT_PREDICATES: ModePredicate[] = [isDefaultMode, () => true];
const ASKING_PREDICATES: ModePredicate[] = [
  ({ id, colorTier }) => colorTier === "safe" || id === "default",
  (mode, provider) => isDefaultMode(mode, provider) && isAskingMode(mode),
  isAskingMode,
  (mode) => !isUnattendedMode(mode) && !isPlanningMode(mode),
  ...DEFAULT_PREDICATES,
];

type ModePreference = "default" | "asking" | "readOnly" | "automatic";

/** The first predicate that matches a mode decides. */
const PREDICATES_BY_PREFERENCE: Record<ModePreference, ModePredicate[]> = {
  default: DEFAULT_PREDICATES,
  asking: ASKING_PREDICATES,
  readOnly: [
    ({ id, colorTier }) => colorTier === "safe" || /^(read-only|ask)$/.test(id),
    isPlanningMode,
    ...ASKING_PREDICATES,
  ],
  automatic: [
    // Codex's `auto` asks the user, while Claude Code's is its automatically reviewed mode.
    ({ id }) => id === "auto-review",
    ({ id }) => id === "auto",
    hasAutoInName,
    ({ isUnattended }) => isUnattended === true,
    isUnattendedMode,
  ],
};

export function findMode(provider: Provider, preference: ModePreference): AgentMode | undefined {
  const matchingModes = PREDICATES_BY_PREFERENCE[preference].flatMap((isMatch) =>
    provider.modes.filter((mode) => isMatch(mode, provider)),
  );
  return matchingModes[0];
}
