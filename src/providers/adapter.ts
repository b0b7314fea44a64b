import type { z } from "zod";
import type { ConfinementSupport } from "../domain/provider";
import type { AgentUsage } from "../host/sdk/types";
import type { LaunchConfigBuilder } from "./launch-types";
import type { RequestedOperation } from "./requests";

/** All that is particular to one provider. */
export interface ProviderAdapter {
  confinementSupport: ConfinementSupport;
  /** `preapproved`: Paseo also accepts a `toolPolicy` for the provider. `none` includes those that need an add-on. */
  mcpSupport: "preapproved" | "plain" | "none";
  supportsSystemPrompt: boolean;
  /** The provider saves no session before the first message, and Paseo before 0.15 cannot reopen such an agent. */
  requiresInitialMessage?: boolean;
  /** The provider can enforce the read-only access that a planner has. */
  isPreferredForPlanning?: boolean;
  /** The fields that add up to a turn's tokens. Absent if the provider's figures cover only the last model call. */
  turnTokenFields?: (keyof AgentUsage)[];
  /** The tool whose edits arrive as a patch instead of as old and new text. */
  patchToolName?: string;
  /** Whether the plugin allows the project's checks without asking the user. A check can write anywhere. */
  shouldAllowChecks?: boolean;
  /** Builds the launch settings of a read-only or confined agent. test/engines/ runs them on the real provider. */
  buildRestrictedConfig: LaunchConfigBuilder;
  /** Parses the provider's permission requests. A request that does not match is left to the user. */
  requestSchema: z.ZodType<RequestedOperation>;
  /**
   * Returns whether the provider's own settings for the checkout at `directory` reserve `operation` for the user.
   * A request does not say which rule raised it. Throws if the settings are unreadable.
   */
  isReservedForUser?(operation: RequestedOperation, directory: string, cwd: string): boolean;
  /** Returns whether the answer of a completed turn is an error message of the provider. */
  isErrorText?(answer: string): boolean;
}
