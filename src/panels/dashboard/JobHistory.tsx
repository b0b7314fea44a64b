import { useState, type ReactNode } from "react";
import { listPastJobsRpc } from "../../contracts/jobs";
import { useRpcQuery } from "../api/useRpcQuery";
import { t } from "../runtime/translation";
import { Button } from "../ui/Button";
import { Inline } from "../ui/layout";
import { Section } from "../ui/Page";
import { QueryBoundary } from "../ui/QueryBoundary";
import { JobCard } from "./JobCard";

/** Shows one page of closed jobs at a time, so that an old page costs no more than the first. */
export function JobHistory({ projectId }: { projectId: string | undefined }): ReactNode {
  // A stack of page cursors, with that of the current page first.
  const [cursors, setCursors] = useState<string[]>([]);
  const pageQuery = useRpcQuery(
    listPastJobsRpc,
    { projectId, before: cursors[0] },
    { shouldKeepPreviousData: true },
  );
  const isFirstPage = cursors.length === 0;
  if (isFirstPage && pageQuery.data?.jobs.length === 0) return null;
  return (
    <Section title={t("dashboard.history")}>
      <QueryBoundary query={pageQuery}>
        {({ jobs, hasMore }) => (
          <>
            {jobs.map((job) => (
              <JobCard key={job.id} job={job} location="history" />
            ))}
            <Inline>
              {!isFirstPage && (
                <Button label={t("dashboard.newer")} onPress={() => setCursors(cursors.slice(1))} />
              )}
              {hasMore && (
                <Button
                  label={t("dashboard.older")}
                  isPending={pageQuery.isPlaceholderData}
                  onPress={() => setCursors([jobs[jobs.length - 1]!.id, ...cursors])}
                />
              )}
            </Inline>
          </>
        )}
      </QueryBoundary>
    </Section>
  );
}
