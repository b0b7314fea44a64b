import {
  CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  parseDocument,
  visit,
  type Alias,
  type ErrorCode,
  type ParsedNode,
  type YAMLMap,
} from "yaml";
import { AppError } from "../base/errors";
import { isRecord } from "../base/values";
import type { FieldPath } from "../domain/team";
import { createMessage, type LocalizedMessage, type MessageKey } from "../i18n/message";
import { normalizeKey } from "./keys";

/** A team file's text, parsed with the position of every node. */
export interface ParsedSource {
  text: string;
  isJson: boolean;
  root: ParsedNode | null;
  value: unknown;
  /** Each use of a YAML alias, and the value that it expands to. */
  aliases: { node: ParsedNode; value: unknown }[];
}

export class SourceSyntaxError extends AppError {
  constructor(
    message: LocalizedMessage,
    readonly offset: number,
  ) {
    super("invalidSyntax", message);
  }
}

/** The length in characters that a file may have with its aliases expanded. */
const MAX_EXPANDED_LENGTH = 4_000_000;
/** What each node adds to that length apart from its text, so that empty nodes count too. */
const NODE_OVERHEAD_LENGTH = 8;
const MAX_CAUSE_LENGTH = 160;
const STRING_COMMENT_OR_TAB_PATTERN = /"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'|\/\/.*|\/\*[^]*?(?:\*\/|$)|\t/g;
/** Tokens that the lexer inserts, which are not part of the text. */
const MARKER_TOKENS: string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
const HINTS_BY_ERROR_CODE: Partial<Record<ErrorCode, MessageKey>> = {
  BAD_DQ_ESCAPE: "files.syntax.escape",
  BLOCK_AS_IMPLICIT_KEY: "files.syntax.colon",
  MULTIPLE_DOCS: "files.syntax.several",
  TAB_AS_INDENT: "files.syntax.tab",
};

/** Converts nodes to plain values. The library's own conversion bounds the number of aliases, but not their size. */
function evaluateDocument(root: ParsedNode | null): Pick<ParsedSource, "value" | "aliases"> {
  const anchors = new Map<string, { value: unknown; length: number }>();
  const aliases: ParsedSource["aliases"] = [];
  let expandedLength = 0;

  function evaluateNode(node: ParsedNode | null): unknown {
    if (!node) return null;
    const previousLength = expandedLength;
    const value = evaluateContent(node);
    if (node.anchor) anchors.set(node.anchor, { value, length: expandedLength - previousLength });
    expandedLength += NODE_OVERHEAD_LENGTH + (isScalar(node) ? node.source.length : 0);
    if (expandedLength > MAX_EXPANDED_LENGTH) {
      throw new SourceSyntaxError(createMessage("files.aliases"), node.range[0]);
    }
    return value;
  }

  function evaluateContent(node: ParsedNode): unknown {
    if (isAlias(node)) return evaluateAlias(node);
    if (isSeq(node)) return node.items.map(evaluateNode);
    if (isMap(node)) return evaluateMap(node);
    // An item of a tagged list such as `!!pairs` is not a scalar.
    return isScalar(node) ? node.value : (node as ParsedNode).toJSON();
  }

  function evaluateAlias(node: Alias.Parsed): unknown {
    const name = node.source;
    const anchor = anchors.get(name);
    if (!anchor) throw new SourceSyntaxError(createMessage("files.syntax.alias", { name }), node.range[0]);
    expandedLength += anchor.length + (typeof anchor.value === "string" ? anchor.value.length : 0);
    aliases.push({ node, value: anchor.value });
    return anchor.value;
  }

  function evaluateMap(node: YAMLMap.Parsed): unknown {
    const entries = new Map<string, unknown>();
    for (const { key, value } of node.items) {
      const field = String(evaluateNode(key));
      if (entries.has(field)) {
        throw new SourceSyntaxError(createMessage("files.duplicateKey", { field }), key.range[0]);
      }
      entries.set(field, evaluateNode(value));
    }
    const mergedEntries = [entries.get("<<")].flat().filter(isRecord).reverse().flatMap(Object.entries);
    entries.delete("<<");
    return Object.fromEntries([...mergedEntries, ...entries]);
  }

  return { value: evaluateNode(root), aliases };
}

/** Replaces comments and tabs with spaces, because YAML reads JSON but not its comments. */
function maskJsonComments(text: string): string {
  return text.replace(STRING_COMMENT_OR_TAB_PATTERN, (match) =>
    /^["']/.test(match) ? match : match.replace(/[^\n]/g, " "),
  );
}

/**
 * Replaces with spaces each comment line between a key or a dash and its value, where the library can lose the
 * indentation.
 */
function maskYamlComments(text: string): string {
  const tokens = [...new Lexer().lex(text)];
  let pendingValue: "none" | "onThisLine" | "onLaterLine" = "none";
  let maskedText = "";
  for (const [index, token] of tokens.entries()) {
    const type = tokens[index - 1] === CST.SCALAR ? "scalar" : CST.tokenType(token);
    if (type === "map-value-ind" || type === "seq-item-ind") pendingValue = "onThisLine";
    else if (type === "newline" && pendingValue !== "none") pendingValue = "onLaterLine";
    else if (type !== "space" && type !== "comment") pendingValue = "none";

    if (type === "comment" && pendingValue === "onLaterLine") maskedText += " ".repeat(token.length);
    else if (!MARKER_TOKENS.includes(token)) maskedText += token;
  }
  return maskedText;
}

/**
 * Throws a `SourceSyntaxError`. The only line break in `text` is the line feed. Masking its comments keeps every
 * offset.
 */
export function parseSource(text: string, isJson: boolean): ParsedSource {
  const document = parseDocument(isJson ? maskJsonComments(text) : maskYamlComments(text), {
    // Every YAML value is read as text, so that `model: 5.10` and `name: 007` stay as typed.
    ...(isJson ? { schema: "json" } : { schema: "failsafe", customTags: ["null"] }),
    prettyErrors: false,
    uniqueKeys: false,
  });
  const { contents: root, errors, warnings } = document;
  // Unquoted, `!important note` would lose its first word to a tag.
  const error = errors[0] ?? warnings.find((warning) => warning.code === "TAG_RESOLVE_FAILED");
  if (error) {
    const hint = !isJson || error.code === "BAD_DQ_ESCAPE" ? HINTS_BY_ERROR_CODE[error.code] : undefined;
    const values = { cause: error.message.slice(0, MAX_CAUSE_LENGTH), format: isJson ? "JSON" : "YAML" };
    throw new SourceSyntaxError(createMessage(hint ?? "files.syntax.other", values), error.pos[0]);
  }
  return { text, isJson, root, ...evaluateDocument(root) };
}

/** Returns the offsets at which a comment truncates an unquoted text, as in `Fix issue #12 first`. */
export function listTruncationOffsets({ root, text }: ParsedSource): number[] {
  const offsets: number[] = [];
  visit(root, {
    Scalar(_key, { type, range }) {
      const end = range?.[1] ?? 0;
      if (type === "PLAIN" && text.startsWith(" #", end) && /\d/.test(text.charAt(end + " #".length))) {
        offsets.push(end);
      }
    },
  });
  return offsets;
}

/** Returns whether the key node `key` is a spelling of `fieldName`. */
export function isKeyForField(key: unknown, fieldName: string): boolean {
  return normalizeKey(isScalar(key) ? String(key.value) : "") === normalizeKey(fieldName);
}

/** Returns the offset of the field at `path` below `node`, or else that of its nearest ancestor that is written. */
export function findFieldOffset(node: ParsedNode | null | undefined, path: FieldPath): number | undefined {
  const [segment, ...remainingPath] = path;
  if (segment === undefined) return undefined;
  const pair = isMap(node) ? node.items.find(({ key }) => isKeyForField(key, String(segment))) : undefined;
  const item = isSeq(node) ? node.items[Number(segment)] : undefined;
  return findFieldOffset(item ?? pair?.value, remainingPath) ?? (item ?? pair?.key)?.range?.[0];
}

export function getLineNumber(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
