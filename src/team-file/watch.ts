import { watch } from "node:fs";
import { join } from "node:path";
import type { Clock } from "../base/clock";
import { AGENTS_DIRECTORY, TEAMS_DIRECTORY } from "./locations";

/** An editor or git changes a file in several steps. */
const NOTIFICATION_DELAY_MS = 100;

/** The directories on the path to a team file, and the names that matter in each. */
const NAME_PATTERNS_BY_DIRECTORY = {
  ".": /^\.agents$/,
  [AGENTS_DIRECTORY]: /^team(s|\.json)$/,
  [TEAMS_DIRECTORY]: /./,
};

interface TeamFileWatcherDependencies {
  clock: Pick<Clock, "schedule">;
  onChange: () => void;
}

/** Reports changes to the team files of projects. */
export class TeamFileWatcher {
  private readonly watchedRoots = new Set<string>();

  constructor(private readonly dependencies: TeamFileWatcherDependencies) {}

  /**
   * Reports the next change to the team files under `root`, and no later one. Call it again before each read, because
   * the change may have created or replaced a directory.
   */
  watchNextChange(root: string): void {
    const { clock, onChange } = this.dependencies;
    if (this.watchedRoots.has(root)) return;
    const controller = new AbortController();
    const handleChange = (): void => {
      controller.abort();
      this.watchedRoots.delete(root);
      clock.schedule(NOTIFICATION_DELAY_MS, onChange);
    };
    for (const [directory, namePattern] of Object.entries(NAME_PATTERNS_BY_DIRECTORY)) {
      try {
        const watcher = watch(join(root, directory), { persistent: false, signal: controller.signal });
        watcher.on("change", (_eventType, name) => {
          if (namePattern.test(String(name ?? ""))) handleChange();
        });
        watcher.on("error", handleChange);
        this.watchedRoots.add(root);
      } catch {
        // The directory does not exist yet, or the system's watch limit is reached. Refresh still reads the files.
      }
    }
  }
}
