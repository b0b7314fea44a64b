import { throwError } from "../../base/errors";
import { isBlank, isRecord } from "../../base/values";
import type { Teammate } from "../../domain/teammate";
import type { LocalizedMessage } from "../../i18n/message";
import { normalizeKey } from "../../team-file/keys";
import { RESTRICTION_LINE_PATTERN } from "./restrictions";

export type AgentField = [key: string, value: unknown];

/** An item of a list, with its arguments if it has any, such as `Read` or `Bash(git log, git diff)`. */
const LIST_ITEM_PATTERN = /[^\s,;()[\]"']+(\([^)]*\))?/g;

/** The settings that are particular to the format of an agent file. */
export interface ParsedAgentFile {
  settings: Partial<Teammate>;
  notes: LocalizedMessage[];
  /** Has the fields that the format's parser did not consume. */
  fields: FieldReader;
}

/** Reads an agent file's fields by normalized key. Reading a field consumes it, so the unread ones can be reported. */
export class FieldReader {
  private readonly unreadFieldsByKey = new Map<string, AgentField>();

  /** `sourceText` is the text from which `fields` were parsed. Throws if two fields have the same key. */
  constructor(fields: AgentField[], sourceText: string) {
    for (const [key, value] of fields) {
      if (this.unreadFieldsByKey.has(normalizeKey(key))) throwError("duplicateKey", { field: key });
      this.unreadFieldsByKey.set(normalizeKey(key), [key, value]);
    }
    // A restriction that is nested under another key, by its indentation or a table header, was still intended.
    for (const [, key = ""] of sourceText.matchAll(RESTRICTION_LINE_PATTERN)) {
      if (!this.unreadFieldsByKey.has(normalizeKey(key))) {
        this.unreadFieldsByKey.set(`nested ${key}`, [key, true]);
      }
    }
  }

  /** Returns an empty string if the field is absent. */
  readText(key: string): string {
    const values = this.consumeValues(key) ?? [];
    return values.join(", ").normalize("NFC").trim();
  }

  /** Returns null if the field is absent, which differs from an empty list: for `tools`, it means all tools. */
  readList(key: string): string[] | null {
    const values = this.consumeValues(key);
    if (!values) return null;
    return values.join().match(LIST_ITEM_PATTERN) ?? [];
  }

  /** Omits blank fields. */
  listUnreadFields(): AgentField[] {
    return [...this.unreadFieldsByKey.values()].filter(([, value]) => !isBlank(value));
  }

  /** Returns undefined for a blank field, and for one that contains a mapping, which stays unread. */
  private consumeValues(key: string): string[] | undefined {
    const value = this.unreadFieldsByKey.get(normalizeKey(key))?.[1];
    const values = [value].flat();
    if (values.some(isRecord)) return undefined;
    this.unreadFieldsByKey.delete(normalizeKey(key));
    return isBlank(value) ? undefined : values.map(String);
  }
}
