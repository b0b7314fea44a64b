// Converts one record of any collection from format 1 to format 2.
import { z } from "zod";
import type { FileStorage } from "../../file-storage";
import { getRecordPath, readEnvelope, STORAGE_FORMAT, type Envelope } from "../../record-file";
import { format1JobSchema, format1ResultSchema } from "./job-schemas";
import { convertJob } from "./jobs";
import {
  format1ConversationSchema,
  format1DefaultsSchema,
  format1DraftSchema,
  format1LeadSchema,
  format1LibraryEntrySchema,
  format1PlannerSchema,
  format1ProposalSchema,
  format1TeammateDraftSchema,
  UNCHANGED_RECORD_SCHEMAS,
  type Format1Proposal,
} from "./record-schemas";
import { convertConversation, convertLead, convertSession } from "./sessions";

/** Returns undefined if `value` is not a valid record of format 1. */
type Converter = (value: unknown) => object | undefined;

function defineConverter<OldRecord>(
  schema: z.ZodType<OldRecord>,
  convert: (record: OldRecord) => object,
): Converter {
  return (value) => {
    const { success, data } = schema.safeParse(value);
    return success ? convert(data) : undefined;
  };
}

/** Returns the record in the current format, whichever format its file has, or undefined if it is unreadable. */
export function findConvertedRecord(
  files: FileStorage,
  directory: string,
  id: string | null | undefined,
): unknown {
  const envelope = id ? readEnvelope(files, getRecordPath(directory, id)) : undefined;
  if (!envelope) return undefined;
  return envelope.format === STORAGE_FORMAT ? envelope.value : convertRecord(directory, envelope);
}

function renameProjectDirectories({ places, ...fields }: { places: string[] }): object {
  return { ...fields, projectDirectories: places };
}

function convertProposal({ value, ref, first, ...fields }: Format1Proposal): object {
  const draft = fields.kind === "teammate" ? format1TeammateDraftSchema.safeParse(value).data : undefined;
  const result = draft ? renameProjectDirectories(draft) : value;
  return { ...fields, result, messageId: ref, firstResponse: first };
}

const CONVERTERS: Record<string, Converter | undefined> = {
  conversations: defineConverter(format1ConversationSchema, convertConversation),
  defaults: defineConverter(format1DefaultsSchema, ({ id, controls }) => ({
    id,
    delegationSettings: controls,
  })),
  drafts: defineConverter(format1DraftSchema, ({ clean, ...fields }) => ({ ...fields, isUnmodified: clean })),
  history: defineConverter(format1JobSchema, convertJob),
  jobs: defineConverter(format1JobSchema, (job) => ({ ...convertJob(job), revision: 0 })),
  leads: defineConverter(format1LeadSchema, convertLead),
  library: defineConverter(format1LibraryEntrySchema, renameProjectDirectories),
  planners: defineConverter(format1PlannerSchema, (session) => ({
    ...convertSession(session),
    id: session.id,
  })),
  proposals: defineConverter(format1ProposalSchema, convertProposal),
  // `ResultSplitter` has moved the file to the id of its attempt, and stored its changes apart.
  reports: defineConverter(format1ResultSchema, ({ id, text }) => ({ id, text })),
  ...Object.fromEntries(
    Object.entries(UNCHANGED_RECORD_SCHEMAS).map(([directory, schema]) => [
      directory,
      defineConverter<object>(schema, (record) => record),
    ]),
  ),
};

/** The collections of format 1. */
export const RECORD_DIRECTORIES = Object.keys(CONVERTERS);

/** Returns the record in format 2, or undefined unless `envelope` holds a valid format 1 record of `directory`. */
export function convertRecord(directory: string, envelope: Envelope): object | undefined {
  return envelope.format === 1 ? CONVERTERS[directory]?.(envelope.value) : undefined;
}
