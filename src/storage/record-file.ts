// The file of one record: `<directory>/<id>.json`, holding `{ "format": <number>, "value": <record> }`.
import { join } from "node:path";
import { unescape } from "node:querystring";
import { z } from "zod";
import type { FileStorage } from "./file-storage";

export const STORAGE_FORMAT = 2;

const FILE_EXTENSION = ".json";

const envelopeSchema = z.object({ format: z.number(), value: z.unknown() });
export type Envelope = z.infer<typeof envelopeSchema>;

export function getRecordPath(directory: string, id: string): string {
  return join(directory, encodeURIComponent(id) + FILE_EXTENSION);
}

export function listRecordIds(files: FileStorage, directory: string): string[] {
  return files
    .list(directory)
    .filter((name) => name.endsWith(FILE_EXTENSION))
    .map((name) => unescape(name.slice(0, -FILE_EXTENSION.length)));
}

/** Returns undefined if the file at `path` is missing, cannot be read or has no envelope. */
export function readEnvelope(files: FileStorage, path: string): Envelope | undefined {
  try {
    return envelopeSchema.parse(JSON.parse(files.read(path)));
  } catch {
    return undefined;
  }
}

export function serializeRecord(value: unknown): string {
  return JSON.stringify({ format: STORAGE_FORMAT, value });
}
