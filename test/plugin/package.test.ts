import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startTeamFixture } from "../support/team-fixture";

const MAX_CLIENT_BUNDLE_BYTES = 450_000;

test("the committed manifest equals the one generated from plugin.json, and its assets exist", () => {
  const manifest = readFileSync("paseo-plugin.json", "utf8");
  expect(manifest).toBe(execFileSync(process.execPath, ["scripts/manifest.mjs"], { encoding: "utf8" }));
  const { icon, media } = JSON.parse(manifest);
  expect([icon, ...media].filter((path) => !existsSync(path))).toEqual([]);
});

test.for(["OVERVIEW.md", "OVERVIEW.ko.md"])("%s follows the registry's rules", (path) => {
  expect(readFileSync(path, "utf8")).not.toMatch(/paseo plugin add|npm i|—|<[a-z]+[ >]|\]\((?!https:)/);
});

test("the client bundle that phones download is smaller than 450 kB", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  const { clientBundle } = await fixture.getPlugin();
  expect(Buffer.byteLength(clientBundle)).toBeLessThan(MAX_CLIENT_BUNDLE_BYTES);
});

test("the build lists the licenses of the packages that it bundles", () => {
  const notices = readFileSync("THIRD-PARTY-NOTICES.md", "utf8");
  expect(notices).toMatch(/^## @modelcontextprotocol\/sdk .*\(MIT\)\n\n +MIT License/m);
});
