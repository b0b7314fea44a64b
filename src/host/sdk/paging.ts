import type { Page } from "./types";

/** Paseo returns no more rows than this in one page. */
const MAX_PAGE_SIZE = 200;

export async function readAllPages<Entry>(
  readPage: (page: { limit: number; cursor?: string }) => Promise<Page<Entry>>,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  let cursor: string | undefined;
  do {
    const page = await readPage({ limit: MAX_PAGE_SIZE, cursor });
    entries.push(...page.entries);
    cursor = page.pageInfo.nextCursor ?? undefined;
  } while (cursor);
  return entries;
}
