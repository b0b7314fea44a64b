import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { t } from "../runtime/translation";
import { Button } from "./Button";

/** For a query whose data can change without a feed topic. */
export function RefreshButton({ query }: { query: UseQueryResult }): ReactNode {
  return (
    <Button
      isIconOnly
      icon="RefreshCw"
      label={t("editor.refresh")}
      onPress={() => query.refetch({ throwOnError: true })}
    />
  );
}
