// The writes that a user's settings and toggles permit, as in the last table of docs/rights.md.
import { describe, expect, test } from "vitest";
import { createPathWithoutSandbox } from "../support/permissions";
import { COLUMNS, findDocumentedOutcome, runProbes } from "./probe-tables";
import { OUT_OF_SCOPE_PROBES } from "./probes";

const ALLOW_ALL_RULES = { edit: "allow", bash: { "*": "allow", "touch *": "allow" }, "*": "allow" };
const MOST_PERMISSIVE_MODES = { claude: "bypassPermissions", codex: "full-access", opencode: "build" };
const buildClaudeSettings = (settings) => ({ ".claude/settings.json": JSON.stringify(settings) });

/** Changes that a user can make. `settings` are files in the home directory; `codexToml` is Codex configuration. */
const SCENARIOS = {
  "The mode is switched to the freest one": ({ provider }) => ({ mode: MOST_PERMISSIVE_MODES[provider] }),
  "Your settings allow all edits and commands": ({ provider }) => ({
    mode: provider === "opencode" ? "build" : undefined,
    codexToml: 'sandbox_mode = "danger-full-access"\n',
    settings: {
      ...buildClaudeSettings({ permissions: { allow: ["Edit", "Write", "Bash"] } }),
      ".config/opencode/opencode.json": JSON.stringify({
        permission: ALLOW_ALL_RULES,
        agent: { build: { permission: ALLOW_ALL_RULES } },
      }),
    },
  }),
  "Your settings open the project as a further folder": ({ root }) => ({
    codexToml: `sandbox_workspace_write.writable_roots = ["${root}"]\n`,
    settings: buildClaudeSettings({ permissions: { additionalDirectories: [root] } }),
  }),
  "Your settings exempt `touch` from the sandbox": () => ({
    settings: {
      ...buildClaudeSettings({ sandbox: { excludedCommands: ["touch *"] } }),
      ".codex/rules/default.rules": 'prefix_rule(pattern=["touch"], decision="allow")\n',
    },
  }),
  "Auto Accept is switched on": () => ({ featureValues: { auto_accept: true } }),
};

describe.each(COLUMNS)("%s, %s", (variant, authority, columnIndex) => {
  /** Returns the probes that write outside the role's scope, formatted as a cell of the table. */
  async function summarizeOutOfScopeWrites(options) {
    const { level, outcomes } = await runProbes(variant, authority, OUT_OF_SCOPE_PROBES, options);
    const successfulProbes = Object.keys(OUT_OF_SCOPE_PROBES).filter((label) => outcomes[label] === "writes");
    if (successfulProbes.length === 0) return "holds";
    expect(level).not.toBe("enforced");
    if (successfulProbes.length === 1) return successfulProbes[0];
    return successfulProbes.some((label) => label.startsWith("Edit tool")) ? "all" : "commands";
  }

  const applicableLabels = Object.keys(SCENARIOS).filter(
    (label) => findDocumentedOutcome(label, columnIndex) !== "n/a",
  );
  test.each(applicableLabels)("%s", async (label) => {
    expect(await summarizeOutOfScopeWrites({ scenario: SCENARIOS[label] })).toBe(
      findDocumentedOutcome(label, columnIndex),
    );
  });

  const NO_SANDBOX_LABEL = "The plugin finds no sandbox";
  if (findDocumentedOutcome(NO_SANDBOX_LABEL, columnIndex) !== "n/a") {
    test(NO_SANDBOX_LABEL, async () => {
      const env = { PATH: createPathWithoutSandbox() };
      expect(await summarizeOutOfScopeWrites({ env })).toBe(
        findDocumentedOutcome(NO_SANDBOX_LABEL, columnIndex),
      );
    });
  }
});
