import { createMessage } from "../../i18n/message";
import { createEnforcement, listSandboxLimitations, listSettingsLeaks } from "../enforcement";
import type { LaunchRequest, PartialLaunchConfig, Sandbox } from "../launch-types";
import { getWriteLayout } from "../write-layout";
import { isNetworkAllowed, listConfigDirectories, listFilesWithAllowRules } from "./settings";

/** Under `never` a connector's tools would fail. This policy lets them ask, and still nothing may leave the sandbox. */
const CONNECTOR_APPROVAL_POLICY = {
  granular: { mcp_elicitations: true, sandbox_approval: false, rules: false },
};

/**
 * Without `network_access` a test cannot listen on a port. Behind this proxy, which allows no domain, a command can do
 * no more than that. Unix sockets stay closed: on Linux Codex opens all or none, and Docker's would escape the sandbox.
 */
const LOCAL_NETWORK_PROXY = { enabled: true, allow_local_binding: true };

const REQUIRED_MODE_ID = "auto";

/** Options override the mode. A request to patch names no path, so the user decides what the sandbox cannot open. */
export function buildCodexConfig(
  { provider, permissions, mcp }: LaunchRequest,
  sandbox: Sandbox,
): PartialLaunchConfig {
  const { workingDirectory, files, directories } = getWriteLayout(permissions, sandbox);
  const cwd = workingDirectory ?? permissions.directory;
  const configDirectories = listConfigDirectories(permissions.directory, cwd);
  const mayEscalate = sandbox.state !== "works" || files.length > 0;
  const areGrantsPreapproved = mcp.every(({ preapproved }) => preapproved.length > 0);
  const sandboxedPolicy = areGrantsPreapproved ? "never" : CONNECTOR_APPROVAL_POLICY;
  const needsProxy = workingDirectory !== undefined && !isNetworkAllowed(configDirectories);
  const options = {
    sandbox_mode: workingDirectory ? "workspace-write" : "read-only",
    approval_policy: mayEscalate ? "on-request" : sandboxedPolicy,
    // Set even if `directories` is empty, because the roots in the user's settings would apply otherwise.
    sandbox_workspace_write: { writable_roots: directories, exclude_slash_tmp: true, network_access: true },
    // Paseo has no option that turns subagents off. Those of version 1 inherit this sandbox and approval policy.
    features: { multi_agent_v2: false, ...(needsProxy && { network_proxy: LOCAL_NETWORK_PROXY }) },
  };

  const leaks = listSettingsLeaks(
    "widenedSandbox",
    provider,
    configDirectories.flatMap(listFilesWithAllowRules),
  );
  const limitations = listSandboxLimitations(sandbox);
  if (files.length > 0) limitations.push(createMessage("authority.note.filesAsk"));
  limitations.push(...leaks.map(({ note }) => note));
  const remarks = [createMessage("authority.note.subagents")];
  if (needsProxy) remarks.push(createMessage("authority.note.localNetwork"));
  return {
    cwd,
    requiredDirectories: directories,
    config: { modeId: REQUIRED_MODE_ID, options },
    requiredModeId: REQUIRED_MODE_ID,
    enforcement: createEnforcement(limitations, remarks),
    consents: leaks.map(({ consent }) => consent),
  };
}
