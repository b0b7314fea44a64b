// Usage: npm run bench -- [name…] [--json]
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";

const USAGE_ERROR_EXIT_CODE = 2;

const benchmarkNames = readdirSync(import.meta.dirname)
  .filter((fileName) => fileName.endsWith(".ts") && fileName !== "main.ts")
  .map((fileName) => basename(fileName, ".ts"));
const { values: flags, positionals: requestedNames } = parseArgs({
  allowPositionals: true,
  options: { json: { type: "boolean" } },
});

const unknownName = requestedNames.find((name) => !benchmarkNames.includes(name));
if (unknownName) {
  console.error(`There is no benchmark "${unknownName}". Choose from: ${benchmarkNames.join(", ")}.`);
  process.exit(USAGE_ERROR_EXIT_CODE);
}

for (const name of requestedNames.length > 0 ? requestedNames : benchmarkNames) {
  const { default: runBenchmark } = await import(`./${name}.ts`);
  const results = await runBenchmark();
  if (flags.json) {
    console.log(JSON.stringify(results));
  } else {
    console.log(name, results);
  }
}
