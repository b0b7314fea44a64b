// Splits the text of a list or map into items with their comments, and joins changed items again.
import { isCollection, isPair, isSeq, type ParsedNode, type YAMLMap, type YAMLSeq } from "yaml";

type CollectionNode = YAMLMap.Parsed | YAMLSeq.Parsed;

/** The text of one item of a list or map. */
export interface SourceItem {
  /** The comments, indentation and dash before it. Absent for a new item. */
  prefix?: string;
  body: string;
  /** The comma and the comment after it on its line. */
  suffix?: string;
}

export interface SplitCollection {
  node: CollectionNode;
  items: SourceItem[];
  /** The text before the first item's prefix. */
  opening: string;
  /** For a flow collection, the text after the last item up to the end of the closing bracket's line. */
  closing: string;
  /** What starts a line of an item: a line break and the indentation, or a space inside one-line brackets. */
  margin: string;
  isFirstItemOnOpeningLine: boolean;
}

const COMMENT_OR_COMMA_PATTERN = /#.*|\/\/.*|\/\*[^]*?\*\/|,/g;

function removeCommas(text: string): string {
  return text.replace(COMMENT_OR_COMMA_PATTERN, (match) => (match === "," ? "" : match));
}

/** Returns the text from `offset` to the end of its line if that has only commas and comments, and otherwise "". */
export function getLineSuffix(text: string, offset: number): string {
  const pattern = /(?:[ \t,]|\/\*(?:(?!\*\/)[^])*\*\/)*(?:(?:#|\/\/).*)?(?=\n|$)/y;
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0] ?? "";
}

function getStartOffset(item: unknown): number {
  return ((isPair(item) ? item.key : item) as ParsedNode).range[0];
}

/** Returns the offset at which the text of `node` ends, before any comment or blank line. */
export function getEndOffset(text: string, node: unknown): number {
  if (isPair(node)) return getEndOffset(text, node.value ?? node.key);
  if (isCollection(node) && !node.flow) return getEndOffset(text, node.items.at(-1));
  return text.slice(0, (node as ParsedNode).range[1]).trimEnd().length;
}

/** Returns one space for each character before `offset` on its line. Tabs are kept. */
function getIndentation(text: string, offset: number): string {
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  return text.slice(lineStart, offset).replace(/\S/g, " ");
}

/** `node` has at least one item. `startOffset` is that of its key, or its own if it has none. */
export function splitCollection(text: string, node: CollectionNode, startOffset: number): SplitCollection {
  const firstItemOffset = getStartOffset(node.items[0]);
  const lineBreakOffset = text.indexOf("\n", node.flow ? node.range[0] : startOffset);
  const isFirstItemOnOpeningLine = lineBreakOffset < 0 || lineBreakOffset >= firstItemOffset;
  const openingEnd = isFirstItemOnOpeningLine ? firstItemOffset : lineBreakOffset;
  const items: SourceItem[] = [];
  let cursor = openingEnd;
  for (const item of node.items) {
    const start = getStartOffset(item);
    const end = getEndOffset(text, item);
    const suffix = getLineSuffix(text, end);
    items.push({ prefix: text.slice(cursor, start), body: text.slice(start, end), suffix });
    cursor = end + suffix.length;
  }
  const indentation = getIndentation(text, node.flow ? firstItemOffset : node.range[0]);
  return {
    node,
    items,
    opening: text.slice(startOffset, openingEnd),
    closing: node.flow ? text.slice(cursor, node.range[1]) + getLineSuffix(text, node.range[1]) : "",
    margin: node.flow && isFirstItemOnOpeningLine ? " " : `\n${indentation}`,
    isFirstItemOnOpeningLine,
  };
}

/** Returns the text of `collection` with `newItems` in place of its items. */
export function joinCollection(collection: SplitCollection, newItems: SourceItem[]): string {
  const { node, items, opening, closing, margin, isFirstItemOnOpeningLine } = collection;
  const defaultPrefix = isSeq(node) && !node.flow ? `${margin}- ` : margin;
  const lastSuffix = items.at(-1)?.suffix ?? "";
  const hasTrailingComma = lastSuffix !== removeCommas(lastSuffix);
  const itemTexts = newItems.map(({ prefix = "", body, suffix = "" }, index) => {
    const separator = index === 0 && isFirstItemOnOpeningLine ? "" : removeCommas(prefix) || defaultPrefix;
    const comma = node.flow && (index < newItems.length - 1 || hasTrailingComma) ? "," : "";
    return separator + body + comma + removeCommas(suffix);
  });
  return opening + itemTexts.join("") + closing;
}

/**
 * Returns `item` with the body `patchedText`, which `joinCollection` returned for its value `node`. That text includes
 * the item's suffix, and a comma must not be appended to a comment.
 */
export function replaceItemBody(
  text: string,
  item: SourceItem,
  node: ParsedNode,
  patchedText: string,
): SourceItem {
  if (!isCollection(node) || !node.flow) return { ...item, body: patchedText, suffix: "" };
  const suffixLength = getLineSuffix(text, node.range[1]).length;
  return { ...item, body: patchedText.slice(0, patchedText.length - suffixLength) };
}
