import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { runGit } from "../support/git";
import { REPOSITORY_ROOT } from "../support/host";

const OUTPUT_TIMEOUT_MS = 100_000;

/** Runs the command behind `npm start` as if from a temporary directory, with a separate `TMPDIR`. */
function startPreview(...flags) {
  const cwd = mkdtempSync(join(tmpdir(), "agent-teams-start-"));
  const tempDirectory = join(cwd, "tmp");
  const projectDirectory = join(cwd, "mine");
  mkdirSync(tempDirectory);
  mkdirSync(projectDirectory);
  writeFileSync(join(projectDirectory, "notes.txt"), "mine");
  const env = { PATH: process.env.PATH, HOME: cwd, TMPDIR: tempDirectory, INIT_CWD: cwd };
  const child = spawn(process.execPath, ["--import", "tsx", "preview/main.ts", ...flags], {
    cwd: REPOSITORY_ROOT,
    env,
  });
  const exitCode = once(child, "close").then(([code]) => code);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      output += text;
    });
  }
  function interruptProcess() {
    child.kill("SIGINT");
    return exitCode;
  }
  onTestFinished(() => interruptProcess().then(() => rmSync(cwd, { recursive: true })));
  return {
    projectDirectory,
    exitCode,
    interruptProcess,
    listRunDirectories: () =>
      readdirSync(tempDirectory).filter((name) => name.startsWith("agent-teams-run-")),
    async waitForOutput(pattern) {
      await vi.waitFor(() => expect(output).toMatch(pattern), OUTPUT_TIMEOUT_MS);
      return pattern.exec(output);
    },
  };
}

test("npm start serves the sample shop, and Ctrl-C removes its temporary directory", async () => {
  const preview = startPreview();
  const [, url, project] = await preview.waitForOutput(/Preview: (.+)\nProject: (.+)\n/);
  expect(await (await fetch(url)).text()).toContain("Paseo preview");
  expect(existsSync(join(project, ".agents/teams/shop.yaml"))).toBe(true);
  expect(runGit(project, "status", "--porcelain")).toBe("");
  expect(preview.listRunDirectories()).toHaveLength(1);
  expect(await preview.interruptProcess()).toBe(0);
  expect(preview.listRunDirectories()).toEqual([]);
});

test("a --project directory is neither seeded nor removed", async () => {
  const preview = startPreview("--project", "mine", "--profile", "later");
  await preview.waitForOutput(/Project: .+mine\n/);
  await preview.interruptProcess();
  expect(readdirSync(preview.projectDirectory)).toEqual(["notes.txt"]);
});

test.each([
  [["--project", "missing"], /No such directory/],
  [["--profile", "9"], /at profile/],
  [["--plugin", "mine"], /paseo-plugin\.json/],
])("npm start %s reports the cause and leaves no temporary directory", async (flags, cause) => {
  const preview = startPreview(...flags);
  expect(await preview.exitCode).toBe(1);
  await preview.waitForOutput(cause);
  expect(preview.listRunDirectories()).toEqual([]);
});
