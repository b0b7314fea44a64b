import type { AgentMode, AgentModel } from "../host/sdk/types";
import { createMessage, type LocalizedMessage } from "../i18n/message";

/** A provider as this plugin sees it. It contains none of the host's configuration, so it can be sent to the app. */
export interface Provider {
  id: string;
  /** The built-in provider that an alias extends; otherwise `id`. */
  baseProviderId: string;
  label: string;
  isReady: boolean;
  /** Paseo's status or error text, which says why the provider is not ready. */
  status: string;
  /** Selectable models only. */
  models: AgentModel[];
  modes: AgentMode[];
  defaultModeId: string | null;
  /**
   * The host has `listControls`. Such a host stores an agent's `env`, and may run OpenCode 2 on a shared server
   * that `env` does not reach. No call tells whether it does.
   */
  isOnRecentHost: boolean;
}

/**
 * The write paths to which a provider can confine an agent that must still build and test: none, any, a list with at
 * least one directory, or a list of directories only.
 */
export type ConfinementSupport = "none" | "anyPaths" | "someDirectory" | "onlyDirectories";

/** A provider as the app receives it, with the facts from its adapter that the app needs. */
export interface ProviderView extends Provider {
  confinementSupport: ConfinementSupport;
}

export interface ModelChoice {
  provider: string;
  /** Empty means the provider's default. */
  model: string;
  /** Empty means the model's default. */
  effort: string;
}

/** An empty `modelId` selects the provider's default. */
export function findModel(provider: Provider | undefined, modelId: string): AgentModel | undefined {
  const models = provider?.models ?? [];
  if (modelId) return models.find(({ id }) => id === modelId);
  return models.find(({ isDefault }) => isDefault) ?? models[0];
}

interface ModelChoiceProblem {
  /**
   * `providerLoading` is temporary: Paseo discovers a provider again in each directory and after each restart, which
   * can take minutes.
   */
  code: "invalidModelChoice" | "providerLoading";
  field: keyof ModelChoice;
  message: LocalizedMessage;
}

function formatIds(items: { id: string }[]): string {
  return items.map(({ id }) => id).join(", ") || "-";
}

/** Paseo accepts an unknown model or effort and silently runs another, so every choice is checked here first. */
export function findModelChoiceProblem(
  providers: Provider[],
  choice: ModelChoice,
): ModelChoiceProblem | null {
  const provider = providers.find(({ id }) => id === choice.provider);
  if (!provider?.isReady) {
    const values = {
      provider: choice.provider,
      ready: formatIds(providers.filter(({ isReady }) => isReady)),
    };
    const message = provider
      ? createMessage("host.providerNotReady", { ...values, status: provider.status })
      : createMessage("host.providerUnknown", values);
    return {
      code: provider?.status === "loading" ? "providerLoading" : "invalidModelChoice",
      field: "provider",
      message,
    };
  }
  const model = findModel(provider, choice.model);
  if (!model) {
    const values = { provider: provider.id, model: choice.model, models: formatIds(provider.models) };
    return {
      code: "invalidModelChoice",
      field: "model",
      message: createMessage("host.modelUnknown", values),
    };
  }
  const efforts = model.thinkingOptions ?? [];
  if (!choice.effort || efforts.some((effort) => effort.id === choice.effort)) return null;
  const values = { model: model.id, effort: choice.effort, efforts: formatIds(efforts) };
  return {
    code: "invalidModelChoice",
    field: "effort",
    message: createMessage("host.effortUnknown", values),
  };
}

/** Guesses from the name alone. True for `a.json`, `.gitignore`, `Makefile` and `LICENSE`, but not `.github`. */
export function looksLikeFilePath(path: string): boolean {
  return /(^|[\\/])([^\\/]+\.\w+|\.env|\.\w+(ignore|rc|config|attributes)|[A-Z]\w*file|[A-Z]{6,})$/.test(
    path,
  );
}

export function canConfineToPaths(support: ConfinementSupport, writePaths: string[]): boolean {
  if (writePaths.length === 0) return false;
  switch (support) {
    case "none":
      return false;
    case "anyPaths":
      return true;
    case "someDirectory":
      return !writePaths.every(looksLikeFilePath);
    case "onlyDirectories":
      return !writePaths.some(looksLikeFilePath);
  }
}
