// The scripted providers, and the traits of each provider family.
import type { Feature, ProviderEntry, SelectOption, UnknownRecord } from "../../sdk/types.ts";
import type { ProviderFamily } from "../state.ts";

interface ProviderTraits {
  supportsSystemPrompt: boolean;
  supportsMcp: boolean;
  supportsSteering: boolean;
  supportsOutputSchema: boolean;
  feature?: keyof typeof FEATURE_LABELS;
}

const FEATURE_LABELS = { auto_accept: "Auto Accept", plan_mode: "Plan", fast_mode: "Fast" };

export const PROVIDER_TRAITS: Record<ProviderFamily, ProviderTraits> = {
  claude: {
    supportsSystemPrompt: true,
    supportsMcp: true,
    supportsSteering: true,
    supportsOutputSchema: false,
    feature: "fast_mode",
  },
  codex: {
    supportsSystemPrompt: true,
    supportsMcp: true,
    supportsSteering: true,
    supportsOutputSchema: true,
    feature: "plan_mode",
  },
  opencode: {
    supportsSystemPrompt: true,
    supportsMcp: true,
    supportsSteering: true,
    supportsOutputSchema: true,
    feature: "auto_accept",
  },
  acp: {
    supportsSystemPrompt: false,
    supportsMcp: true,
    supportsSteering: false,
    supportsOutputSchema: false,
    feature: "auto_accept",
  },
  pi: { supportsSystemPrompt: true, supportsMcp: false, supportsSteering: true, supportsOutputSchema: false },
  antigravity: {
    supportsSystemPrompt: true,
    supportsMcp: false,
    supportsSteering: false,
    supportsOutputSchema: false,
  },
};

export function listFeatures(family: ProviderFamily, values: UnknownRecord = {}): Feature[] {
  const id = PROVIDER_TRAITS[family].feature;
  return id ? [{ type: "toggle", id, label: FEATURE_LABELS[id], value: values[id] === true }] : [];
}

interface ProviderDefinition {
  family: ProviderFamily;
  label: string;
  /** The first is the default. */
  models: [id: string, label: string, efforts?: string[]][];
  modes: [id: string, label: string, colorTier?: string][];
  defaultModeId: string | null;
}

const EFFORTS = ["low", "medium", "high"];

const PROVIDER_DEFINITIONS: Record<string, ProviderDefinition> = {
  claude: {
    family: "claude",
    label: "Claude",
    models: [
      ["claude-opus-5-5", "Opus 5.5", ["off", ...EFFORTS, "xhigh", "max"]],
      ["claude-sonnet-5-5", "Sonnet 5.5", ["off", ...EFFORTS, "xhigh", "max"]],
      ["claude-haiku-5-5", "Haiku 5.5", ["off", ...EFFORTS]],
    ],
    modes: [
      ["plan", "Plan Mode", "planning"],
      ["default", "Always Ask", "safe"],
      ["acceptEdits", "Accept File Edits", "moderate"],
      ["auto", "Auto mode", "moderate"],
      ["bypassPermissions", "Bypass", "dangerous"],
    ],
    defaultModeId: "auto",
  },
  codex: {
    family: "codex",
    label: "Codex",
    models: [
      ["gpt-6.1-sol", "GPT-6.1 Sol", [...EFFORTS, "xhigh"]],
      ["gpt-6.1-terra", "GPT-6.1 Terra", [...EFFORTS, "xhigh"]],
    ],
    modes: [
      ["auto", "Default Permissions", "moderate"],
      ["auto-review", "Auto-review", "moderate"],
      ["full-access", "Full Access", "dangerous"],
    ],
    defaultModeId: "auto-review",
  },
  opencode: {
    family: "opencode",
    label: "OpenCode",
    models: [
      ["opencode-go/deepseek-v4.1-flash", "DeepSeek V4.1 Flash", EFFORTS],
      ["anthropic/claude-sonnet-5-5", "Sonnet 5.5", EFFORTS],
    ],
    modes: [
      ["build", "Build", "moderate"],
      ["plan", "Plan", "planning"],
    ],
    // Not one of its modes, which matches what OpenCode has been observed to report.
    defaultModeId: "default",
  },
  cursor: {
    family: "acp",
    label: "Cursor",
    models: [["auto", "Auto"]],
    modes: [
      ["agent", "Agent"],
      ["plan", "Plan"],
      ["ask", "Ask"],
    ],
    defaultModeId: "agent",
  },
  pi: {
    family: "pi",
    label: "Pi",
    models: [["anthropic/claude-sonnet-5-5", "Sonnet 5.5", ["off", ...EFFORTS]]],
    modes: [],
    defaultModeId: null,
  },
  antigravity: {
    family: "antigravity",
    label: "Antigravity",
    models: [["gemini-4-argon-high", "Gemini 4 Argon (High)"]],
    modes: [["full-access", "Full access", "dangerous"]],
    defaultModeId: "full-access",
  },
};

const toThinkingOption = (id: string): SelectOption => ({
  id,
  label: id.replace(/^./, (firstLetter) => firstLetter.toUpperCase()),
});

export const SCRIPTED_PROVIDERS = Object.entries(PROVIDER_DEFINITIONS).map(
  ([provider, { family, ...definition }]) => {
    const entry: ProviderEntry = {
      provider,
      status: "ready",
      enabled: true,
      defaultModeId: definition.defaultModeId,
      source: family === "acp" ? "custom" : "builtin",
      label: `${definition.label} (scripted)`,
      description: "Scripted: no model takes part.",
      modes: definition.modes.map(([id, label, colorTier]) => ({ id, label, colorTier })),
      models: definition.models.map(([id, label, efforts], index) => ({
        provider,
        id,
        label,
        isDefault: index === 0,
        ...(efforts && { thinkingOptions: efforts.map(toThinkingOption), defaultThinkingOptionId: "medium" }),
      })),
    };
    return { family, entry };
  },
);
