import { z } from "zod";
import type { Consent, Enforcement } from "../domain/permissions";
import { teammateSchema } from "../domain/teammate";
import { defineContract } from "./define-contract";

export const grantConsentsRpc = defineContract(
  "consents.grant",
  z.object({ ids: z.array(z.string().min(1).max(200)) }),
).returns();

export interface PermissionsPreview {
  /** That of the teammate's editing agent, or of its read-only agent if it cannot edit. */
  enforcement: Enforcement;
  /** The label of the mode that this agent starts in. */
  mode: string | null;
  /** The missing consents, including those of the read-only agent, because any teammate may be asked to review. */
  consents: Consent[];
}

/** Takes a draft, which needs no name yet. Fails for a provider, model or effort that this host lacks. */
export const previewPermissionsRpc = defineContract(
  "authority.preview",
  z.object({
    teammate: teammateSchema.extend({ name: z.string().default("") }),
    /** The directory that the teammate's `folders` are relative to; null for a teammate with no project. */
    directory: z.string().nullable(),
  }),
).returns<PermissionsPreview>();
