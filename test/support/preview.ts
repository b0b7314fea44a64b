// Helpers for the tests of the preview host itself.
import { onTestFinished } from "vitest";
import { startHost } from "./host";

/** Starts a host that stops when the test finishes. It has no plugin unless `options.source` is set. */
export async function startBareHost(options) {
  const host = await startHost({ source: null, ...options });
  onTestFinished(host.stop);
  const createAgent = (config = {}, agentOptions = {}, workspaceId = host.workspaceId) =>
    host.paseo.workspaces
      .ref(workspaceId)
      .agents.create({ config: { provider: "claude/m", ...config }, ...agentOptions });
  return { ...host, createAgent };
}

export const fetchAgentSnapshot = async (agent) => (await agent.refresh()).agent;

export const buildManifest = (fields) =>
  JSON.stringify({ id: "probe", requirements: { paseo: ">=0.13.0" }, ...fields });

/** Returns the files of a plugin whose server entry runs `body`. In `body`, `rpc(name, handler)` registers an RPC. */
export const buildServerPlugin = (body, files) => ({
  "paseo-plugin.json": buildManifest(),
  "index.server.ts": `
    import { defineRpc } from "@getpaseo/plugin";
    import { z } from "zod";
    export default function contribute(server) {
      const rpc = (name, handler, input = z.any()) => server.handle(defineRpc({ name, input, output: z.any() }), handler);
      ${body}
      return () => console.log("cleaned up");
    }`,
  ...files,
});
