import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ContentCache } from "../../src/team-file/content-cache";
import { readTeamFiles } from "../../src/team-file/read";
import { createTempDirectory } from "../support/files";

function buildTeamText(goal) {
  return `version: 1
goal: ${goal}
orchestrator: { workspace: Shop, provider: claude }
roles:
  - { name: api, provider: codex, folders: [server] }
`;
}

test("a text is parsed once for each format", () => {
  const cache = new ContentCache();
  const content = cache.getContent(buildTeamText("a"), false);
  expect(cache.getContent(buildTeamText("a"), false)).toBe(content);
  expect(cache.getContent(buildTeamText("b"), false)).toMatchObject({ team: { goal: "b" } });
  expect(cache.getContent(buildTeamText("a"), true).kind).toBe("invalid");
});

test("beyond its capacity, the cache evicts the least recently used text", () => {
  // An entry has its goal twice, so the capacity is enough for two entries.
  const goalLength = 10_000;
  const cache = new ContentCache(5 * goalLength);
  const getContent = (letterOfGoal) =>
    cache.getContent(buildTeamText(letterOfGoal.repeat(goalLength)), false);
  const firstContent = getContent("a");
  const secondContent = getContent("b");
  getContent("a");
  getContent("c");
  expect(getContent("a")).toBe(firstContent);
  expect(getContent("b")).not.toBe(secondContent);
});

test("a cached file is checked against the file system again", async () => {
  const cache = new ContentCache();
  const root = createTempDirectory({ ".agents/teams/a.yaml": buildTeamText("a") });
  expect(await readTeamFiles(root, cache)).toMatchObject([{ kind: "team", problems: [] }]);
  symlinkSync(createTempDirectory(), join(root, "server"));
  expect(await readTeamFiles(root, cache)).toMatchObject([
    { kind: "invalid", problems: [{ line: 5, message: { key: "files.linkOutside" } }] },
  ]);
});
