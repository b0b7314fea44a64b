import { join } from "node:path";
import type { FileStorage } from "../file-storage";

const STAGING_DIRECTORY = "migration";

/**
 * Collects changes to the data directory, and applies them once all have been written. Applying them writes no data.
 */
export class StagingArea {
  private readonly writtenPaths = new Set<string>();
  private readonly destinationPathsBySource = new Map<string, string>();
  private readonly removedPaths = new Set<string>();

  constructor(private readonly files: FileStorage) {}

  /** Reuses an identical file from an interrupted run, so that repeated runs make progress on a slow disk. */
  stageWrite(path: string, text: string): void {
    const stagedPath = join(STAGING_DIRECTORY, path);
    if (this.findText(stagedPath) !== text) this.files.write(stagedPath, text);
    this.writtenPaths.add(path);
  }

  stageMove(sourcePath: string, destinationPath: string): void {
    this.destinationPathsBySource.set(sourcePath, destinationPath);
  }

  stageRemoval(path: string): void {
    this.removedPaths.add(path);
  }

  /** Applies the writes first, because a file that is moved or removed may be the source of one. */
  commit(): void {
    for (const path of this.writtenPaths) this.files.move(join(STAGING_DIRECTORY, path), path);
    for (const [sourcePath, destinationPath] of this.destinationPathsBySource) {
      this.files.move(sourcePath, destinationPath);
    }
    for (const path of this.removedPaths) this.files.remove(path);
  }

  /** Also removes what an interrupted run left, which may be the copy of a record that has been deleted since. */
  clear(): void {
    this.files.remove(STAGING_DIRECTORY);
  }

  private findText(path: string): string | undefined {
    try {
      return this.files.read(path);
    } catch {
      return undefined;
    }
  }
}
