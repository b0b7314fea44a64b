import { createInstance } from "i18next";
import { useMemo } from "react";
import { languageStore } from "../appearance.ts";
import { useStore } from "../store.ts";

type Values = Record<string, unknown>;
type Translate = (locale: string, key: string, values?: Values) => string;
/** A plain string, or a token made by `message`. */
export type PluginText = string | object;

const PLURAL_SUFFIX_PATTERN = /_(zero|one|two|few|many|other)$/;
const RESERVED_KEYS = ["", "__proto__", "constructor", "prototype"];
const translators = new WeakMap<object, Translate>();
const messages = new WeakMap<object, (locale: string) => string>();

function flattenResource(resource: unknown, path: string[]): [string, string][] {
  if (typeof resource === "string" && path.length > 0) return [[path.join("."), resource]];
  if (typeof resource !== "object" || resource === null || Array.isArray(resource)) {
    throw new Error(`Translation "${path.join(".")}" must be a string or an object`);
  }
  return Object.entries(resource).flatMap(([key, value]) => {
    if (RESERVED_KEYS.includes(key) || key.includes(".")) throw new Error(`Invalid translation key "${key}"`);
    return flattenResource(value, [...path, key]);
  });
}

function formatPlaceholderNames(text: string): string {
  const names = [...text.matchAll(/{{-?\s*([^,}\s]+)[^}]*}}/g)].map((match) => match[1]);
  return [...new Set(names)].sort().join();
}

function validateLanguage(tag: string, resource: unknown, englishTexts: Map<string, string>): void {
  if (Intl.getCanonicalLocales(tag)[0] !== tag) throw new Error(`Language tag "${tag}" is not canonical`);
  for (const [key, text] of flattenResource(resource, [])) {
    const englishText =
      englishTexts.get(key) ?? englishTexts.get(key.replace(PLURAL_SUFFIX_PATTERN, "_other"));
    if (englishText === undefined) throw new Error(`Translation "${key}" in ${tag} is missing in English`);
    if (formatPlaceholderNames(text) !== formatPlaceholderNames(englishText)) {
      throw new Error(`Translation "${key}" in ${tag} has other placeholders than in English`);
    }
  }
}

export function defineTranslations({ resources }: { resources: Record<string, object> }): object {
  const englishTexts = new Map(flattenResource(resources.en ?? {}, []));
  if (englishTexts.size === 0) throw new Error("Translations need English texts");
  Object.entries(resources).forEach(([tag, resource]) => validateLanguage(tag, resource, englishTexts));

  const i18next = createInstance({
    resources: Object.fromEntries(
      Object.entries(resources).map(([tag, translation]) => [tag, { translation }]),
    ),
    fallbackLng: "en",
    nsSeparator: false,
    initAsync: false,
    interpolation: { escapeValue: false },
    missingInterpolationHandler(text: string, [placeholder]: string[]) {
      throw new Error(`No value for ${placeholder} in "${text}"`);
    },
  });
  i18next.init().catch(reportError);

  const translate: Translate = (lng, key, values = {}) => {
    const count = values.count as number | undefined;
    if (!englishTexts.has(key) && !(count !== undefined && englishTexts.has(`${key}_other`))) {
      throw new Error(`Unknown translation key "${key}"`);
    }
    return i18next.t(key, { lng, count, replace: values });
  };
  function createMessage(key: string, values?: Values): object {
    translate("en", key, values);
    const token = Object.freeze({});
    messages.set(token, (locale) => translate(locale, key, values));
    return token;
  }
  const translations = { resources, message: createMessage };
  translators.set(translations, translate);
  return translations;
}

function getTranslator(translations: object): Translate {
  const translate = translators.get(translations);
  if (!translate) throw new Error("Translations must come from defineTranslations");
  return translate;
}

export const i18n = {
  get locale(): string {
    return languageStore.get();
  },
  t: (translations: object, key: string, values?: Values): string =>
    getTranslator(translations)(languageStore.get(), key, values),
};

export function useTranslation(translations: object): {
  locale: string;
  t(key: string, values?: Values): string;
} {
  const locale = useStore(languageStore);
  return useMemo(
    () => ({ locale, t: (key, values) => getTranslator(translations)(locale, key, values) }),
    [locale, translations],
  );
}

/** Returns an empty string if `text` is neither a string nor a message token. */
export function resolveText(text: unknown): string {
  return typeof text === "string" ? text : (messages.get(text as object)?.(languageStore.get()) ?? "");
}
