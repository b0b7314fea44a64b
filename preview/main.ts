// `npm start`: the plugin in a stand-in for Paseo, with a temporary directory that is removed on exit.
import { statSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { startDaemon } from "./daemon/daemon.ts";
import { demoScript } from "./demo.ts";
import { writeSampleProject } from "./sample.ts";
import { createPaseoApi } from "./sdk/api.ts";
import { startWebServer } from "./web.ts";

const MAX_PORT = 65_535;

const USAGE = `Usage: npm start -- [options]
  --agent "<command>"              add a real agent that speaks ACP (may be repeated)
  --project <dir>                  use this directory instead of the sample shop
  --profile <0.13|later|opencode2> the Paseo version to simulate (default 0.13)
  --plugin <dir|tgz|git url>       install the plugin from here (default: this checkout)
  --port <number>                  listen on this port (default: any free one)`;

/** Resolves `path` against the directory in which the user ran npm, which runs scripts in the package's directory. */
const resolveUserPath = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);
const findStats = (path: string) => statSync(path, { throwIfNoEntry: false });

const flagsSchema = z.object({
  agent: z.string().trim().min(1).array().default([]),
  project: z
    .string()
    .min(1)
    .transform(resolveUserPath)
    .refine((path) => findStats(path)?.isDirectory(), "No such directory")
    .optional(),
  profile: z.enum(["0.13", "later", "opencode2"]).default("0.13"),
  plugin: z
    .string()
    .transform((source) => (findStats(resolveUserPath(source)) ? resolveUserPath(source) : source))
    .default(join(import.meta.dirname, "..")),
  port: z.coerce.number().int().min(0).max(MAX_PORT).default(0),
  help: z.boolean().optional(),
});

const cleanups: (() => Promise<void>)[] = [];
let shutdown: Promise<void> | undefined;

async function startPreview(): Promise<void> {
  const stringOption = { type: "string" } as const;
  const options = {
    project: stringOption,
    profile: stringOption,
    plugin: stringOption,
    port: stringOption,
    agent: { ...stringOption, multiple: true },
    help: { type: "boolean" },
  } as const;
  const { data: flags, error } = flagsSchema.safeParse(parseArgs({ options }).values);
  if (error) throw new Error(`${z.prettifyError(error)}\n\n${USAGE}`);
  if (flags.help) return console.log(USAGE);

  const tempDirectory = await realpath(await mkdtemp(join(tmpdir(), "agent-teams-run-")));
  cleanups.unshift(() => rm(tempDirectory, { recursive: true, force: true }));
  const projectDirectory = flags.project ?? join(tempDirectory, "shop");
  if (!flags.project) await writeSampleProject(projectDirectory);

  const daemon = await startDaemon({
    home: join(tempDirectory, "home"),
    profile: flags.profile,
    agents: flags.agent.map((command, index) => ({ id: index ? `agent-${index + 1}` : "agent", command })),
    defaultScript: demoScript,
    // Ctrl-C also reaches the plugin's process, whose exit is then expected and not logged.
    onLog: (line) => {
      if (!shutdown) console.error(line);
    },
  });
  cleanups.unshift(() => daemon.stop());
  const webServer = await startWebServer(daemon, flags.port);
  cleanups.unshift(() => webServer.close());
  await daemon.install(flags.plugin);
  const { workspaces } = createPaseoApi(daemon.connect("app"));
  await workspaces.create({
    source: { kind: "directory", path: projectDirectory },
    title: flags.project ? undefined : "Shop",
  });
  console.log(`Preview: ${webServer.url}\nProject: ${projectDirectory}\nPress Ctrl-C to stop.`);
}

const startup = startPreview();

/** Ctrl-C can arrive more than once (npm and tsx forward it), and before the startup is complete. */
function stopPreview(exitCode: number): void {
  shutdown ??= startup
    .catch(() => undefined)
    .then(async () => {
      for (const cleanup of cleanups) await cleanup().catch(console.error);
      process.exit(exitCode);
    });
}

startup.catch((error: Error) => {
  console.error(error.message);
  stopPreview(1);
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopPreview(0));
