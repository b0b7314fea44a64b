import { z } from "zod";
import type { McpServerConfig } from "../host/sdk/types";
import type { LocalizedMessage } from "../i18n/message";

/** What one agent may do. It is fixed when the agent is created. All paths are real and absolute. */
export const agentPermissionsSchema = z.object({
  canWrite: z.boolean(),
  /** The checkout that the agent works in. */
  directory: z.string(),
  /** The paths that the agent owns; `[directory]` if it owns the whole checkout. */
  writePaths: z.array(z.string()),
  /** Further paths that the agent may write, such as build output. */
  buildPaths: z.array(z.string()),
  isConfined: z.boolean(),
  /** The project's checks, which an ACP agent may run without asking. */
  allowedCommands: z.array(z.string()),
});
export type AgentPermissions = z.infer<typeof agentPermissionsSchema>;

export interface McpGrant {
  name: string;
  server: McpServerConfig;
  /** The tools that run without a permission request. */
  preapproved: string[];
}

/** The user's approval, once per host, of a mode that never asks or of a limit that nothing enforces. */
export interface Consent {
  id: string;
  question: LocalizedMessage;
}

/** How far a limit is enforced on this host. */
export interface Enforcement {
  level: "enforced" | "partly" | "checked";
  /** What is not enforced, and how to fix that where possible. */
  notes: LocalizedMessage[];
}
