/** Returns `items` by key, in their original order. An item is listed under each key that `getKeys` returns for it. */
export function groupBy<Item>(
  items: Iterable<Item>,
  getKeys: (item: Item) => string | string[],
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    for (const key of [getKeys(item)].flat()) {
      const group = groups.get(key) ?? [];
      group.push(item);
      groups.set(key, group);
    }
  }
  return groups;
}
