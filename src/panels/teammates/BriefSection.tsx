import type { ReactNode } from "react";
import type { z } from "zod";
import { previewBriefRpc } from "../../contracts/library";
import { useRpcQuery } from "../api/useRpcQuery";
import { t } from "../runtime/translation";
import { Banner, WarningsBanner } from "../ui/Banner";
import { Section } from "../ui/Page";
import { QueryBoundary } from "../ui/QueryBoundary";
import { Quote } from "../ui/Quote";
import { useDebouncedValue } from "../ui/useDebouncedValue";

export function BriefSection(input: z.input<typeof previewBriefRpc.input>): ReactNode {
  const previewQuery = useRpcQuery(previewBriefRpc, useDebouncedValue(input), {
    shouldKeepPreviousData: true,
  });
  const omittedFactCount = previewQuery.data?.omittedFactCount ?? 0;
  return (
    <Section title={t("teammates.brief")} hint={t("teammates.briefHint")}>
      <WarningsBanner warnings={previewQuery.data?.problems} />
      {omittedFactCount > 0 && <Banner text={t("teammates.omitted", { count: omittedFactCount })} />}
      <QueryBoundary query={previewQuery}>
        {({ brief }) => <Quote format="code" text={brief} />}
      </QueryBoundary>
    </Section>
  );
}
