import { expect, test } from "vitest";
import { canConfine, countTurnTokens } from "../../src/providers/registry";

const PROVIDER_IDS = ["claude", "codex", "opencode", "cursor"];

test("confinement is offered only where the role can still build and test", () => {
  const listConfiningProviders = (writePaths) =>
    PROVIDER_IDS.filter((baseProviderId) => canConfine({ baseProviderId }, writePaths));
  expect(listConfiningProviders(["src", ".github"])).toEqual(["claude", "codex", "opencode"]);
  expect(listConfiningProviders(["src", "package.json"])).toEqual(["claude", "opencode"]);
  expect(listConfiningProviders(["Makefile", ".gitignore"])).toEqual(["opencode"]);
  expect(listConfiningProviders([])).toEqual([]);
});

test("a turn's tokens are unknown if the provider counts only its last model call", () => {
  const usage = { inputTokens: 10, cachedInputTokens: 100, outputTokens: 1 };
  const tokenCounts = PROVIDER_IDS.map((baseProviderId) => countTurnTokens(baseProviderId, usage));
  expect(tokenCounts).toEqual([111, undefined, undefined, undefined]);
  expect(countTurnTokens("claude", { totalCostUsd: 1 })).toBeUndefined();
});
