export interface SelectOption<Value extends string = string> {
  value: Value;
  label: string;
  detail?: string;
}

/** Returns options whose labels are their values. */
export function toOptions<Value extends string>(values: readonly Value[]): SelectOption<Value>[] {
  return values.map((value) => ({ value, label: value }));
}

/** Returns the option whose value is `selectedValue`, or the first option if there is none. */
export function findOptionOrFirst<Item extends SelectOption>(
  options: Item[],
  selectedValue?: string,
): Item | undefined {
  return options.find(({ value }) => value === selectedValue) ?? options[0];
}

/** Returns a copy of `items` that contains `item` if `shouldInclude`, and otherwise does not. */
export function toggleItem<Item>(items: Item[], item: Item, shouldInclude = !items.includes(item)): Item[] {
  const otherItems = items.filter((candidate) => candidate !== item);
  return shouldInclude ? [...otherItems, item] : otherItems;
}
