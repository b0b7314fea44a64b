// The marker file records that the data directory has been migrated, so that a start need not read every record.
import { z } from "zod";
import type { FileStorage } from "../file-storage";
import { readEnvelope, serializeRecord, STORAGE_FORMAT } from "../record-file";

const MARKER_PATH = "migrated.json";

const recordLocationSchema = z.object({ directory: z.string(), id: z.string() });
export type RecordLocation = z.infer<typeof recordLocationSchema>;

const markerSchema = z.object({
  /** The records that were unreadable or missing. Each start checks whether one can be migrated now. */
  skippedRecords: z.array(recordLocationSchema),
});
type Marker = z.infer<typeof markerSchema>;

export function readMarker(files: FileStorage): Marker | undefined {
  const envelope = readEnvelope(files, MARKER_PATH);
  return envelope?.format === STORAGE_FORMAT ? markerSchema.safeParse(envelope.value).data : undefined;
}

/** A failure is only logged: without the marker, the next start reads every record again. */
export function writeMarker(files: FileStorage, skippedRecords: RecordLocation[]): void {
  try {
    files.write(MARKER_PATH, serializeRecord({ skippedRecords }));
  } catch (error) {
    console.error(error);
  }
}

/** Makes the next start read every record. A failure is only logged, because a record is also converted when read. */
export function removeMarker(files: FileStorage): void {
  try {
    files.remove(MARKER_PATH);
  } catch (error) {
    console.error(error);
  }
}
