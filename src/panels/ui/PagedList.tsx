import { useState, type ReactNode } from "react";
import { t } from "../runtime/translation";
import { Button } from "./Button";
import { Card } from "./Card";
import { Stack } from "./layout";

const DEFAULT_INITIAL_LIMIT = 30;

interface Paging {
  limit: number;
  /** Doubles `limit`. */
  showMoreButton: ReactNode;
}

/** Limits how many items are rendered of a list that can have thousands. */
export function usePaging(initialLimit = DEFAULT_INITIAL_LIMIT): Paging {
  const [limit, setLimit] = useState(initialLimit);
  return { limit, showMoreButton: <Button label={t("ui.showMore")} onPress={() => setLimit(limit * 2)} /> };
}

interface PagedListProps<Item> {
  items: Item[];
  children: (item: Item, index: number) => ReactNode;
}

/** A card of rows with a "Show more" button. */
export function PagedList<Item>({ items, children }: PagedListProps<Item>): ReactNode {
  const { limit, showMoreButton } = usePaging();
  if (items.length === 0) return null;
  return (
    <Stack gap={10}>
      <Card>{items.slice(0, limit).map(children)}</Card>
      {items.length > limit && showMoreButton}
    </Stack>
  );
}
