import { createInstance } from "i18next";
import type { LocalizedMessage } from "./message";
import { resources } from "./resources";

const i18n = createInstance(
  {
    resources: { en: { translation: resources.en }, ko: { translation: resources.ko } },
    fallbackLng: "en",
    initAsync: false,
    interpolation: { escapeValue: false },
  },
  () => undefined,
);

/** Returns the text of a message for use outside the app: for models, logs and the command line. */
export function renderMessage({ key, values }: LocalizedMessage, language = "en"): string {
  const count = typeof values?.count === "number" ? values.count : undefined;
  return i18n.t(key, { lng: language, count, replace: values });
}
