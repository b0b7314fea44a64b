import { createExcerpt } from "./excerpt";
import { FILE_LIST_TOOL, OUTPUT_FORMATS, type OutputFormat } from "./formats";

const MAX_ENTRY_COUNT = 100_000;
/** A heading is repeated for each entry below it. */
const MAX_HEADING_LENGTH = 500;

/** Stack frames and source excerpts, which describe the line above them. */
const CONTINUATION_PATTERN = /^#?\s+(?:at |❯ |\d* ?\| )|^> +\d+ \||^#?\s*[\^~]+$/;
/** A test that is listed below the titles of its suites. */
const LISTED_TEST_PATTERN = /^ +(?:[✓✔√○✕]|\d+\)|-) /;

/** A block of output in a known format, or one line in none. */
export interface OutputEntry {
  format?: OutputFormat;
  /** The lines that the format's `start` matched, or the unknown line. */
  title: string;
  /** The groups of that match. */
  identity: string;
  body: string;
  /** The identity of the heading that the entry is listed under, such as a file path. */
  heading: string;
}

function findLineEnd(text: string, offset: number): number {
  const index = text.indexOf("\n", offset);
  return index === -1 ? text.length : index;
}

function getIndent(line: string): number {
  return line.search(/\S/);
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Returns the offset of the first line that is indented by `indent` or less, or starts a nested failure. */
function findDedent(text: string, startOffset: number, indent: number, tool: string): number {
  const failureFormats = OUTPUT_FORMATS.filter((format) => format.tool === tool && format.role === "failure");
  let offset = startOffset;
  while (offset < text.length) {
    const lineEnd = findLineEnd(text, offset);
    // Below an unindented title, an empty line can precede the indented output of the next tool.
    if (indent === 0 && lineEnd === offset) break;
    const lineIndent = getIndent(text.slice(offset, lineEnd));
    if (lineIndent !== -1 && lineIndent <= indent) break;
    if (lineIndent !== -1 && failureFormats.some((format) => matchAt(format.start, text, offset))) break;
    offset = lineEnd + 1;
  }
  return offset;
}

/** Returns a function that reads the entry at an offset of `text`. Offsets must not decrease. */
function createEntryReader(
  text: string,
): (offset: number, heading?: OutputEntry) => { entry: OutputEntry; nextOffset: number } {
  // Searching again for an end that is absent would make the cost quadratic.
  const absentEndPatterns = new Set<RegExp>();

  function findBodyEnd({ end, tool }: OutputFormat, title: string, startOffset: number): number {
    if (end === "dedent") return findDedent(text, startOffset, getIndent(title), tool);
    if (end === undefined || absentEndPatterns.has(end)) return startOffset;
    const match = matchAt(end, text, startOffset);
    if (!match) absentEndPatterns.add(end);
    return match?.index ?? startOffset;
  }

  return (offset, heading) => {
    for (const format of OUTPUT_FORMATS) {
      if (format.needsHeading && heading?.format?.tool !== format.tool) continue;
      const match = matchAt(format.start, text, offset);
      if (!match) continue;
      const titleEnd = findLineEnd(text, offset + match[0].length);
      const title = text.slice(offset, titleEnd);
      const nextOffset = findBodyEnd(format, title, titleEnd + 1);
      const body = text.slice(titleEnd + 1, nextOffset);
      const headingIdentity = format.needsHeading ? heading?.identity : undefined;
      const identity = match.slice(1).join(" ");
      return { entry: { format, title, identity, body, heading: headingIdentity ?? "" }, nextOffset };
    }
    const title = text.slice(offset, findLineEnd(text, offset));
    const isInFileList = heading?.format?.tool === FILE_LIST_TOOL && getIndent(title) > 0;
    const entry = { title, identity: title, body: "", heading: isInFileList ? heading.identity : "" };
    return { entry, nextOffset: offset + title.length + 1 };
  };
}

function getNextHeading(heading: OutputEntry | undefined, entry: OutputEntry): OutputEntry | undefined {
  if (entry.format?.role === "heading") {
    return { ...entry, identity: entry.identity.slice(0, MAX_HEADING_LENGTH) };
  }
  if (entry.format?.role === "totals") return undefined;
  const isEndOfFileList = heading?.format?.tool === FILE_LIST_TOOL && getIndent(entry.title) === 0;
  return isEndOfFileList ? undefined : heading;
}

/** Mocha and Jest print the title of a suite as a plain line, with its tests indented below it. */
function removeSuiteTitles(entries: OutputEntry[]): OutputEntry[] {
  const titles = new Set<OutputEntry>();
  let ancestors: OutputEntry[] = [];
  for (const entry of entries) {
    const indent = getIndent(entry.title);
    const isTest = LISTED_TEST_PATTERN.test(entry.title);
    if (entry.format && !isTest) ancestors = [];
    if (indent === 0 || entry.heading !== "") continue;
    while (getIndent(ancestors.at(-1)?.title ?? "") >= indent) ancestors.pop();
    if (!entry.format) {
      ancestors.push(entry);
    } else if (isTest) {
      for (const ancestor of ancestors) titles.add(ancestor);
      ancestors = [];
    }
  }
  return entries.filter((entry) => !titles.has(entry));
}

/** Vitest prints one body below the titles of all tests that failed with the same error. */
function shareBodies(entries: OutputEntry[]): void {
  let nextEntry: OutputEntry | undefined;
  for (const entry of entries.toReversed()) {
    const isGrouped = entry.format?.end instanceof RegExp && entry.format === nextEntry?.format;
    if (isGrouped && entry.body === "") entry.body = createExcerpt(nextEntry?.body ?? "");
    nextEntry = entry;
  }
}

/** Splits `text` into entries. `unparsedText` is what remains once there are `MAX_ENTRY_COUNT`. */
export function parseEntries(text: string): { entries: OutputEntry[]; unparsedText: string } {
  const readEntry = createEntryReader(text);
  const entries: OutputEntry[] = [];
  let heading: OutputEntry | undefined;
  let offset = 0;
  while (offset < text.length && entries.length < MAX_ENTRY_COUNT) {
    const line = text.slice(offset, findLineEnd(text, offset));
    const previousEntry = entries.at(-1);
    const isContinuation = previousEntry && !previousEntry.format && CONTINUATION_PATTERN.test(line);
    if (isContinuation) previousEntry.body += `${line}\n`;
    if (isContinuation || line.trim() === "") {
      offset += line.length + 1;
      continue;
    }
    const { entry, nextOffset } = readEntry(offset, heading);
    entries.push(entry);
    heading = getNextHeading(heading, entry);
    offset = nextOffset;
  }
  shareBodies(entries);
  return { entries: removeSuiteTitles(entries), unparsedText: text.slice(offset) };
}
