import { hashJson } from "../base/ids";
import { parseContent, type TeamFileContent } from "./content";

/** In characters. A typical team file takes about 5,000. */
const DEFAULT_CAPACITY = 8_000_000;

interface CacheEntry {
  content: TeamFileContent;
  size: number;
}

/** Parsed team files by the hash of their text. Beyond `capacity`, the least recently used are evicted. */
export class ContentCache {
  /** In order of use, the most recent last. */
  private readonly entriesByKey = new Map<string, CacheEntry>();
  private totalSize = 0;

  constructor(private readonly capacity = DEFAULT_CAPACITY) {}

  /** Callers share the result, and must not modify it. */
  getContent(text: string, isJson: boolean): TeamFileContent {
    const key = hashJson([isJson, text]);
    const entry = this.entriesByKey.get(key) ?? createEntry(text, isJson);
    this.removeEntry(key);
    this.entriesByKey.set(key, entry);
    this.totalSize += entry.size;
    for (const oldestKey of this.entriesByKey.keys()) {
      if (this.totalSize <= this.capacity) break;
      this.removeEntry(oldestKey);
    }
    return entry.content;
  }

  private removeEntry(key: string): void {
    this.totalSize -= this.entriesByKey.get(key)?.size ?? 0;
    this.entriesByKey.delete(key);
  }
}

function createEntry(text: string, isJson: boolean): CacheEntry {
  const content = parseContent(text, isJson);
  // The text counts too, because a string that was sliced from it keeps all of it in memory.
  return { content, size: text.length + JSON.stringify(content).length };
}
