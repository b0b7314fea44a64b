// The dependencies between the tasks of a job.
import type { Job, JobTask, Task } from "./model";
import { hasEnded, isCancelRequested } from "./task";

export function listDependencies({ job, task }: JobTask): Task[] {
  return job.tasks.filter(({ key }) => task.dependsOn.includes(key));
}

function preventsDependents(task: Task): boolean {
  return isCancelRequested(task) || (hasEnded(task) && task.status.state !== "done");
}

/** Returns the keys of the open tasks that depend, directly or not, on one that has ended without being done. */
export function findBlockedTaskKeys(job: Job): Set<string> {
  const blockedKeys = new Set<string>();
  const blockingKeys = new Set(job.tasks.filter(preventsDependents).map(({ key }) => key));
  if (blockingKeys.size === 0) return blockedKeys;
  const dependentKeys = new Map(job.tasks.map(({ key }): [string, string[]] => [key, []]));
  for (const { key, dependsOn } of job.tasks.filter((task) => !hasEnded(task))) {
    for (const dependencyKey of dependsOn) dependentKeys.get(dependencyKey)?.push(key);
  }
  // Iterating over a set also visits the keys that the loop adds.
  for (const blockingKey of blockingKeys) {
    for (const key of dependentKeys.get(blockingKey) ?? []) {
      blockedKeys.add(key);
      blockingKeys.add(key);
    }
  }
  return blockedKeys;
}

/** Returns a dependency cycle among `tasks`, as keys with the first repeated at the end. */
export function findCycle(tasks: Pick<Task, "key" | "dependsOn">[]): string[] | undefined {
  const dependencyKeys = new Map(tasks.map(({ key, dependsOn }) => [key, dependsOn]));
  const acyclicKeys = new Set<string>();
  function search(keys: string[], path: string[]): string[] | undefined {
    for (const key of keys) {
      if (acyclicKeys.has(key)) continue;
      if (path.includes(key)) return [...path.slice(path.indexOf(key)), key];
      const cycle = search(dependencyKeys.get(key) ?? [], [...path, key]);
      if (cycle) return cycle;
      acyclicKeys.add(key);
    }
    return undefined;
  }
  return search([...dependencyKeys.keys()], []);
}
