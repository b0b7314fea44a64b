import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { build, type BuildOptions } from "esbuild";
import { ensureCachedFile, hashFiles } from "./cache.ts";
import type { BundleSide } from "./imports.ts";

export type Bundles = Record<BundleSide, string | null>;

export const REPOSITORY_ROOT = join(import.meta.dirname, "../../..");

const BUILD_OPTIONS: Record<BundleSide, BuildOptions> = {
  client: {
    platform: "neutral",
    target: "es2020",
    mainFields: ["module", "main"],
    supported: { "async-await": false },
    external: ["@getpaseo/plugin", "zod", "react", "react-native", "@tanstack/react-query"],
  },
  server: { platform: "node", target: "node20", external: ["@getpaseo/plugin", "zod"] },
};

const listEntryNames = (side: BundleSide): string[] => [`index.${side}.ts`, `index.${side}.tsx`];

async function compileSide(root: string, side: BundleSide): Promise<string | null> {
  const entry = listEntryNames(side).find((name) => existsSync(join(root, name)));
  if (!entry) return null;
  // Imported lazily: these modules load TypeScript, which takes longer than starting a host from the cache.
  const [{ createImportChecker }, { assertHermesCompatible }] = await Promise.all([
    import("./imports.ts"),
    import("./hermes.ts"),
  ]);
  const checkImports = createImportChecker(root, side);
  checkImports(join(root, entry));
  const { outputFiles, metafile } = await build({
    ...BUILD_OPTIONS[side],
    entryPoints: [entry],
    absWorkingDir: root,
    logLevel: "silent",
    loader: { ".svg": "text" },
    bundle: true,
    treeShaking: true,
    format: "cjs",
    jsx: "automatic",
    metafile: true,
    write: false,
  });
  Object.keys(metafile.inputs).forEach((input) => checkImports(resolve(root, input)));
  // Paseo's rewrite, which turns every export into a copy taken before the module's body has run.
  const code = (outputFiles[0]?.text ?? "").replaceAll("get: () => from[key]", "value: from[key]");
  if (side === "client") assertHermesCompatible(code);
  return `(function (require) {\nconst module = { exports: {} };\nconst exports = module.exports;\n${code}\nreturn module.exports;\n})`;
}

/** Returns each bundle as the source of a function that takes `require` and returns the exports. */
export async function compilePlugin(directory: string): Promise<Bundles> {
  const root = realpathSync(directory);
  const compileBundles = async (): Promise<Bundles> => {
    const bundles = { client: await compileSide(root, "client"), server: await compileSide(root, "server") };
    if (bundles.client ?? bundles.server) return bundles;
    throw new Error("Plugin entry points are missing: expected index.client.ts or index.server.ts");
  };
  // The hash does not cover dependencies.
  if (existsSync(join(root, "node_modules"))) return compileBundles();
  const sourceHash = hashFiles(root, [
    ...listEntryNames("client"),
    ...listEntryNames("server"),
    "client",
    "server",
    "shared",
  ]);
  const name = `plugin-${sourceHash}-${hashFiles(import.meta.dirname, ["."])}.json`;
  const file = await ensureCachedFile(name, async () => JSON.stringify(await compileBundles()));
  return JSON.parse(readFileSync(file, "utf8")) as Bundles;
}

/** Returns the path of the plugin process's entry point, bundled into one file that plain Node can run. */
export function compileProcess(): Promise<string> {
  const hash = hashFiles(REPOSITORY_ROOT, ["package.json", "preview/sdk", "preview/daemon/plugin"]);
  return ensureCachedFile(`process-${hash}.cjs`, async () => {
    const entryPoints = [join(import.meta.dirname, "process.ts")];
    const { outputFiles } = await build({ entryPoints, bundle: true, platform: "node", write: false });
    return outputFiles[0]?.text ?? "";
  });
}
