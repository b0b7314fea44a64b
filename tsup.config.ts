import { defineConfig, type Options } from "tsup";

type EsbuildPlugin = NonNullable<Options["esbuildPlugins"]>[number];

/**
 * Paseo supplies `zod` itself but rejects its subpaths, and tsup's `external` would match both.
 * The MCP library's `zod/v4` is that same module, and bundling it would load all of it a second time.
 */
const externalZodPlugin: EsbuildPlugin = {
  name: "external-zod",
  setup(build) {
    build.onResolve({ filter: /^zod(\/v4)?$/ }, () => ({ path: "zod", external: true }));
  },
};

/** Paseo's compiler copies every property of an imported module, and some of those of `process` print warnings. */
const globalProcessPlugin: EsbuildPlugin = {
  name: "global-process",
  setup(build) {
    build.onResolve({ filter: /^(node:)?process$/ }, ({ kind }) =>
      kind === "import-statement" ? { path: "process", namespace: "global" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "global" }, () => ({ contents: "export default process" }));
  },
};

const sharedOptions = { clean: true, silent: true, splitting: false, metafile: true } satisfies Options;
const pluginBundleOptions = {
  ...sharedOptions,
  format: "esm",
  esbuildPlugins: [externalZodPlugin],
} satisfies Options;

export default defineConfig([
  {
    ...pluginBundleOptions,
    entry: { index: "src/client.tsx" },
    outDir: "client",
    platform: "neutral",
    // Phones run the bundle untranspiled on Hermes, which supports neither classes nor per-iteration loop bindings.
    target: "es5",
    minify: true,
    external: [/^@getpaseo\//, "react", "react-native", "@tanstack/react-query"],
    esbuildOptions(options) {
      options.charset = "utf8";
    },
  },
  {
    ...pluginBundleOptions,
    entry: { index: "src/server.ts" },
    outDir: "server",
    target: "node20",
    external: [/^@getpaseo\//],
    removeNodeProtocol: false,
    // Drops comments. One curly quote in a library's comment makes V8 keep the whole source at two bytes a character.
    minifyWhitespace: true,
    noExternal: [/process$/],
    esbuildPlugins: [externalZodPlugin, globalProcessPlugin],
    // Paseo evaluates the bundle from memory, and write-file-atomic mixes this into its temporary names.
    define: { __filename: '"agent-teams"' },
  },
  { ...sharedOptions, entry: { index: "src/cli.ts" }, outDir: "cli", format: "cjs", target: "node20" },
]);
