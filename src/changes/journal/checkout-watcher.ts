// Watches the directories of one checkout, and reports each write to its listeners.
import { watch, type FSWatcher, type Stats } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { createId } from "../../base/ids";
import { tryStat } from "../../git/files";
import { toRelativePath } from "../paths";

/** macOS and Windows watch a tree with one handle. On Linux, Node would add one for each file, ignored ones too. */
const HAS_RECURSIVE_WATCH = process.platform !== "linux";
/** The user's other programs share the system's limit on watches. */
const MAX_WATCHED_DIRECTORIES = 10_000;
const UNWATCHED_PATH_PATTERN = /(^|\/)(\.git|node_modules)\//;

export interface FileWrite {
  time: number;
  isRemoval: boolean;
}

/** `path` is relative to the checkout. */
type WriteListener = (path: string, write: FileWrite) => void;

function hasParentName(path: string): boolean {
  return basename(path) === basename(dirname(path));
}

export class CheckoutWatcher {
  readonly listeners = new Set<WriteListener>();
  isStarted = false;
  private readonly id = createId();
  private readonly watchersByDirectory = new Map<string, FSWatcher>();
  /** The entries seen so far that have their parent directory's name, such as `cli/cli`. */
  private readonly pathsWithParentName = new Set<string>();
  private isIgnored: (path: string) => boolean = () => false;
  private pendingScans: Promise<void> = Promise.resolve();
  private hasUnwatchedDirectory = false;
  private eventCount = 0;

  constructor(private readonly rootDirectory: string) {}

  /** `isIgnored` takes a directory's relative path with a trailing slash. A later call replaces it. */
  async start(isIgnored: (path: string) => boolean): Promise<void> {
    this.isIgnored = isIgnored;
    this.closeWatchers((directory) => this.isExcluded(directory));
    this.enqueueScan(this.rootDirectory, { isNew: false });
    await this.pendingScans;
    this.isStarted = true;
  }

  stop(): void {
    this.closeWatchers(() => true);
  }

  /** Resolves once the directories that have appeared so far are scanned. */
  flush(): Promise<void> {
    return this.pendingScans;
  }

  /** Returns a value that changes with every write, or undefined if a write could go unnoticed. */
  getVersion(): string | undefined {
    const isWatchingAll =
      this.isStarted && !this.hasUnwatchedDirectory && this.watchersByDirectory.has(this.rootDirectory);
    // Only inotify has queued its event by the time that a write returns.
    return isWatchingAll && !HAS_RECURSIVE_WATCH ? `${this.id} ${this.eventCount}` : undefined;
  }

  private isExcluded(directory: string): boolean {
    const path = `${toRelativePath(this.rootDirectory, directory)}/`;
    return directory !== this.rootDirectory && (UNWATCHED_PATH_PATTERN.test(path) || this.isIgnored(path));
  }

  private closeWatchers(shouldClose: (directory: string) => boolean): void {
    for (const [directory, watcher] of this.watchersByDirectory) {
      if (!shouldClose(directory)) continue;
      watcher.close();
      this.watchersByDirectory.delete(directory);
    }
  }

  /** Uses the file's change time, because the event may have waited in a queue. */
  private publishWrite(path: string, stats: Stats | undefined): void {
    const time = (stats ?? tryStat(dirname(path)))?.ctimeMs ?? Date.now();
    const relativePath = toRelativePath(this.rootDirectory, path);
    for (const listener of this.listeners) listener(relativePath, { time, isRemoval: !stats });
  }

  private registerEntry(path: string): void {
    if (hasParentName(path)) this.pathsWithParentName.add(path);
  }

  /** inotify reports an event of a watched directory itself as an event of an entry with the directory's name. */
  private isDirectorySelfEvent(path: string): boolean {
    return !HAS_RECURSIVE_WATCH && hasParentName(path) && !this.pathsWithParentName.has(path);
  }

  private handleEvent(path: string, eventType: string): void {
    this.eventCount += 1;
    if (HAS_RECURSIVE_WATCH && this.isExcluded(dirname(path))) return;
    const stats = tryStat(path);
    if (stats) this.registerEntry(path);
    if (this.isDirectorySelfEvent(path)) return;
    if (!stats?.isDirectory()) this.publishWrite(path, stats);
    if (HAS_RECURSIVE_WATCH || eventType !== "rename") return;
    // A watch follows its directory to a new name, and ends when the directory is removed.
    if (this.watchersByDirectory.has(path)) {
      this.closeWatchers((directory) => (directory + sep).startsWith(path + sep));
    }
    if (stats?.isDirectory()) this.enqueueScan(path, { isNew: true });
  }

  private enqueueScan(directory: string, { isNew }: { isNew: boolean }): void {
    this.pendingScans = this.pendingScans.then(() => this.watchTree(directory, isNew));
  }

  /** If `isNew` is true, the files in `directory` may have been written before the watch began. */
  private async watchTree(directory: string, isNew: boolean): Promise<void> {
    if (this.watchersByDirectory.has(directory) || this.isExcluded(directory)) return;
    if (this.watchersByDirectory.size >= MAX_WATCHED_DIRECTORIES) {
      this.hasUnwatchedDirectory = true;
      return;
    }
    try {
      const options = { persistent: false, recursive: HAS_RECURSIVE_WATCH };
      const watcher = watch(directory, options, (eventType, name) => {
        if (name) this.handleEvent(join(directory, name), eventType);
      });
      watcher.on("error", () => this.closeWatchers((watchedDirectory) => watchedDirectory === directory));
      this.watchersByDirectory.set(directory, watcher);
      if (HAS_RECURSIVE_WATCH) return;
      const entries = await readdir(directory, { withFileTypes: true });
      const subtreeScans = entries.map(async (entry) => {
        const path = join(directory, entry.name);
        this.registerEntry(path);
        if (entry.isDirectory()) await this.watchTree(path, isNew);
        else if (isNew) this.publishWrite(path, tryStat(path));
      });
      await Promise.all(subtreeScans);
    } catch {
      // The directory was removed or is unreadable, or the system has no watch left. Its writes stay unobserved.
      this.hasUnwatchedDirectory ||= tryStat(directory) !== undefined;
    }
  }
}
