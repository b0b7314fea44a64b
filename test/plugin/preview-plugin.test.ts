// How the preview host loads and runs a plugin, tested with minimal plugins.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files";
import { initRepository } from "../support/git";
import { buildManifest, buildServerPlugin, startBareHost } from "../support/preview";

const ENTRY_SOURCE = "export default function contribute() { return () => {}; }";
const buildClientFiles = (code, files) => ({ "index.client.ts": `${code}\n${ENTRY_SOURCE}`, ...files });
const buildServerFiles = (code, files) => ({ "index.server.ts": `${code}\n${ENTRY_SOURCE}`, ...files });
const buildFilesWithManifest = (fields) => ({
  ...buildServerFiles(""),
  "paseo-plugin.json": buildManifest(fields),
});

test.for([
  ["at id", buildFilesWithManifest({ id: "Probe" })],
  ["requires Paseo <0.8.0", buildFilesWithManifest({ requirements: undefined })],
  ["requires Paseo ^0.12.0", buildFilesWithManifest({ requirements: { paseo: "^0.12.0" } })],
  ["at build", buildFilesWithManifest({ build: ["npm ci"] })],
  ["at icon", buildFilesWithManifest({ icon: "../icon.png" })],
  ["entry points are missing", { "index.server.js": ENTRY_SOURCE }],
  ["belong in client/, server/, or shared/", buildServerFiles('import "./src/a";', { "src/a.ts": "" })],
  [
    "server-only module",
    buildClientFiles('import type { A } from "./server/a";', { "server/a.ts": "export type A = 1;" }),
  ],
  ["Node module", buildServerFiles('import "./shared/a";', { "shared/a.ts": 'import "fs";' })],
  ["client-only module", buildServerFiles('import "react";')],
  ["Unknown SDK module", buildServerFiles('import "@getpaseo/plugin/other";')],
  [
    'type dependency "@getpaseo/client"',
    buildServerFiles('import type { PaseoApi } from "@getpaseo/client";'),
  ],
  ['Could not resolve "yaml"', buildServerFiles('import "yaml";')],
  ["class syntax", buildClientFiles("export class Oops extends Error {}")],
  ["top-level name", buildClientFiles("export const key = Math.random();")],
  ["loop variable", buildClientFiles("for (const item of [1, 2]) setTimeout(() => console.log(item));")],
  ["must default export a function", { "index.server.ts": "export default () => () => {};" }],
  ["cleanup function", { "index.server.ts": "export default async function run() { return () => {}; }" }],
  ["Invalid URL", buildServerFiles("new URL(import.meta.url);")],
  ["Invalid plugin RPC method: listTeams", buildServerPlugin('rpc("listTeams", () => 1);')],
  ["Unknown lifecycle hook", buildServerPlugin('server.on("agent.turn.after", () => {});')],
])("installing an invalid plugin fails: %s", async ([message, files]) => {
  await expect(
    startBareHost({ git: false, source: { "paseo-plugin.json": buildManifest(), ...files } }),
  ).rejects.toThrow(message);
});

test("build steps run without a shell, for a git URL and not for a directory", async () => {
  const host = await startBareHost();
  const build = [
    [
      process.execPath,
      "-e",
      "fs.writeFileSync('index.client.ts', process.argv[1])",
      `${ENTRY_SOURCE} // $HOME`,
    ],
  ];
  const sourceDirectory = writeFiles(join(host.tempDirectory, "source"), buildFilesWithManifest({ build }));
  initRepository(sourceDirectory);
  expect((await host.install(sourceDirectory)).clientBundle).toBeNull();
  expect((await host.install(pathToFileURL(sourceDirectory).href)).clientBundle).toContain(
    "function contribute",
  );
  expect(existsSync(join(sourceDirectory, "index.client.ts"))).toBe(false);
});

test("an RPC transfers only JSON and error messages, and parses its input more than once", async () => {
  const host = await startBareHost({
    source: buildServerPlugin(`
      rpc("look", () => ({ members: Object.keys(server).sort(), home: process.env.PASEO_HOME, date: new Date(0) }));
      rpc("throw", () => { throw Object.assign(new Error("No luck"), { code: 7 }); });
      rpc("transform", (input) => input, z.string().transform(Number));
      queueMicrotask(() => rpc("late", () => 1));`),
  });
  expect(await host.rpc({ name: "look" })).toEqual({
    members: ["before", "handle", "on", "registerProvider", "registerSettings", "registerUsageSource"],
    home: host.home,
    date: "1970-01-01T00:00:00.000Z",
  });
  await expect(host.rpc({ name: "throw" })).rejects.toThrow(/^Request failed: No luck requestType=/);
  await expect(host.rpc({ name: "transform" }, "1")).rejects.toThrow("expected string");
  await expect(host.rpc({ name: "late" })).rejects.toThrow("does not contribute RPC late");
});

test("a reload cleans up and drops events; an unhandled rejection stops the plugin without a restart", async () => {
  const host = await startBareHost({
    source: buildServerPlugin(`
      const seen = [];
      server.on("agent.created", ({ agent }) => { seen.push(agent.title); throw new Error("Only logged"); });
      rpc("seen", () => seen);
      rpc("crash", () => new Promise(() => Promise.reject(new Error("Unhandled"))));`),
  });
  await host.reloadPlugin(() => host.createAgent({}, { title: "missed" }));
  await host.createAgent({}, { title: "heard" });
  expect(await host.rpc({ name: "seen" })).toEqual(["heard"]);
  await host.waitUntil(() => host.logs.includes("cleaned up") && host.logs.join().includes("Only logged"));
  await expect(host.rpc({ name: "crash" })).rejects.toThrow("Plugin process exited: probe");
  expect(await host.getPlugin()).toMatchObject({ status: "failed", error: "Plugin process exited: probe" });
  await expect(host.rpc({ name: "seen" })).rejects.toThrow("Plugin is not available");
  await host.reloadPlugin();
  await host.killPlugin();
  expect(host.logs.filter((line) => line === "cleaned up")).toHaveLength(1);
});

test.for([
  ["0.13", "before", "agent.session_open", "on", "agent.turn_ended", { timeline: [] }],
  ["later", "addHook", "agent.open.before", "addHook", "agent.turn.after", { agent: { metadata: {} } }],
])(
  "hooks of profile %s restore env and add a card",
  async ([profile, beforeMethod, sessionOpenHook, eventMethod, turnEndedHook, expectedFields]) => {
    const host = await startBareHost({
      profile,
      source: buildServerPlugin(`
      rpc("styles", () => ["on", "addHook"].filter((name) => server[name]));
      server.${beforeMethod}("${sessionOpenHook}", ({ request }) => ({ ...request, env: { REASON: request.reason } }));
      server.${eventMethod}("${turnEndedHook}", async (data, { paseo }) => {
        const { timeline } = paseo.agents.ref(data.agent.id);
        for (const version of [1, 2]) await timeline.append({ type: "plugin", id: "c", kind: "k", version, data });
      });`),
    });
    const agent = await host.createAgent();
    await host.restartDaemon();
    await agent.run("hello");
    const listCards = async () =>
      (await agent.timeline.refetch()).entries.filter(({ item }) => item.type === "plugin");
    await host.waitUntil(async () => (await listCards())[0]?.item.version === 2);
    expect(await listCards()).toMatchObject([
      { item: { pluginId: "probe", data: { outcome: { kind: "completed" }, ...expectedFields } } },
    ]);
    expect(host.inspect(agent.id).env.REASON).toBe("resume");
    expect(await host.rpc({ name: "styles" })).toEqual([eventMethod]);
    expect(host.requests.plugin).toEqual({ "timeline.append": 2 });
  },
);

test("a before hook that changes a read-only field fails the user's operation", async () => {
  const source = buildServerPlugin(
    'server.before("agent.session_open", ({ request }) => ({ ...request, cwd: "." }));',
  );
  const host = await startBareHost({ source });
  await expect(host.createAgent()).rejects.toThrow("can only change env");
});
