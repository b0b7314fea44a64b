import { z } from "zod";
import { normalizeTypedPath } from "../base/paths";
import { isBlank, isRecord } from "../base/values";
import { MAX_ROLES, type FieldPath, type FieldProblem } from "../domain/team";
import { createMessage, type MessageKey, type MessageValues } from "../i18n/message";
import { getFieldName, normalizeKey } from "./keys";
import { findOverindentedLimit, reportUnknownKey, STRICTEST_VALUES, type ReportProblem } from "./limits";

/** Returns undefined for a value that is blank or cannot be read. */
type ValueReader = (input: unknown, path: FieldPath, report: ReportProblem) => unknown;

interface FieldReader {
  name: string;
  readValue: ValueReader;
  isRequired: boolean;
  /** Used if the field is absent or `readValue` returns undefined. */
  fallback: unknown;
}

/** How much of a value or a key a message quotes. */
const MAX_QUOTED_LENGTH = 60;
const PATH_LIST_FIELDS = ["folders", "ceilingFolders", "writable"];
const NUMBER_PATTERN = /^\s*-?\d+(\.\d+)?\s*$/;

/** Returns undefined for a list or a map. */
function toScalarText(input: unknown): string | undefined {
  if (typeof input === "string") return input.normalize("NFC");
  return typeof input === "object" ? undefined : JSON.stringify(input);
}

/** `convert` returns undefined for a text that is invalid, which is then reported with `messageKey`. */
function createScalarReader(
  messageKey: MessageKey,
  convert: (text: string) => unknown,
  messageValues?: MessageValues,
): ValueReader {
  return (input, path, report) => {
    if (isBlank(input)) return undefined;
    const text = toScalarText(input);
    const value = text ? convert(text) : undefined;
    if (value !== undefined) return value;
    report(path, messageKey, { ...messageValues, value: JSON.stringify(input).slice(0, MAX_QUOTED_LENGTH) });
    return STRICTEST_VALUES[getFieldName(path)];
  };
}

function createListReader(readItem: ValueReader, fieldName: string): ValueReader {
  // One role past the limit is enough for the schema to reject the list.
  const maxItemCount = fieldName === "roles" ? MAX_ROLES + 1 : Infinity;
  const isPathList = PATH_LIST_FIELDS.includes(fieldName);
  return (input, path, report) => {
    if (isBlank(input)) return undefined;
    if (typeof input === "string" && fieldName !== "checks" && /[,;\n]/.test(input.trim())) {
      report(path, "files.oneOrMany", { value: input.slice(0, MAX_QUOTED_LENGTH) });
    }
    const items: unknown[] = Array.isArray(input) ? input : [input];
    const values = items
      .filter((item) => !isBlank(item))
      .slice(0, maxItemCount)
      .map((item, index) => readItem(item, [...path, index], report))
      .filter((value) => value !== undefined);
    return isPathList ? values.map((value) => normalizeTypedPath(value as string)) : values;
  };
}

function createFieldReader(name: string, schema: z.ZodType): FieldReader {
  const readValue = createReader(schema, name);
  if (schema instanceof z.ZodDefault) {
    return { name, readValue, isRequired: false, fallback: schema.def.defaultValue };
  }
  if (schema instanceof z.ZodOptional) return { name, readValue, isRequired: false, fallback: undefined };
  return { name, readValue, isRequired: true, fallback: schema instanceof z.ZodArray ? [] : "" };
}

/** Returns the values of `record` by the one of `knownKeys` that each was meant for. */
function collectFieldValues(
  record: Record<string, unknown>,
  knownKeys: string[],
  path: FieldPath,
  report: ReportProblem,
): Map<string, unknown> {
  const keysByNormalizedKey = new Map(knownKeys.map((key) => [normalizeKey(key), key]));
  const explicitValues = new Map<string, unknown>();
  const inferredLimits = new Map<string, unknown>();
  for (const [key, value] of Object.entries(record)) {
    const knownKey = keysByNormalizedKey.get(normalizeKey(key));
    if (!knownKey) {
      const limitKey = reportUnknownKey({ key, value, path: [...path, key], knownKeys }, report);
      if (limitKey) inferredLimits.set(limitKey, value);
    } else if (explicitValues.has(knownKey)) {
      report([...path, key], "files.duplicateKey");
    } else {
      explicitValues.set(knownKey, value);
    }
  }
  for (const [key, value] of explicitValues) {
    const limitKey = findOverindentedLimit(value);
    if (!limitKey || !knownKeys.includes(limitKey) || explicitValues.has(limitKey)) continue;
    report([...path, key], "files.misplacedLimit", { field: limitKey });
    inferredLimits.set(limitKey, STRICTEST_VALUES[limitKey]);
  }
  return new Map(knownKeys.map((key) => [key, explicitValues.get(key) ?? inferredLimits.get(key)]));
}

function createObjectReader(shape: Record<string, z.ZodType>): ValueReader {
  const fieldReaders = Object.entries(shape).map(([name, schema]) => createFieldReader(name, schema));
  return (input, path, report) => {
    if (!isRecord(input) && !isBlank(input)) report(path, "files.expected.map");
    const fieldValues = collectFieldValues(isRecord(input) ? input : {}, Object.keys(shape), path, report);
    const record: Record<string, unknown> = {};
    for (const { name, readValue, isRequired, fallback } of fieldReaders) {
      const fieldValue = fieldValues.get(name);
      const shouldRead = isRequired || fieldValue !== undefined;
      const value = shouldRead ? readValue(fieldValue, [...path, name], report) : undefined;
      if (value !== undefined) record[name] = value;
      else if (fallback !== undefined) record[name] = Array.isArray(fallback) ? [] : fallback;
    }
    return record;
  };
}

function createReader(schema: z.ZodType, fieldName: string): ValueReader {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional) {
    return createReader(schema.unwrap() as z.ZodType, fieldName);
  }
  if (schema instanceof z.ZodObject) return createObjectReader(schema.shape);
  if (schema instanceof z.ZodArray) {
    return createListReader(createReader(schema.element as z.ZodType, fieldName), fieldName);
  }
  if (schema instanceof z.ZodEnum) {
    const options = schema.options.map(String);
    const findOption = (text: string): string | undefined =>
      options.find((option) => normalizeKey(option) === normalizeKey(text));
    return createScalarReader("files.expected.option", findOption, { options: options.join(", ") });
  }
  if (schema instanceof z.ZodBoolean) {
    const booleanSchema = z.stringbool();
    return createScalarReader("files.expected.boolean", (text) => booleanSchema.safeParse(text.trim()).data);
  }
  if (schema instanceof z.ZodString) {
    const shouldTrim = schema.safeParse(" a").data === "a";
    return createScalarReader("files.expected.text", (text) => (shouldTrim ? text.trim() : text));
  }
  return createScalarReader("files.expected.number", (text) =>
    NUMBER_PATTERN.test(text) ? Number(text) : undefined,
  );
}

/**
 * Returns a function that converts values as users type them to the shape of `schema`, with defaults filled in. An
 * invalid value is reported and replaced, an invalid limit by its strictest value. Bounds and required values are left
 * for `schema` to check.
 */
export function createNormalizer<Schema extends z.ZodObject>(
  schema: Schema,
): (input: unknown) => { value: z.infer<Schema>; problems: FieldProblem[] } {
  const readRoot = createReader(schema, "");
  return (input) => {
    const problems: FieldProblem[] = [];
    const report: ReportProblem = (path, messageKey, values, severity = "error") => {
      const field = getFieldName(path).slice(0, MAX_QUOTED_LENGTH);
      problems.push({ path, severity, message: createMessage(messageKey, { field, ...values }) });
    };
    return { value: readRoot(input, [], report) as z.infer<Schema>, problems };
  };
}
