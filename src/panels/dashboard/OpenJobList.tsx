import type { ReactNode } from "react";
import type { JobView } from "../../contracts/jobs";
import { useOpenJobsQuery } from "../api/queries";
import { useLead } from "../api/roster";
import { t } from "../runtime/translation";
import { Card, Row } from "../ui/Card";
import { Section } from "../ui/Page";
import { QueryBoundary } from "../ui/QueryBoundary";
import { JobCard } from "./JobCard";
import { LeadActions } from "./LeadActions";

interface OpenJobListProps {
  filter: (job: JobView) => boolean;
  actions?: ReactNode;
}

function renderJobs(jobs: JobView[]): ReactNode {
  if (jobs.length > 0) return jobs.map((job) => <JobCard key={job.id} job={job} location="openJobs" />);
  return (
    <Card>
      <Row icon="ListTodo" title={t("dashboard.noJobs")} detail={t("dashboard.noJobsHint")} />
    </Card>
  );
}

export function OpenJobList({ filter, actions }: OpenJobListProps): ReactNode {
  const jobsQuery = useOpenJobsQuery();
  return (
    <Section title={t("dashboard.tab.jobs")} actions={actions}>
      <QueryBoundary query={jobsQuery}>{(jobs) => renderJobs(jobs.filter(filter))}</QueryBoundary>
    </Section>
  );
}

/** A lead's open jobs, with the Assign, Pause and Stop buttons. */
export function LeadJobList({ leadId }: { leadId: string }): ReactNode {
  const lead = useLead(leadId);
  return (
    <OpenJobList filter={(job) => job.leadId === leadId} actions={lead && <LeadActions lead={lead} />} />
  );
}
