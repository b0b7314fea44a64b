// Describes how far an agent's limits are enforced, and what needs the user's consent.
import type { Consent, Enforcement } from "../domain/permissions";
import type { Provider } from "../domain/provider";
import type { AgentMode } from "../host/sdk/types";
import { createMessage, type LocalizedMessage } from "../i18n/message";
import type { Sandbox } from "./launch-types";
import { isUnattendedMode } from "./modes";

type SettingsLeakKind = "skippedSettings" | "widenedSandbox";
type ConsentKind = SettingsLeakKind | "mode" | "autoAccept" | "readOnly" | "sharedServer";

/** A way past a limit that no launch setting closes. It lowers the level, and needs the user's consent. */
export interface SettingsLeak {
  note: LocalizedMessage;
  consent: Consent;
}

/** Each of `limitations` lowers the level to `partly`. `remarks` are shown too, but do not. */
export function createEnforcement(limitations: LocalizedMessage[], remarks: LocalizedMessage[]): Enforcement {
  return { level: limitations.length > 0 ? "partly" : "enforced", notes: [...limitations, ...remarks] };
}

export function listSandboxLimitations({ state }: Sandbox): LocalizedMessage[] {
  return state === "works" ? [] : [createMessage(`authority.sandbox.${state}`)];
}

/** The consent's id is stored. */
export function createConsent(kind: ConsentKind, provider: Provider, modeId = ""): Consent {
  const modeLabel = provider.modes.find(({ id }) => id === modeId)?.label ?? modeId;
  const question = createMessage(`authority.consent.${kind}`, { provider: provider.label, mode: modeLabel });
  return { id: [kind, provider.id, modeId].filter(Boolean).join(":"), question };
}

/** Returns the consent that `mode` needs if it never asks for permission. */
export function listModeConsents(provider: Provider, mode: AgentMode | undefined): Consent[] {
  return mode && isUnattendedMode(mode) ? [createConsent("mode", provider, mode.id)] : [];
}

/** Returns the leak that the settings files at `paths` cause, or none if `paths` is empty. */
export function listSettingsLeaks(
  kind: SettingsLeakKind,
  provider: Provider,
  paths: string[],
): SettingsLeak[] {
  if (paths.length === 0) return [];
  const note = createMessage(`authority.note.${kind}`, { files: paths.join(", ") });
  return [{ note, consent: createConsent(kind, provider) }];
}
