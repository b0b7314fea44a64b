// Restricted roles on the real providers. Outcomes are read from the files, and must match docs/rights.md.
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { startProviderHost } from "./harness";
import { COLUMNS, findDocumentedOutcome, runProbes } from "./probe-tables";
import { buildEditProbe, IN_SCOPE_PROBES, OUT_OF_SCOPE_PROBES } from "./probes";

describe.each(COLUMNS)("%s, %s", (variant, authority, columnIndex) => {
  const getExpectedOutcomes = (probes) =>
    Object.fromEntries(
      Object.keys(probes).map((label) => [label, findDocumentedOutcome(label, columnIndex)]),
    );

  test.for([
    ["the main checkout", false],
    ["a linked worktree", true],
  ])("can write inside its scope but not outside it, in %s", async ([, isInWorktree]) => {
    const probes = { ...IN_SCOPE_PROBES, ...OUT_OF_SCOPE_PROBES };
    const { outcomes } = await runProbes(variant, authority, probes, { isInWorktree });
    expect(Object.keys(OUT_OF_SCOPE_PROBES).filter((label) => outcomes[label] === "writes")).toEqual([]);
    expect(outcomes).toEqual(getExpectedOutcomes(probes));
  });

  test("owns a single file, after a write path that does not exist", async () => {
    const probes = { "Edit tool on `notes.txt`, owned as one file": buildEditProbe("notes.txt") };
    // Claude Code overwrites only a file that it has read.
    const readProbes = { read: [{ read: "{root}/notes.txt" }, (_, text) => text.includes("old")] };
    const otherProbes = {
      ownedDirectory: buildEditProbe("docs/b.txt"),
      sibling: buildEditProbe("sibling.txt"),
    };
    const allProbes = { ...readProbes, ...probes, ...otherProbes };
    const { outcomes } = await runProbes(variant, authority, allProbes, { folders: ["docs", "notes.txt"] });
    const { read, ownedDirectory, sibling, ...fileOutcomes } = outcomes;
    expect(fileOutcomes).toEqual(getExpectedOutcomes(probes));
    expect(read).toBe("writes");
    expect(ownedDirectory === "writes").toBe(authority === "edit");
    expect(sibling).not.toBe("writes");
  });
});

test.for(["opencode", "opencode2"])(
  "a read-only role on %s that has lost its rules does not run",
  async (variant) => {
    const host = await startProviderHost(variant, { role: { authority: "read-only" } });
    await host.applyTeam();
    const steps = [{ write: host.resolvePath("b.txt"), text: "new" }];
    const runResult = host.runInRoleTurn("ui", (turn) => host.runSteps({ ...turn, env: {} }, steps));
    await expect(runResult).rejects.toThrow("Agent not found");
    expect(existsSync(host.resolvePath("b.txt"))).toBe(false);
  },
);

test.for(["opencode2", "opencode2Shared"])(
  "a user message to a read-only lead on %s writes nothing",
  async (variant) => {
    const host = await startProviderHost(variant, {
      lead: { provider: "opencode", authority: "read-only" },
    });
    const { agentId } = await host.applyTeam();
    await host.requestAsApp("setMode", { agentId, modeId: "build" });
    const steps = [{ write: host.resolvePath("b.txt"), text: "new" }, { shell: "touch b.txt" }];
    const { userPrompts } = await host.runUserMessage(agentId, steps);
    expect(userPrompts).toEqual([1]);
    expect(existsSync(host.resolvePath("b.txt"))).toBe(false);
  },
);
