import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resources } from "../../src/i18n/resources";

const SOURCE_DIRECTORY = join(import.meta.dirname, "../../src");
const PARTICLE_AFTER_PLACEHOLDER = /}}”?(은|는|이|가|을|를|과|와|로|으로)(?![가-힣])/;
const PLURAL_SUFFIX = /_(zero|one|other)$/;

/** Returns a pair of dotted key and text for each leaf of `tree`. */
function flattenTexts(tree, prefix = "") {
  return Object.entries(tree).flatMap(([name, value]) =>
    typeof value === "string" ? [[prefix + name, value]] : flattenTexts(value, `${prefix}${name}.`),
  );
}

function getPlaceholdersByKey(texts) {
  return Object.fromEntries(texts.map(([key, text]) => [key, [...new Set(text.match(/{{\w+}}/g))].sort()]));
}

function readAllSource() {
  const paths = readdirSync(SOURCE_DIRECTORY, { recursive: true, encoding: "utf8" });
  return paths
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => readFileSync(join(SOURCE_DIRECTORY, path), "utf8"))
    .join("\n");
}

/**
 * Returns a pattern for each template literal key in `source`, such as `editor.state.${state}`, with a group per
 * variable.
 */
function listTemplateKeyPatterns(source) {
  const namespaces = Object.keys(resources.en).join("|");
  const templateKeys = source.match(new RegExp(`(?<=\`)(${namespaces})\\.[^\`]+`, "g"));
  return templateKeys.map((key) => new RegExp(`^${key.replace(/\$\{[^}]*}/g, "([\\w-]+)")}$`));
}

const englishTexts = flattenTexts(resources.en);
const koreanTexts = flattenTexts(resources.ko);

test("English and Korean have the same keys and placeholders", () => {
  // Korean has no singular form.
  const expectedTexts = englishTexts.filter(([key]) => !key.endsWith("_one"));
  expect(getPlaceholdersByKey(koreanTexts)).toEqual(getPlaceholdersByKey(expectedTexts));
});

test("no Korean particle depends on how a placeholder's value ends", () => {
  expect(koreanTexts.filter(([, text]) => PARTICLE_AFTER_PLACEHOLDER.test(text))).toEqual([]);
});

test("both languages use only curly double quotation marks", () => {
  expect([...englishTexts, ...koreanTexts].filter(([, text]) => /[‘’"]/.test(text))).toEqual([]);
});

test("every key is used in the source", () => {
  const source = readAllSource();
  const templatePatterns = listTemplateKeyPatterns(source);
  // A template's variable stands for each name that the source has as a string or a property.
  const isNameInSource = (name) => new RegExp(`"${name}"|\\b${name}\\??:`).test(source);
  const isTemplateMatch = (key) =>
    templatePatterns.some((pattern) => pattern.exec(key)?.slice(1).every(isNameInSource));
  const keys = englishTexts.map(([key]) => key.replace(PLURAL_SUFFIX, ""));
  expect(keys.filter((key) => !source.includes(`"${key}"`) && !isTemplateMatch(key))).toEqual([]);
});
