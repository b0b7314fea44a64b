import { defineTranslations, useTranslation, type PluginMessage } from "@getpaseo/plugin/client";
import type { LocalizedMessage, MessageKey, MessageValues } from "../../i18n/message";
import { resources } from "../../i18n/resources";
import { client } from "./client";

const translations = defineTranslations({ resources });

/** `withSurface` renders its whole tree again when the locale changes, so components call `t` without a hook. */
export function useLocale(): string {
  return useTranslation(translations).locale;
}

/** Translates `key` into the current locale. Do not cache the result, because the locale can change. */
export function t(key: MessageKey, values?: MessageValues): string {
  try {
    return client.i18n.t(translations, key, values);
  } catch {
    // The host throws on an unknown key, and a stored message may be older than this build.
    return [key, ...Object.values(values ?? {})].join(" ");
  }
}

export function translateMessage({ key, values }: LocalizedMessage): string {
  if (key !== "library.incomplete") return t(key, values);
  // The server lists the missing fields by their names in the schema.
  const fields = String(values?.fields).replace(/\w+/g, (name) => t(`ui.field.${name}` as MessageKey));
  return t(key, { fields });
}

/** Returns an error whose `message` is the translation of `reason`. */
export function createLocalizedError(reason: LocalizedMessage): Error {
  return Object.assign(new Error(translateMessage(reason)), { reason });
}

/** Returns the text to show to the user for any thrown value. */
export function formatError(error: unknown): string {
  const { reason, message } = Object(error) as { reason?: LocalizedMessage; message?: string };
  return reason ? translateMessage(reason) : t("host.unexpected", { cause: message ?? String(error) });
}

/**
 * Returns a label for a contribution that is registered with Paseo, which translates it again when the locale
 * changes.
 */
export function createHostLabel(key: MessageKey, values?: MessageValues): PluginMessage {
  return translations.message(key, values);
}
