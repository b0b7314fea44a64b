// Decides what a run of the checks means for each of the tasks that share it. Pure.
import { createMentionFinder, type FileMentions } from "./mentions";
import type { TrialVerdict } from "./trials";

const MAX_REPAIR_COUNT = 2;

/** A task that waits for the checks. Paths are relative to the checkout at `directory`. */
export interface CheckedTask {
  key: string;
  directory: string;
  repairCount: number;
  /** The last repair turn changed nothing. */
  hasDeclinedRepair: boolean;
  /** False if the task has no agent that could take a repair turn. */
  canRepair: boolean;
  hasSetupProblem: boolean;
  /** False if a failing check has no earlier run to compare with. */
  hasBaseline: boolean;
  /** The checks that have new failures, with the text of each failure. */
  regressions: { command: string; texts: string[] }[];
  /** By command, what a trial showed. */
  verdicts: Record<string, TrialVerdict | undefined>;
  /** The files that the task changed, certainly or probably. */
  paths: string[];
  certainPaths: string[];
  /** Every file that has changed since the task's baseline, by anyone. Undefined if that is unknown. */
  changedPaths: string[] | undefined;
}

export type CheckDecision =
  /** `causes` has, by command, the key of the task that is at fault for the new failures. */
  | { type: "done"; causes?: Record<string, string> }
  | { type: "repair" | "wait" | "setupProblem" }
  | { type: "failed" | "noBaseline" | "cleared"; commands: string[] }
  /** The failures cannot be shown to be the task's. `otherPaths` are other authors' files that they print. */
  | { type: "unproven"; commands: string[]; otherPaths: string[] };

/** How one new failure relates to one task, from the strongest link to the weakest. */
const FAILURE_LINKS = [
  "cause",
  "certainFile",
  "probableFile",
  "related",
  "none",
  "othersFile",
  "cleared",
] as const;
type FailureLink = (typeof FAILURE_LINKS)[number];

interface LinkedFailure {
  command: string;
  link: FailureLink;
  printedPaths: string[];
}

interface Suspect {
  task: CheckedTask;
  failures: LinkedFailure[];
  strongestLink: FailureLink;
  /** The checks whose new failures are shown to be the task's. */
  provenCommands: string[];
}

function listCommands(failures: LinkedFailure[]): string[] {
  return [...new Set(failures.map(({ command }) => command))];
}

function isStrongLink(link: FailureLink): boolean {
  return FAILURE_LINKS.indexOf(link) < FAILURE_LINKS.indexOf("related");
}

/** Returns whether `link` is evidence that someone else caused the failure. */
function isExculpatoryLink(link: FailureLink): boolean {
  return FAILURE_LINKS.indexOf(link) > FAILURE_LINKS.indexOf("none");
}

function createSuspect(task: CheckedTask): Suspect {
  const taskPaths = new Set(task.paths);
  const certainPaths = new Set(task.certainPaths);
  const findMentions = createMentionFinder(task.directory, [
    ...new Set([...task.paths, ...(task.changedPaths ?? [])]),
  ]);

  function classifyLink(mentions: FileMentions, verdict: TrialVerdict | undefined): FailureLink {
    if (verdict) return verdict === "joint" ? "related" : verdict;
    const printedPaths = [...mentions.printedPaths];
    if (printedPaths.some((path) => certainPaths.has(path))) return "certainFile";
    if (printedPaths.some((path) => taskPaths.has(path))) return "probableFile";
    if (printedPaths.length > 0) return "othersFile";
    return [...mentions.relatedPaths].some((path) => taskPaths.has(path)) ? "related" : "none";
  }

  const failures = task.regressions.flatMap(({ command, texts }) => {
    const allMentions = texts.map(findMentions);
    // Beside failures that print a file, the other lines of the same check are totals and banners.
    const locatedMentions = allMentions.filter(({ hasLocation }) => hasLocation);
    const relevantMentions = locatedMentions.length > 0 ? locatedMentions : allMentions;
    return relevantMentions.map((mentions) => ({
      command,
      link: classifyLink(mentions, task.verdicts[command]),
      printedPaths: [...mentions.printedPaths],
    }));
  });
  const isOnlyAuthor = task.paths.length > 0 && task.changedPaths?.every((path) => certainPaths.has(path));
  const isAllCertain = task.paths.every((path) => certainPaths.has(path));
  const provenFailures = failures.filter(
    ({ link }) => isOnlyAuthor || link === "certainFile" || (link === "cause" && isAllCertain),
  );
  return {
    task,
    failures,
    strongestLink: FAILURE_LINKS.find((link) => failures.some((failure) => failure.link === link)) ?? "none",
    provenCommands: task.hasBaseline ? listCommands(provenFailures) : [],
  };
}

function isRepairable({ task, strongestLink, provenCommands }: Suspect, suspectCount: number): boolean {
  if (!task.canRepair || task.paths.length === 0 || isExculpatoryLink(strongestLink)) return false;
  if (!task.hasBaseline && strongestLink === "none") return false;
  if (task.hasDeclinedRepair && provenCommands.length === 0) return false;
  const repairLimit = strongestLink !== "none" || suspectCount === 1 ? MAX_REPAIR_COUNT : 1;
  return task.repairCount < repairLimit;
}

function compareRepairOrder(first: Suspect, second: Suspect): number {
  return (
    Number(isStrongLink(second.strongestLink)) - Number(isStrongLink(first.strongestLink)) ||
    first.task.repairCount - second.task.repairCount ||
    FAILURE_LINKS.indexOf(first.strongestLink) - FAILURE_LINKS.indexOf(second.strongestLink)
  );
}

/** Returns the task among `suspects` that is at fault for a failure with an exculpatory link. */
function findResponsibleTask(
  { command, link, printedPaths }: LinkedFailure,
  suspects: Suspect[],
): CheckedTask | undefined {
  const isResponsible = ({ task, provenCommands }: Suspect): boolean => {
    if (link === "cleared") return task.verdicts[command] === "cause";
    return provenCommands.includes(command) && printedPaths.some((path) => task.certainPaths.includes(path));
  };
  return isExculpatoryLink(link) ? suspects.find(isResponsible)?.task : undefined;
}

/** Returns the decision for a suspect once no repair is left to try. */
function decideFinalOutcome({ task, failures, provenCommands }: Suspect, suspects: Suspect[]): CheckDecision {
  if (provenCommands.length > 0) return { type: "failed", commands: provenCommands };
  if (!task.hasBaseline) return { type: "noBaseline", commands: listCommands(failures) };
  const causes: Record<string, string> = {};
  const unexplainedFailures: LinkedFailure[] = [];
  for (const failure of failures) {
    const responsibleTask = findResponsibleTask(failure, suspects);
    if (responsibleTask) causes[failure.command] = responsibleTask.key;
    else unexplainedFailures.push(failure);
  }
  if (unexplainedFailures.length === 0) return { type: "done", causes };
  const commands = listCommands(unexplainedFailures);
  if (unexplainedFailures.every(({ link }) => link === "cleared")) return { type: "cleared", commands };
  const otherPaths = unexplainedFailures.flatMap(({ link, printedPaths }) =>
    link === "othersFile" ? printedPaths : [],
  );
  return { type: "unproven", commands, otherPaths: [...new Set(otherPaths)] };
}

function listSuspects(tasks: CheckedTask[]): Suspect[] {
  return tasks.filter((task) => !task.hasSetupProblem && task.regressions.length > 0).map(createSuspect);
}

/** Returns the checks whose output leaves open whether one of `tasks` is at fault. */
export function listUnclearCommands(tasks: CheckedTask[]): string[] {
  const unclearFailures = listSuspects(tasks).flatMap(({ failures, provenCommands }) =>
    failures.filter(({ command, link }) => !provenCommands.includes(command) && !isExculpatoryLink(link)),
  );
  return listCommands(unclearFailures);
}

/** Returns one decision for each of `tasks`. At most one task repairs at a time, and the other suspects wait. */
export function decideAfterChecks(tasks: CheckedTask[]): CheckDecision[] {
  const suspects = listSuspects(tasks);
  const [repairingSuspect] = suspects
    .filter((suspect) => isRepairable(suspect, suspects.length))
    .sort(compareRepairOrder);
  return tasks.map((task): CheckDecision => {
    if (task.hasSetupProblem) return { type: "setupProblem" };
    const suspect = suspects.find((candidate) => candidate.task === task);
    if (!suspect) return { type: "done" };
    if (repairingSuspect) return { type: suspect === repairingSuspect ? "repair" : "wait" };
    return decideFinalOutcome(suspect, suspects);
  });
}
