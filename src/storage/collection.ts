import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { throwError } from "../base/errors";
import type { ChangeTopic } from "../contracts/change-topic";
import type { ChangeFeed } from "./change-feed";
import type { FileStorage } from "./file-storage";
import { convertOlderRecord } from "./migrations/migrate";
import { getRecordPath, listRecordIds, readEnvelope, serializeRecord, STORAGE_FORMAT } from "./record-file";

/** What all collections share. */
export interface Store {
  files: FileStorage;
  changeFeed: Pick<ChangeFeed, "publish">;
  /** By absolute path, the files that could not be read. They are never overwritten or removed. */
  unreadableRecords: Map<string, "corrupt" | "newer">;
}

/** An absent key matches no record. */
type Key = string | null | undefined;

/** A kind of record, stored as `<directory>/<id>.json`. */
interface CollectionDefinition<Value, Index extends string> {
  directory: string;
  schema: z.ZodType<Value>;
  /** False reads a record from disk at every use. */
  isCached: boolean;
  /** Each topic is published when its part of a record changes. `true` stands for the whole record. */
  topics?: Partial<Record<ChangeTopic, true | ((value: Value) => unknown)>>;
  /** Each function returns the keys under which `listByIndex` finds a record. */
  indexes?: Record<Index, (value: Value) => Key[]>;
}

/** Atomic JSON records with indexes. Records are immutable: change one by saving a modified copy. */
export class Collection<Value extends { id: string }, Index extends string = never> {
  /** Has every stored id. The value is undefined until the record is read, and for an uncached collection. */
  private loadedRecords: Map<string, Value | undefined> | undefined;
  /** An index is built on its first use, and dropped when the keys of a record change. */
  private readonly builtIndexes = new Map<Index, Map<Key, string[]>>();
  private readonly listeners: (() => void)[] = [];

  constructor(
    private readonly store: Store,
    private readonly definition: CollectionDefinition<Value, Index>,
  ) {}

  /** Returns undefined also for an unreadable record. */
  find(id: Key): Value | undefined {
    if (typeof id !== "string" || !this.records.has(id)) return undefined;
    return this.records.get(id) ?? this.readRecord(id);
  }

  list(): Value[] {
    return this.listIds().flatMap((id) => this.find(id) ?? []);
  }

  /** Includes the ids of unreadable records. */
  listIds(): string[] {
    return [...this.records.keys()];
  }

  isUnreadable(id: string): boolean {
    return this.records.has(id) && !this.find(id);
  }

  /** Throws if an unreadable record has the same id. */
  save(value: Value): Value {
    const previous = this.findForWrite(value.id);
    this.store.files.write(this.getPath(value.id), serializeRecord(value));
    this.records.set(value.id, this.definition.isCached ? value : undefined);
    this.publishChange(previous, value);
    return value;
  }

  /** Throws if the record is unreadable. */
  remove(id: string): void {
    if (!this.records.has(id)) return;
    const previous = this.findForWrite(id);
    this.store.files.remove(this.getPath(id));
    this.records.delete(id);
    this.publishChange(previous, undefined);
  }

  removeIfReadable(id: string): void {
    if (!this.isUnreadable(id)) this.remove(id);
  }

  /** Calls `listener` after every save and removal. */
  subscribe(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Returns the records in the order of `list`. */
  protected listByIndex(index: Index, key: Key): Value[] {
    const idsByKey = this.builtIndexes.get(index) ?? this.buildIndex(index);
    return idsByKey.get(key)?.flatMap((id) => this.find(id) ?? []) ?? [];
  }

  private get records(): Map<string, Value | undefined> {
    this.loadedRecords ??= new Map(
      listRecordIds(this.store.files, this.definition.directory).map((id) => [id, undefined]),
    );
    return this.loadedRecords;
  }

  private getPath(id: string): string {
    return getRecordPath(this.definition.directory, id);
  }

  private getAbsolutePath(id: string): string {
    return join(this.store.files.root, this.getPath(id));
  }

  private readRecord(id: string): Value | undefined {
    if (this.store.unreadableRecords.has(this.getAbsolutePath(id))) return undefined;
    const { files } = this.store;
    const { directory, schema, isCached } = this.definition;
    const envelope = readEnvelope(files, this.getPath(id));
    if (!envelope) return this.markUnreadable(id, "corrupt");
    if (envelope.format > STORAGE_FORMAT) return this.markUnreadable(id, "newer");
    const isCurrent = envelope.format === STORAGE_FORMAT;
    const value = schema.safeParse(
      isCurrent ? envelope.value : convertOlderRecord(files, directory, envelope),
    ).data;
    if (!value) return this.markUnreadable(id, "corrupt");
    if (isCached) this.records.set(id, value);
    return value;
  }

  /** The record is reported to the user, and is never read, overwritten or removed again by this process. */
  markUnreadable(id: string, cause: "corrupt" | "newer"): undefined {
    this.records.set(id, undefined);
    this.store.unreadableRecords.set(this.getAbsolutePath(id), cause);
    this.store.changeFeed.publish("notices");
    return undefined;
  }

  private findForWrite(id: string): Value | undefined {
    const value = this.find(id);
    if (!value && this.records.has(id)) throwError("recordUnreadable", { file: this.getAbsolutePath(id) });
    return value;
  }

  private buildIndex(index: Index): Map<Key, string[]> {
    const idsByKey = new Map<Key, string[]>();
    for (const value of this.list()) {
      for (const key of new Set(this.definition.indexes?.[index](value))) {
        if (!key) continue;
        const ids = idsByKey.get(key) ?? [];
        ids.push(value.id);
        idsByKey.set(key, ids);
      }
    }
    this.builtIndexes.set(index, idsByKey);
    return idsByKey;
  }

  private publishChange(previous: Value | undefined, next: Value | undefined): void {
    const { indexes, topics = {} } = this.definition;
    function hasChanged(selectPart: true | ((value: Value) => unknown) | undefined): boolean {
      if (!previous || !next) return true;
      if (typeof selectPart !== "function") return !isDeepStrictEqual(previous, next);
      return !isDeepStrictEqual(selectPart(previous), selectPart(next));
    }
    for (const index of this.builtIndexes.keys()) {
      if (hasChanged(indexes?.[index])) this.builtIndexes.delete(index);
    }
    for (const topic of Object.keys(topics) as ChangeTopic[]) {
      if (hasChanged(topics[topic])) this.store.changeFeed.publish(topic);
    }
    for (const listener of this.listeners) listener();
  }
}
