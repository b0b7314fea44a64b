import { useState, type ReactNode } from "react";
import { normalizeName } from "../../base/names";
import { t } from "../runtime/translation";
import { Text } from "./Text";
import { TextField, type TextFieldProps } from "./TextField";

const MAX_ITEMS_WITHOUT_SEARCH = 8;

/** Returns whether `texts` contain every word of `searchText`, in any order, letter case and Unicode form. */
export function matchesSearch(searchText: string, ...texts: (string | undefined)[]): boolean {
  if (!searchText.trim()) return true;
  const normalizedText = normalizeName(texts.join(" "));
  const words = normalizeName(searchText).split(/\s+/);
  return words.every((word) => normalizedText.includes(word));
}

export function SearchField(props: Omit<TextFieldProps, "label"> & { label?: string }): ReactNode {
  return <TextField isLabelHidden label={t("ui.search")} placeholder={t("ui.search")} {...props} />;
}

interface ListSearch<Item> {
  matches: Item[];
  /** Renders nothing for a short list. */
  searchField: ReactNode;
}

export function useSearch<Item>(
  label: string,
  items: Item[],
  listSearchTexts: (item: Item) => (string | undefined)[],
): ListSearch<Item> {
  const [searchText, setSearchText] = useState("");
  const matches = items.filter((item) => matchesSearch(searchText, ...listSearchTexts(item)));
  const isFieldVisible = items.length > MAX_ITEMS_WITHOUT_SEARCH || searchText !== "";
  const searchField = isFieldVisible && (
    <>
      <SearchField label={label} placeholder={label} value={searchText} onChange={setSearchText} />
      {matches.length === 0 && <Text tone="muted">{t("ui.noMatch")}</Text>}
    </>
  );
  return { matches, searchField };
}
