// The form into which each adapter parses its provider's permission requests.
import { z } from "zod";
import type { PermissionRequest } from "../host/sdk/types";

/** Empty `paths` mean a write whose targets are not all known. */
export type RequestedOperation = { type: "write"; paths: string[] } | { type: "run"; commands: string[] };

export const requestPathSchema = z.string().min(1);

export function createWriteOperation(paths: (string | undefined)[]): RequestedOperation {
  return { type: "write", paths: paths.filter((path) => path !== undefined) };
}

export function createRunOperation(commands: string[]): RequestedOperation {
  return { type: "run", commands };
}

/** Returns the schema of a request for one of `toolNames`, whose input has `inputShape`. */
export function createToolRequestSchema<Shape extends z.ZodRawShape>(toolNames: string[], inputShape: Shape) {
  return z.object({ name: z.enum(toolNames), input: z.object(inputShape) });
}

/** An ACP agent chooses the ids of its actions, and only the raw request has their kinds. */
const rawRequestSchema = z.object({ options: z.array(z.object({ kind: z.string(), optionId: z.string() })) });

/** Returns the id of the action that answers this call only, if `request` offers one. */
export function findOnceActionId(request: PermissionRequest, behavior: "allow" | "deny"): string | undefined {
  const expectedKind = behavior === "allow" ? "allow_once" : "reject_once";
  const options = rawRequestSchema.safeParse(request.metadata?.rawRequest).data?.options;
  if (options) return options.find(({ kind }) => kind === expectedKind)?.optionId;
  const expectedIds = behavior === "allow" ? [expectedKind, "once"] : [expectedKind];
  return request.actions?.find(({ id }) => expectedIds.includes(id))?.id;
}
