import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import writeFileAtomic from "write-file-atomic";

const PREVIEW_DIRECTORY = import.meta.dirname;
const CACHE_DIRECTORY = join(PREVIEW_DIRECTORY, "..", "node_modules", ".cache", "preview-page");

async function hashSources(): Promise<string> {
  const sources = (await readdir(PREVIEW_DIRECTORY, { recursive: true })).filter((path) =>
    /^(page|sdk|web-bundle).*\.tsx?$/.test(path),
  );
  const hash = createHash("sha256");
  for (const path of [...sources.sort(), "../package-lock.json"]) {
    hash.update(path).update(await readFile(join(PREVIEW_DIRECTORY, path)));
  }
  return hash.digest("hex");
}

/** Returns the page's script. The bundle is cached by a hash of its sources, so that tests start quickly. */
export async function bundlePage(): Promise<Buffer> {
  const cachedPath = join(CACHE_DIRECTORY, `${await hashSources()}.js`);
  if (!existsSync(cachedPath)) {
    const { outputFiles } = await build({
      entryPoints: [join(PREVIEW_DIRECTORY, "page", "main.tsx")],
      bundle: true,
      write: false,
      minifyWhitespace: true,
      jsx: "automatic",
      alias: { "react-native": "react-native-web" },
      define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
      absWorkingDir: PREVIEW_DIRECTORY,
      logLevel: "error",
    });
    await mkdir(CACHE_DIRECTORY, { recursive: true });
    await writeFileAtomic(cachedPath, outputFiles.map(({ text }) => text).join(""));
  }
  return readFile(cachedPath);
}
