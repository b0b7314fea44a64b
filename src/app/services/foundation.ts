import type { RunInBackground } from "../../base/background";
import type { Clock } from "../../base/clock";
import { KeyedMutex } from "../../base/locks";
import { StepRunner } from "../../base/step-runner";
import type { WriteJournal } from "../../changes/journal/write-journal";
import type { RunCheck } from "../../domain/checks";
import type { SnapshotService } from "../../git/snapshots/service";
import type { Host } from "../../host/adapter";
import type { Translate } from "../../i18n/message";
import type { Sandbox } from "../../providers/launch-types";
import { ChangeFeed } from "../../storage/change-feed";
import type { Store } from "../../storage/collection";
import { createRepositories } from "../../storage/create-repositories";
import type { FileStorage } from "../../storage/file-storage";

/** The outside world. The fault simulation supplies its own. */
export interface Platform {
  clock: Clock;
  detectSandbox: () => Promise<Sandbox>;
  files: FileStorage;
  /** Returns null while the port is taken. */
  getMcpUrl: () => string | null;
  host: Host;
  runCheck: RunCheck;
  runInBackground: RunInBackground;
  /** Aborts when the plugin stops. */
  signal: AbortSignal;
  snapshots: SnapshotService;
  translate: Translate;
  writeJournal: WriteJournal;
}

export function createFoundation(platform: Platform) {
  const { files } = platform;
  const changeFeed = new ChangeFeed();
  const locks = new KeyedMutex();
  const store: Store = { files, changeFeed, unreadableRecords: new Map() };
  return {
    ...platform,
    ...createRepositories(store),
    changeFeed,
    dataDirectory: files.root,
    locks,
    stepRunner: new StepRunner({
      ...platform,
      locks,
      onPersistentErrorsChanged: () => changeFeed.publish("notices"),
    }),
    unreadableRecords: store.unreadableRecords,
  };
}

export type Foundation = ReturnType<typeof createFoundation>;
