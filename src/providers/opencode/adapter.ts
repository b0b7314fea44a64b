import { z } from "zod";
import type { ProviderAdapter } from "../adapter";
import {
  createRunOperation,
  createToolRequestSchema,
  createWriteOperation,
  requestPathSchema,
} from "../requests";
import { removeGuardPrefix } from "./guard";
import { buildOpenCodeConfig } from "./launch-config";
import { isRestrictedByOpenCodeConfig } from "./rules";

const absentSchema = z.never().optional();

/** The `filepath` of a patch is several paths joined into one string, so only `files` is read. */
const patchRequestSchema = createToolRequestSchema(["edit"], {
  metadata: z.object({
    files: z.array(z.object({ filePath: requestPathSchema, movePath: requestPathSchema.optional() })),
  }),
}).transform(({ input }) =>
  createWriteOperation(input.metadata.files.flatMap(({ filePath, movePath }) => [filePath, movePath])),
);

const editRequestSchema = createToolRequestSchema(["edit"], {
  metadata: z.object({ filepath: requestPathSchema, files: absentSchema }),
}).transform(({ input }) => createWriteOperation([input.metadata.filepath]));

const shellRequestSchema = createToolRequestSchema(["bash"], { command: z.string() }).transform(({ input }) =>
  createRunOperation([removeGuardPrefix(input.command)]),
);

/** Of a request of OpenCode 2, Paseo passes on only the files, or the parts of the command, one on each line. */
const version2RequestSchema = z
  .object({
    name: z.enum(["edit", "shell"]),
    description: z.string().min(1),
    input: absentSchema,
    metadata: absentSchema,
  })
  .transform(({ name, description }) => {
    const lines = description.split("\n");
    return name === "edit" ? createWriteOperation(lines) : createRunOperation(lines);
  });

export const OPENCODE_ADAPTER: ProviderAdapter = {
  confinementSupport: "anyPaths",
  mcpSupport: "preapproved",
  supportsSystemPrompt: true,
  isPreferredForPlanning: true,
  patchToolName: "apply_patch",
  buildRestrictedConfig: buildOpenCodeConfig,
  requestSchema: z.union([patchRequestSchema, editRequestSchema, shellRequestSchema, version2RequestSchema]),
  isReservedForUser: isRestrictedByOpenCodeConfig,
};
