// Changes are spliced into the text. Printing a parsed document again would refold long values and realign comments in
// YAML, and drop the comments of JSON.
import { isDeepStrictEqual } from "node:util";
import {
  isMap,
  isScalar,
  isSeq,
  stringify,
  type ParsedNode,
  type ToStringOptions,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { isBlank, isRecord } from "../../base/values";
import type { Team } from "../../domain/team";
import { omitDefaults } from "../format";
import { isKeyForField, parseSource, type ParsedSource } from "../parse";
import {
  getEndOffset,
  getLineSuffix,
  joinCollection,
  replaceItemBody,
  splitCollection,
  type SourceItem,
  type SplitCollection,
} from "./source-items";

type Fields = Record<string, unknown>;
type PairNode = YAMLMap.Parsed["items"][number];

interface Change<Value> {
  before: Value;
  after: Value;
}

export interface TeamChange extends Change<Team> {
  /** For each role of `after`, its index in `before`, or -1 for a new role. */
  originIndexes: number[];
}

interface PatchContext extends ParsedSource, Pick<TeamChange, "originIndexes"> {
  /** Whether new values are written on one line, which is valid in any position. */
  isInline: boolean;
}

interface Layout {
  /** See `SplitCollection.margin`. */
  margin: string;
  isFlow: boolean;
}

const INLINE_STYLE: ToStringOptions = {
  collectionStyle: "flow",
  defaultKeyType: "PLAIN",
  defaultStringType: "QUOTE_DOUBLE",
  doubleQuotedAsJSON: true,
};
const DEFAULT_INDENT = "  ";
const FIRST_INDENT_PATTERN = /^[ \t]+(?=[^\s#/*])/m;
const KEY_LINE_COMMENT_PATTERN = /^[^\n:]*:[ |>+\-\d]*?( +#.*)/;
const COMMENT_LINE_PATTERN = /(?<=\n *)#.*/g;

function getLayout({ margin, node }: SplitCollection): Layout {
  return { margin, isFlow: Boolean(node.flow) };
}

function formatValue(context: PatchContext, value: unknown, { margin, isFlow }: Layout): string {
  const indent = FIRST_INDENT_PATTERN.exec(context.text)?.[0] ?? DEFAULT_INDENT;
  if (context.isJson) {
    return JSON.stringify(value, null, margin === " " ? "" : indent).replaceAll("\n", margin);
  }
  const text = stringify(value, {
    lineWidth: 0,
    indent: indent.length,
    flowCollectionPadding: false,
    ...(isFlow || context.isInline ? INLINE_STYLE : {}),
  });
  return text.slice(0, -1).replace(/\n(?=.)/g, margin);
}

function formatPair(context: PatchContext, key: string, fullValue: unknown, layout: Layout): string {
  const value = omitDefaults(fullValue, key);
  if (context.isJson) return `"${key}": ${formatValue(context, value, layout)}`;
  if (layout.isFlow || context.isInline) return `${key}: ${formatValue(context, value, layout)}`;
  return formatValue(context, { [key]: value }, layout);
}

/** Returns the patched text of `node` from `startOffset`, or undefined unless the node and both values are maps. */
function tryPatchMap(
  context: PatchContext,
  node: ParsedNode,
  startOffset: number,
  { before, after }: Change<unknown>,
): string | undefined {
  if (!isMap(node) || node.items.length === 0 || !isRecord(before) || !isRecord(after)) return undefined;
  return patchMap(context, node, startOffset, { before, after });
}

/** Returns the patched text of `node` from `startOffset`, or undefined unless it is a list that has and keeps items. */
function tryPatchList(
  context: PatchContext,
  node: ParsedNode,
  startOffset: number,
  { before, after }: Change<unknown>,
): string | undefined {
  if (!isSeq(node) || node.items.length === 0) return undefined;
  if (!Array.isArray(before) || !Array.isArray(after) || after.length === 0) return undefined;
  return patchList(context, node, startOffset, { before, after });
}

function patchList(
  context: PatchContext,
  node: YAMLSeq.Parsed,
  startOffset: number,
  { before, after }: Change<unknown[]>,
): string {
  const collection = splitCollection(context.text, node, startOffset);
  const { margin, isFlow } = getLayout(collection);
  const itemLayout = { margin: isFlow ? margin : margin + DEFAULT_INDENT, isFlow };
  // A blank item is not read, so it has no index in `before`.
  const originals = node.items
    .map((itemNode, index) => ({ itemNode, item: collection.items[index]! }))
    .filter(({ itemNode }) => !isScalar(itemNode) || !isBlank(itemNode.value));

  const newItems = after.map((value, index): SourceItem => {
    const originIndex = isRecord(value) ? (context.originIndexes[index] ?? -1) : before.indexOf(value);
    // A changed name or path keeps the comments of the item that it replaces.
    const isReplacement = !isRecord(value) && originIndex < 0 && !after.includes(before[index]);
    const original = originals[isReplacement ? index : originIndex];
    if (original) {
      const { item, itemNode } = original;
      const change = { before: before[originIndex], after: value };
      if (isDeepStrictEqual(change.before, change.after)) return item;
      const patchedText = tryPatchMap(context, itemNode, itemNode.range[0], change);
      if (patchedText !== undefined) return replaceItemBody(context.text, item, itemNode, patchedText);
    }
    return { ...original?.item, body: formatValue(context, omitDefaults(value, "roles"), itemLayout) };
  });
  return joinCollection(collection, newItems);
}

/** Returns `item`, a pair of a block map, with the text `pairText` and with the comments of its old value. */
function replaceBlockPair(
  text: string,
  { key, value }: PairNode,
  item: SourceItem,
  { pairText, margin }: { pairText: string; margin: string },
): SourceItem {
  // In a value of several lines, a comment can stand only after the key.
  const keyLineComment = item.body.includes("\n") ? KEY_LINE_COMMENT_PATTERN.exec(item.body)?.[1] : undefined;
  const isBlockList = isSeq(value) && !value.flow;
  const comment = keyLineComment ?? (isBlockList ? "" : (item.suffix ?? ""));
  const commentLines = text.slice(key.range[1], value?.range[0] ?? 0).match(COMMENT_LINE_PATTERN) ?? [];
  const commentedPair = pairText.replace(/$/m, () => comment);
  return { ...item, body: [...commentLines, commentedPair].join(margin), suffix: "" };
}

function patchMap(
  context: PatchContext,
  node: YAMLMap.Parsed,
  startOffset: number,
  { before, after }: Change<Fields>,
): string {
  const { text, originIndexes } = context;
  const collection = splitCollection(text, node, startOffset);
  const layout = getLayout(collection);
  const hasReorderedRoles = originIndexes.some((originIndex, index) => originIndex !== index);
  const changedFields = Object.keys({ ...before, ...after }).filter(
    (field) => !isDeepStrictEqual(before[field], after[field]) || (field === "roles" && hasReorderedRoles),
  );

  function patchPair(pair: PairNode, item: SourceItem, field: string): SourceItem {
    const { key, value } = pair;
    const change = { before: before[field], after: after[field] };
    if (value) {
      const patchedText =
        tryPatchMap(context, value, key.range[0], change) ??
        tryPatchList(context, value, key.range[0], change);
      if (patchedText !== undefined) return replaceItemBody(text, item, value, patchedText);
    }
    const pairText = formatPair(context, field, change.after, layout);
    if (layout.isFlow) return { ...item, body: pairText };
    return replaceBlockPair(text, pair, item, { pairText, margin: layout.margin });
  }

  const retainedItems = node.items.flatMap((pair, index) => {
    const item = collection.items[index]!;
    const field = changedFields.find((changedField) => isKeyForField(pair.key, changedField));
    if (!field) return [item];
    return after[field] === undefined ? [] : [patchPair(pair, item, field)];
  });
  const addedItems = changedFields
    .filter((field) => after[field] !== undefined && !node.items.some(({ key }) => isKeyForField(key, field)))
    .map((field) => ({ body: formatPair(context, field, after[field], layout) }));
  return joinCollection(collection, [...retainedItems, ...addedItems]);
}

function patchDocument(
  source: ParsedSource,
  change: TeamChange,
  { isInline }: { isInline: boolean },
): string {
  const { text } = source;
  const root = source.root as YAMLMap.Parsed;
  const context = { ...source, originIndexes: change.originIndexes, isInline };
  const start = root.range[0];
  const end = getEndOffset(text, root);
  const patchedRoot = patchMap(context, root, start, change);
  return text.slice(0, start) + patchedRoot + text.slice(end + getLineSuffix(text, end).length);
}

function expandAliases({ aliases, text, isJson }: ParsedSource): ParsedSource {
  const expandedText = aliases.reduceRight(
    (currentText, { node, value }) =>
      currentText.slice(0, node.range[0]) + JSON.stringify(value) + currentText.slice(node.range[1]),
    text,
  );
  return parseSource(expandedText, isJson);
}

/**
 * Yields texts that should parse to `change.after`, the closest to `source` first. The caller takes the first that
 * does. The second text has its aliases expanded, because a change to an anchored value would reach every use of the
 * anchor.
 */
export function* generatePatchedTexts(source: ParsedSource, change: TeamChange): Generator<string> {
  yield patchDocument(source, change, { isInline: false });
  yield patchDocument(expandAliases(source), change, { isInline: true });
}
