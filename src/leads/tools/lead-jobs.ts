import type { Job } from "../../domain/jobs/model";
import type { Lead } from "../../domain/lead";
import type { JobRepository } from "../../storage/repositories/jobs";
import { formatNames, InvalidToolCallError } from "./tool";

export type LeadJobSource = Pick<JobRepository, "find" | "listActiveByLead">;

/** Omits the jobs that the user gave to the lead's roles. */
export function listDelegatedJobs(jobs: LeadJobSource, lead: Lead): Job[] {
  return jobs.listActiveByLead(lead.id).filter(({ origin }) => origin === "lead");
}

export function getDelegatedJob(jobs: LeadJobSource, lead: Lead, jobId: string): Job {
  const job = jobs.find(jobId);
  if (job?.leadId === lead.id && job.origin === "lead") return job;
  const openIds = listDelegatedJobs(jobs, lead).map(({ id }) => id);
  throw new InvalidToolCallError(
    `You have no job ${JSON.stringify(jobId)}. Open jobs: ${formatNames(openIds)}.`,
  );
}
