import { parseDocument } from "yaml";
import type { AgentField } from "./field-reader";

/** The indentation of the first line that is neither blank nor a comment. */
const INDENTATION_PATTERN = /^[ \t]*(?=[^\s#])/m;
/** The position before an unindented key, other than a speaker in a description's example dialogue. */
const FIELD_START_PATTERN = /^(?!(?:user|assistant|context|examples?):)(?=["']?[\w-]+["']?[ \t]*:)/im;
const FIELD_PATTERN = /^["']?([\w-]+)["']?[ \t]*:([^]*)/;
/** An unquoted value with a reference such as ` #12`, which YAML reads as the start of a comment. */
const ISSUE_REFERENCE_PATTERN = /^[ \t]*[^\s"'|>].* #\d/;

/** Returns the value as YAML, or as plain text if it is invalid YAML or a description that YAML would truncate. */
function parseFieldValue(key: string, rawValue: string): unknown {
  const yaml = `value: ${rawValue.replace(/^\t+/gm, "  ")}`;
  const document = parseDocument(yaml, { schema: "failsafe", customTags: ["null"], prettyErrors: false });
  const mapping = document.errors.length > 0 ? {} : (document.toJS() as Record<string, unknown>);
  const { value, ...otherEntries } = mapping;
  const isTruncatedDescription =
    key === "description" && (Object.keys(otherEntries).length > 0 || ISSUE_REFERENCE_PATTERN.test(rawValue));
  if (value !== undefined && !isTruncatedDescription) return value;
  return rawValue.replace(/^#.*/gm, "").replaceAll("\\n", "\n");
}

/** Parses each field separately, because Claude Code writes descriptions that are not valid YAML. */
export function parseFrontMatter(frontMatter: string): AgentField[] {
  const indentation = INDENTATION_PATTERN.exec(frontMatter)?.[0] ?? "";
  const fieldTexts = frontMatter.replace(new RegExp(`^${indentation}`, "gm"), "").split(FIELD_START_PATTERN);
  return fieldTexts.flatMap((fieldText): AgentField[] => {
    const [, key, rawValue = ""] = FIELD_PATTERN.exec(fieldText) ?? [];
    return key ? [[key, parseFieldValue(key, rawValue)]] : [];
  });
}
