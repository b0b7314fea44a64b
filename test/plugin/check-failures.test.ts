import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findNewFailures, listFailures } from "../../src/checks/failures";
import { runCheck } from "../../src/checks/runner";
import { findNewFailureTexts, listFailureKeys, listFailureTexts } from "../fixtures/check-output/compare";
import { PROJECTS_BY_TOOL } from "../fixtures/check-output/projects";
import { createTempDirectory } from "../support/files";

const FIXTURES_DIRECTORY = join(import.meta.dirname, "../fixtures/check-output");
const TOOLS = Object.keys(PROJECTS_BY_TOOL);
const TEST_RUNNERS = TOOLS.filter((tool) => "crash" in PROJECTS_BY_TOOL[tool].variants);
const LINTERS = TOOLS.filter((tool) => !TEST_RUNNERS.includes(tool));

function readFixture(tool, variant) {
  return readFileSync(join(FIXTURES_DIRECTORY, tool, `${variant}.txt`), "utf8");
}

/** Returns the texts of the failures that `variant` has and the tool's baseline does not. */
function compareWithBaseline(tool, variant) {
  return findNewFailureTexts(readFixture(tool, "baseline"), readFixture(tool, variant));
}

describe.each(TOOLS)("output of %s", (tool) => {
  test("finds no new failure in the variants noise and fewer", () => {
    expect(compareWithBaseline(tool, "noise")).toEqual([]);
    expect(compareWithBaseline(tool, "fewer")).toEqual([]);
    expect(findNewFailureTexts(readFixture(tool, "noise"), readFixture(tool, "baseline"))).toEqual([]);
  });

  test("finds no new failure if only the line endings differ", () => {
    const baseline = readFixture(tool, "baseline");
    expect(findNewFailureTexts(baseline, baseline.replaceAll("\n", "\r\n"))).toEqual([]);
  });

  // pnpm prefixes each line, drops empty lines, and prints the exit code, which for Mocha is the failure count.
  test("compares the output of a pnpm workspace", () => {
    function readPnpmOutput(variant, exitCode) {
      const lines = [...readFixture(tool, variant).split("\n"), "Failed"].filter((line) => line !== "");
      const prefixedLines = lines.map((line) => `api test: ${line}`);
      return ["api test$ run", ...prefixedLines, `Exit status ${exitCode}`, ""].join("\n");
    }
    const baseline = readPnpmOutput("baseline", 2);
    // Only empty lines delimit AVA's failures. Without them every line is compared, a new log line included.
    const expectedTexts = tool === "ava" ? [expect.stringContaining("listening on port")] : [];
    expect(findNewFailureTexts(baseline, readPnpmOutput("noise", 2))).toEqual(expectedTexts);
    expect(findNewFailureTexts(baseline, readPnpmOutput("fewer", 1))).toEqual([]);
    expect(findNewFailureTexts(baseline, readPnpmOutput("added", 3)).join("\n")).toContain("new_");
    expect(findNewFailureTexts(baseline, readPnpmOutput("swapped", 2)).join("\n")).toContain("new_");
  });

  test.each(["added", "swapped"])("finds only the new failure in the variant %s", (variant) => {
    const text = compareWithBaseline(tool, variant).join("\n");
    expect(text).toMatch(/new_(exception|name)/);
    expect(text).not.toMatch(/old_(assertion|name)/);
  });

  test("finds a file that no longer loads", () => {
    expect(compareWithBaseline(tool, "unloadable").join("\n")).toContain("second");
  });

  test("finds another tool's new failure before, after and instead of this tool's output", () => {
    const baseline = readFixture(tool, "baseline");
    for (const otherTool of TOOLS.filter((candidate) => candidate !== tool)) {
      const otherBaseline = readFixture(otherTool, "baseline");
      const otherOutput = readFixture(otherTool, "added");
      const comparisons = [
        [baseline, otherOutput],
        [baseline + otherBaseline, baseline + otherOutput],
        [otherBaseline + baseline, otherOutput + baseline],
      ];
      for (const [baselineOutput, output] of comparisons) {
        expect(findNewFailureTexts(baselineOutput, output).join("\n"), otherTool).toContain("new_");
      }
    }
  });

  test.each(["api/a.js:FAIL", "[warn] src/a.js", "Segmentation fault", "would reformat src/a.py"])(
    "finds the line %j of an unrecognized tool after this tool's output",
    (line) => {
      const baseline = readFixture(tool, "baseline");
      expect(findNewFailureTexts(baseline, `${baseline}${line}\n`)).toEqual([line]);
    },
  );
});

describe.each(TEST_RUNNERS)("tests run by %s", (tool) => {
  test("a crash is a new failure", () => {
    expect(compareWithBaseline(tool, "crash")).not.toEqual([]);
  });

  test("a failure's text names the source file that threw, and no passing test", () => {
    const failureText = compareWithBaseline(tool, "added").find((text) => text.includes("new_exception"));
    expect(failureText).toContain(PROJECTS_BY_TOOL[tool].sourcePath.replace(/^source\//, ""));
    const noiseTexts = listFailureTexts(listFailures(readFixture(tool, "noise")));
    expect(noiseTexts.join("\n")).not.toMatch(/passing_(second|with)/);
  });
});

describe.each(LINTERS)("diagnostics of %s", (tool) => {
  test("a second identical diagnostic in the same file is a new failure", () => {
    expect(compareWithBaseline(tool, "repeated")).toEqual([
      expect.stringMatching(/src\/first\.[^]*old_name/),
    ]);
  });

  test("the same diagnostic in another file is a new failure that names only that file", () => {
    const texts = compareWithBaseline(tool, "moved");
    expect(texts).toEqual([expect.stringContaining("src/second.")]);
    expect(texts[0]).not.toContain("src/first.");
  });
});

test.each(["vitest", "node-tap", "node-spec", "tsc", "eslint"])("compares live runs of %s", async (tool) => {
  const modulesDirectory = join(import.meta.dirname, "../../node_modules");
  vi.stubEnv("PATH", [join(modulesDirectory, ".bin"), process.env.PATH].join(delimiter));
  onTestFinished(() => {
    vi.unstubAllEnvs();
  });
  const { command, variants } = PROJECTS_BY_TOOL[tool];
  async function runVariant(variant) {
    const directory = createTempDirectory(variants[variant]);
    const run = await runCheck(command, directory, new AbortController().signal);
    expect(run.setupProblem).toBeUndefined();
    return run.failures;
  }
  const baselineKeys = listFailureKeys(await runVariant("baseline"));
  expect(baselineKeys).toHaveLength(2);
  expect(findNewFailures(baselineKeys, await runVariant("noise"))).toEqual([]);
  const newFailures = findNewFailures(baselineKeys, await runVariant("added"));
  expect(listFailureTexts(newFailures)).toEqual([expect.stringContaining("new_")]);
});
