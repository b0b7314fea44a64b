import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { formatError, t } from "../runtime/translation";
import { Banner } from "./Banner";
import { Button } from "./Button";
import { Spinner } from "./Spinner";

interface QueryBoundaryProps<Value> {
  query: UseQueryResult<Value>;
  children: (value: Value) => ReactNode;
}

/** Renders `children` once `query` has data. Until then, renders a spinner, or the error with a retry button. */
export function QueryBoundary<Value>({ query, children }: QueryBoundaryProps<Value>): ReactNode {
  const { data, error, refetch } = query;
  if (data !== undefined) return children(data);
  if (!error) return <Spinner />;
  return (
    <Banner tone="danger" text={formatError(error)}>
      <Button label={t("ui.retry")} onPress={() => refetch()} />
    </Banner>
  );
}
