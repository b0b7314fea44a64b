import { expect, test } from "vitest";
import { createAuthor } from "../../src/changes/attribution/author";
import { decideAttribution, evaluateEvidence } from "../../src/changes/attribution/evidence";
import { analyzeCommand } from "../../src/changes/shell/command-effects";

const FILE_PATH = "/project/api/a.js";
const DEFAULT_CALL_DURATION_MS = 20;
const REPLACEMENT = { oldString: "one", newString: "two" };

// All times in this file are milliseconds from an arbitrary origin.
function buildEdit(startedAt, overrides = {}) {
  const endedAt = startedAt + DEFAULT_CALL_DURATION_MS;
  return { type: "edit", path: FILE_PATH, startedAt, endedAt, ...overrides };
}

function buildCommand(command, startedAt, endedAt = startedAt + DEFAULT_CALL_DURATION_MS) {
  return { type: "command", effects: analyzeCommand(command, "/project"), startedAt, endedAt };
}

function buildFailedCommand(command, startedAt, endedAt) {
  return { ...buildCommand(command, startedAt, endedAt), isFailed: true };
}

function buildWrites(...times) {
  return times.map((time) => ({ time, isRemoval: false }));
}

function buildAuthor(calls, writesByPath) {
  return createAuthor({
    calls,
    ownsPath: () => true,
    isCovered: (path) => !path.startsWith("/project/ignored"),
    writesByPath: new Map(Object.entries(writesByPath)),
  });
}

test.each([
  [
    "an edit that produces the final content",
    [buildEdit(1000, REPLACEMENT)],
    { baseText: "one", resultText: "two" },
    "complete",
  ],
  [
    "an edit that produces the final content, followed by a user write that changes no byte",
    [buildEdit(1000, REPLACEMENT)],
    { baseText: "one", resultText: "two", writes: buildWrites(1010, 5000) },
    "complete",
  ],
  [
    "an edit of a file that the user also edited",
    [buildEdit(1000, REPLACEMENT)],
    { baseText: "one", resultText: "two, user text", writes: buildWrites(1010, 5000) },
    "partial",
  ],
  [
    "an overwrite that may include the user's earlier edit",
    [buildEdit(1000, { content: "user text, two" })],
    { resultText: "user text, two", writes: buildWrites(500, 1010) },
    "partial",
  ],
  [
    "an edit without text that explains every write",
    [buildEdit(1000)],
    { writes: buildWrites(1005, 1010) },
    "complete",
  ],
  ["an edit without text or journal entries", [buildEdit(1000)], {}, "partial"],
  [
    "an edit that the author's command then formatted",
    [buildEdit(1000, { content: "f( 'a' )" }), buildCommand("npm run format", 2000, 9000)],
    { resultText: 'f("a");\n', writes: buildWrites(1010, 4000) },
    "complete",
  ],
  [
    "an edit of a file that changed again during a command",
    [buildEdit(1000, { content: "f()" }), buildCommand("npm test", 2000, 9000)],
    { resultText: "f(); userCode()", writes: buildWrites(1010, 4000) },
    "partial",
  ],
  [
    "a patch that names another file",
    [buildEdit(1000, { path: "/project/api/b.js", isPatch: true })],
    { writes: buildWrites(1010) },
    "complete",
  ],
  [
    "a command that writes the file",
    [buildCommand("sed -i s/a/b/ api/a.js", 1000)],
    { writes: buildWrites(1010) },
    "complete",
  ],
  [
    "a command that writes the file, without journal entries",
    [buildCommand("sed -i s/a/b/ api/a.js", 1000)],
    { changedAt: 1010 },
    "mention",
  ],
  [
    "a long command that explains one of two writes",
    [buildCommand("sed -i s/a/b/ api/a.js && npm test", 1000, 9000)],
    { writes: buildWrites(1010, 5000) },
    "partial",
  ],
  [
    "a long command whose glob matches the file",
    [buildCommand("sed -i s/a/b/ api/*.js; npm test", 1000, 9000)],
    { writes: buildWrites(8900) },
    "mention",
  ],
  [
    "a reset that waited for permission",
    [buildCommand("git reset --hard", 1000, 9000)],
    { writes: buildWrites(3000) },
    "mention",
  ],
  [
    "a test run that names the file",
    [buildCommand("npx vitest api/a.js", 1000, 9000)],
    { writes: buildWrites(5000) },
    "mention",
  ],
  [
    "a write before a test run that failed",
    [buildFailedCommand("echo x > api/a.js && npm test", 1000, 9000)],
    { writes: buildWrites(1010) },
    "complete",
  ],
  [
    "a write that a failed test run skipped",
    [buildFailedCommand("npm test && echo x > api/a.js", 1000, 9000)],
    { writes: buildWrites(8900) },
    "mention",
  ],
  [
    "a write that was denied",
    [buildFailedCommand("echo x > api/a.js", 1000, 9000)],
    { writes: buildWrites(5000) },
    "mention",
  ],
  [
    "a script that only reads the file",
    [buildCommand(`node -e 'stdout.write(readFileSync("api/a.js"))'`, 1000)],
    { writes: buildWrites(1010) },
    "mention",
  ],
  [
    "a concurrent command with unknown effects",
    [buildCommand("make", 1000, 9000)],
    { writes: buildWrites(5000) },
    "commandInScope",
  ],
  [
    "a read-only command",
    [buildCommand("cat api/a.js; sleep 8", 1000, 9000)],
    { writes: buildWrites(5000) },
    "scope",
  ],
  [
    "a command that started after the write",
    [buildCommand("make", 6000, 9000)],
    { writes: buildWrites(5000) },
    "scope",
  ],
])("evaluates the evidence of %s", (_, calls, facts, expected) => {
  const author = buildAuthor(calls, { [FILE_PATH]: facts.writes ?? [] });
  expect(evaluateEvidence(author, { path: FILE_PATH, writes: [], ...facts })).toBe(expected);
});

test.each([
  [["cp notes.md api/a.js"], {}, "complete"],
  [["cp notes.md api/a.js"], { "/project/notes.md": buildWrites(500) }, "partial"],
  [["cat notes/*.md > api/a.js"], { "/project/notes/b.md": buildWrites(500) }, "partial"],
  [["mv notes.md b.md", "mv b.md api/a.js"], { "/project/notes.md": buildWrites(500) }, "partial"],
  [["mv ignored/spec.md api/a.js"], {}, "partial"],
  [["mv ~/Downloads/spec.md api/a.js"], {}, "partial"],
  [["mv b.md api/a.js"], { "/project/b.md": [{ time: 1010, isRemoval: true }] }, "complete"],
  [["cp ignored/spec.md api/a.js"], {}, "complete"],
  [["jq . x.json > ignored/tmp && mv ignored/tmp api/a.js"], {}, "complete"],
  [["git stash pop"], {}, "mention"],
])("the evidence of %j after the writes %j is %s", (commands, otherWrites, expected) => {
  const commandIntervalMs = 1000;
  const calls = commands.map((command, index) => buildCommand(command, commandIntervalMs * (index + 1)));
  const lastCall = calls.at(-1);
  const writes = buildWrites(lastCall.startedAt + DEFAULT_CALL_DURATION_MS / 2);
  const author = buildAuthor(calls, { ...otherWrites, [FILE_PATH]: writes });
  expect(evaluateEvidence(author, { path: FILE_PATH, writes })).toBe(expected);
});

test("a command with a glob explains the first write of an uninterrupted sequence", () => {
  const paths = Array.from({ length: 20 }, (_, index) => `/project/api/${index}.js`);
  const writesByPath = Object.fromEntries(
    paths.map((path, index) => [path, buildWrites(1100 + 200 * index)]),
  );
  const author = buildAuthor([buildCommand("sed -i s/a/b/ api/*.js", 1000, 5000)], writesByPath);
  expect(evaluateEvidence(author, { path: paths[0], writes: writesByPath[paths[0]] })).toBe("complete");
});

test.each([
  ["complete", ["scope"], "certain"],
  ["complete", ["complete"], "shared"],
  ["partial", ["partial"], "shared"],
  ["partial", ["complete"], "deferred"],
  ["scope", ["command"], "deferred"],
  ["commandInScope", ["command"], "command"],
  ["command", ["command"], "unknown"],
  ["scope", [], "folder"],
  ["none", ["none"], "unknown"],
])(
  "the attribution for evidence %j and competing evidence %j is %j",
  (evidence, competingEvidence, expected) => {
    expect(decideAttribution(evidence, competingEvidence)).toBe(expected);
  },
);
