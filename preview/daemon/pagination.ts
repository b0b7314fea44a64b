import { MAX_PAGE_SIZE } from "../sdk/protocol.ts";
import type { ListPage } from "../sdk/types.ts";

type SortValue = string | number;
type Sort<Key> = { key: Key; direction: "asc" | "desc" }[];

interface PageQuery<Row, Key extends string, Entry> {
  /** In creation order, which breaks ties. */
  rows: Iterable<Row>;
  matchesFilter: (row: Row) => boolean;
  sortKeys: Record<Key, (row: Row) => SortValue>;
  sort: Sort<Key>;
  page?: { limit: number; cursor?: string };
  toEntry: (row: Row) => Entry;
}

/** A cursor holds the last row's sort values, so a row whose value changes between pages is missed or repeated. */
export function paginateRows<Row, Key extends string, Entry>(
  query: PageQuery<Row, Key, Entry>,
): ListPage<Entry> {
  const { sort, sortKeys, page } = query;
  const compareValues = (left: SortValue[], right: SortValue[]): number => {
    const keyIndex = left.findIndex((value, index) => value !== right[index]);
    if (keyIndex < 0) return 0;
    const order = left[keyIndex]! < right[keyIndex]! ? -1 : 1;
    return sort[keyIndex]?.direction === "desc" ? -order : order;
  };
  const cursorValues = page?.cursor ? parseCursor(page.cursor, sort) : undefined;
  const remainingRows = [...query.rows]
    .map((row, index) => ({ row, values: [...sort.map(({ key }) => sortKeys[key](row)), index] }))
    .filter(({ row }) => query.matchesFilter(row))
    .filter(({ values }) => !cursorValues || compareValues(values, cursorValues) > 0)
    .sort((left, right) => compareValues(left.values, right.values));
  const pageRows = remainingRows.slice(0, page?.limit ?? MAX_PAGE_SIZE);
  const hasMore = remainingRows.length > pageRows.length;
  const nextCursor = hasMore
    ? Buffer.from(JSON.stringify([sort, pageRows.at(-1)?.values])).toString("base64")
    : null;
  return {
    entries: pageRows.map(({ row }) => query.toEntry(row)),
    pageInfo: { nextCursor, prevCursor: page?.cursor ?? null, hasMore },
  };
}

function parseCursor(cursor: string, sort: Sort<string>): SortValue[] {
  const text = Buffer.from(cursor, "base64").toString();
  if (!text.startsWith(`[${JSON.stringify(sort)},`)) {
    throw new Error("The cursor does not match current sort code=invalid_cursor");
  }
  return (JSON.parse(text) as [unknown, SortValue[]])[1];
}
