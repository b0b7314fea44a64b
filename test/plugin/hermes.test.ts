// Phones run the client bundle on Hermes, with no further compilation and no browser APIs.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY_ROOT } from "../support/host";
import { startTeamFixture } from "../support/team-fixture";

const HERMES_TIMEOUT_MS = 60_000;
const PLATFORM_DIRECTORY = { linux: "linux64-bin", darwin: "osx-bin", win32: "win64-bin" }[process.platform];
const HERMES_PATH = join(
  REPOSITORY_ROOT,
  "node_modules/hermes-engine-cli",
  PLATFORM_DIRECTORY ?? "",
  "hermes",
);
const hasHermes =
  PLATFORM_DIRECTORY !== undefined && (process.arch === "x64" || process.platform === "darwin");

/** Replaces the host's modules with `stub`, which allows any property read or call, and whose promises never settle. */
const HOST_PRELUDE = `
var stub = new Proxy(function () {}, {
  get: function (target, name) {
    if (name === "prototype") return target.prototype;
    if (name === Symbol.toPrimitive) return function () { return "stub"; };
    if (name === Symbol.iterator) return function () { return [][Symbol.iterator](); };
    return stub;
  },
  apply: function () { return stub; },
  construct: function () { return stub; },
});
// React Native provides these globals; standalone Hermes has none, or stricter ones.
console = setTimeout = clearTimeout = setInterval = clearInterval = stub;
var HOST_MODULES = ["@getpaseo/plugin", "@getpaseo/plugin/client", "@getpaseo/plugin/client/ui",
  "@tanstack/react-query", "react", "react/jsx-runtime", "react-native", "zod"];
function require(name) {
  if (HOST_MODULES.indexOf(name) < 0) throw new Error("Module " + name + " is not available");
  // The bundle copies a module's own names and keeps its prototype.
  return new Proxy({}, { get: function () { return stub; }, getPrototypeOf: function () { return stub; } });
}
var registrations = [];
var client = new Proxy({}, {
  get: function (_, method) {
    if (!/^add/.test(method)) return stub;
    return function (contribution) {
      registrations.push(method + " " + (contribution.id || contribution.name || contribution.kind));
      return stub;
    };
  },
});
`;

test.skipIf(!hasHermes)("the client bundle loads and registers its UI in Hermes", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  const { clientBundle } = await fixture.getPlugin();
  const scriptPath = join(fixture.tempDirectory, "client.js");
  writeFileSync(
    scriptPath,
    `${HOST_PRELUDE}
    var indirectEval = eval;
    var cleanup = indirectEval(${JSON.stringify(clientBundle)})(require).default(client);
    cleanup();
    print(JSON.stringify(registrations));`,
  );
  const output = execFileSync(HERMES_PATH, ["-w", scriptPath], {
    encoding: "utf8",
    timeout: HERMES_TIMEOUT_MS,
  });
  expect(JSON.parse(output)).toContainEqual(expect.stringMatching(/^add\w+ [a-z][a-z0-9-]*$/));
});
