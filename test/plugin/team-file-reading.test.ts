import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli";
import { createTempDirectory } from "../support/files";

const YAML_TEXT = `version: 1
goal: 모자 가게
orchestrator:
  workspace: Shop
  provider: claude
roles:
  - name: 검토
    provider: codex
    model: "5.10"
    authority: read-only
    folders:
      - apps/web
`;
const JSON_TEXT = `{
  "version": 1,
  "goal": "모자 가게",
  "orchestrator": { "workspace": "Shop", "provider": "claude" },
  "roles": [
    { "name": "검토", "provider": "codex", "model": "5.10",
      "authority": "read-only", "folders": ["apps/web"] }
  ]
}`;
const SAMPLES_DIRECTORY = join(import.meta.dirname, "../../../shared/samples/teams");

function checkProject(root) {
  const { status, stdout } = runCli(["check", root, "--json"]);
  return { status, ...JSON.parse(stdout) };
}

/** Returns `textsByName` by each file's path in a project. */
function toTeamFiles(textsByName) {
  const entries = Object.entries(textsByName).map(([name, text]) => [`.agents/teams/${name}`, text]);
  return Object.fromEntries(entries);
}

function checkTeamFiles(textsByName) {
  return checkProject(createTempDirectory(toTeamFiles(textsByName)));
}

/** Returns the YAML team with `line` in place of its role's authority. */
function replaceRoleLine(line) {
  return YAML_TEXT.replace("    authority: read-only", `    ${line}`);
}

function replaceFolders(value) {
  return YAML_TEXT.replace("\n      - apps/web", ` ${value}`);
}

test("files as users save and type them define the same team as the normalized file", () => {
  const files = {
    "a-clean.yaml": YAML_TEXT,
    "windows.yml": `\uFEFF${YAML_TEXT.replaceAll("\n", "\r\n")}`,
    "nfd.yaml": YAML_TEXT.normalize("NFD"),
    "number.yaml": YAML_TEXT.replace('"5.10"', "5.10"),
    "case.yaml": replaceRoleLine("Authority: Read Only"),
    "empty.yaml": `${YAML_TEXT}    effort:\n    checks:\n    rules: ~\n    handoff: [""]\ndelegation:\n`,
    "single.yaml": replaceFolders(".\\apps\\web\\"),
    "glob.yaml": replaceFolders("[./apps/web/**]"),
    "comment.yaml": `${YAML_TEXT.replace("goal: ", "goal:\n#why\n  ").replace("- apps", "-\n#ours\n        apps")}x-a: &a b`,
    "clean.json": JSON_TEXT,
    "tabs.json": `\uFEFF${JSON_TEXT.replace(/^ +/gm, "\t").replaceAll("\n", "\r\n")}`,
    "comments.json": `// it's ours\n${JSON_TEXT.replace("1,", '"1", /* "a": 2 */').replace("] }", "], },")}`,
    "nulls.json": JSON_TEXT.replace('["apps/web"]', '"apps\\\\web", "effort": null'),
  };
  const { status, teams, problems } = checkTeamFiles(files);
  expect(problems.filter((problem) => !problem.message.includes("comes first"))).toEqual([]);
  expect(status).toBe(0);
  expect(teams).toHaveLength(Object.keys(files).length);
  expect(teams[0].team.roles[0]).toMatchObject({
    name: "검토",
    model: "5.10",
    folders: ["apps/web"],
    memory: true,
  });
  for (const { file, team } of teams) expect(team, file).toEqual(teams[0].team);
});

test("invalid or ambiguous input is an error with its line and cause, and hides no other team", () => {
  const nestedAliasLines = Array.from(
    { length: 30 },
    (_, index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}, *a${index}]`,
  );
  const extraRoleLines = Array.from({ length: 200 }, (_, index) => `  - {name: r${index}, provider: pi}\n`);
  // Each case is a text, the expected line, a part of the expected message, and optionally a file extension.
  const cases = [
    [replaceRoleLine("autority: read-only"), 10, "Did you mean “authority”"],
    [replaceRoleLine("permissions: read-only"), 10, "Did you mean “authority”"],
    [replaceRoleLine("readOnly: true"), 10, "Did you mean “authority”"],
    [replaceRoleLine("authority: raed-only"), 10, "read-only, guided, edit"],
    [replaceRoleLine("rules: |\n      Be kind\n      authority: read-only"), 10, "limits nothing here"],
    [
      replaceRoleLine("rules: |\n      Be kind\n      authority: 'guided' # for now"),
      10,
      "limits nothing here",
    ],
    [replaceRoleLine("rules: |\n      Be kind\n      confined: true"), 10, "limits nothing here"],
    [replaceRoleLine("title: Reviewer\n      authority:read-only"), 10, "limits nothing here"],
    [replaceRoleLine("access: {authority: read-only}"), 10, "limits nothing here"],
    [`${YAML_TEXT}  - {name: b, provider: pi, authority:read-only}\n`, 13, "Did you mean “authority”"],
    [`${YAML_TEXT}  - {name: b, provider: pi, folders:docs}\n`, 13, "Did you mean “folders”"],
    [replaceFolders('[apps, "!apps/keys"]'), 11, "not a pattern"],
    [replaceRoleLine("writable: $HOME/.cache"), 10, "The home folder is ~"],
    [replaceRoleLine("confined: ture"), 10, "true or false"],
    [replaceRoleLine("ceiling: edit"), 10, "limits nothing here"],
    [YAML_TEXT.replace("folders", "folder"), 11, "Did you mean “folders”"],
    [`${YAML_TEXT}delegaton:\n  mode: none\n`, 13, "Did you mean “delegation”"],
    [`${YAML_TEXT}delegation:\n  mdoe: none\n`, 14, "mode"],
    [`${YAML_TEXT}delegation: manual\n`, 13, "keys with values"],
    [`${YAML_TEXT}delegation:\n  concurrency: 99\n`, 14, "at most 8"],
    [`${YAML_TEXT}    authority: edit\n`, 13, "given twice"],
    [`${YAML_TEXT}  - {name: " 검토", provider: pi}\n`, 13, "already named"],
    [replaceRoleLine("rules: Note: be kind"), 10, "in quotes"],
    [replaceFolders("web, api"), 11, "one entry or several"],
    [replaceFolders('["apps\\new"]'), 11, "backslash"],
    ...["../other", "a/../../b", "/etc", "~/x", "C:\\code"].map((path) => [
      replaceFolders(path),
      11,
      "outside the project",
    ]),
    [replaceRoleLine("writable: ./ .."), 10, "exactly as typed"],
    [replaceRoleLine("writable: /"), 10, "too wide"],
    [YAML_TEXT.replace("    provider: codex\n", ""), 7, "provider is required"],
    [YAML_TEXT.replace("version: 1\n", ""), 1, "version: 1"],
    [YAML_TEXT + extraRoleLines.join(""), 6, "at most 200"],
    [`${YAML_TEXT}#${"x".repeat(1024 * 1024)}`, 1, "1 MB"],
    [`a0: &a0 x\n${nestedAliasLines.join("\n")}\n${YAML_TEXT}`, expect.any(Number), "aliases expand"],
    [Buffer.from(`\uFEFF${YAML_TEXT}`, "utf16le"), 1, "UTF-8"],
    [JSON_TEXT.replace('"folders"', '"authority": "edit", "folders"'), 7, "given twice", "json"],
    [JSON_TEXT.replace('"Shop"', "“Shop”"), 4, "not valid JSON", "json"],
    [JSON_TEXT.slice(0, 80), 4, "not valid JSON", "json"],
  ];
  const files = Object.fromEntries(
    cases.map(([text, , , extension = "yaml"], index) => [`${index}.${extension}`, text]),
  );
  const { status, teams, problems } = checkTeamFiles({ ...files, "good.yaml": YAML_TEXT });
  expect(status).toBe(1);
  expect(teams.map(({ file }) => file)).toEqual([".agents/teams/good.yaml"]);
  for (const [index, [, line, cause]] of cases.entries()) {
    const firstProblem = problems.find((problem) => problem.file.includes(`/${index}.`));
    expect
      .soft(firstProblem, cause)
      .toMatchObject({ line, severity: "error", message: expect.stringContaining(cause) });
  }
});

test("a harmless mistake or an overlap is reported, and the team opens", () => {
  const roles = `  - name: ui
    provider: pi
    folders: [apps/web/src, apps/web-old]
    instuctions: Be brief
    handoff: nobody
    writable: [~/.cache/pnpm, /tmp/cache]
`;
  const { status, problems } = checkTeamFiles({ "a.yaml": replaceRoleLine("authority: edit") + roles });
  expect(status).toBe(0);
  expect(problems.map(({ line, severity, message }) => `${line} ${severity} ${message}`)).toEqual([
    expect.stringMatching(/^16 warning .*Did you mean “instructions”/),
    expect.stringMatching(/^17 warning .*nobody/),
    expect.stringMatching(/^15 notice 검토 also owns “apps\/web\/src”/),
  ]);
});

test("a text or a path that is not read as it was meant is reported", () => {
  const root = createTempDirectory(
    toTeamFiles({
      "a.yaml": `${replaceFolders('["web, api"]')}    rules: Mind issue #12 first\n    writable: dist\n`,
    }),
  );
  symlinkSync(createTempDirectory({}), join(root, "dist"));
  const { status, problems } = checkProject(root);
  expect(status).toBe(0);
  expect(problems.map(({ line, message }) => `${line} ${message}`).sort()).toEqual([
    expect.stringMatching(/^11 .*one path/),
    expect.stringMatching(/^12 .*starts a comment/),
    expect.stringMatching(/^13 .*symbolic link/),
  ]);
});

test("a file's text gets no line or control code of its own in the output, and a directory with no team files is reported", () => {
  const root = createTempDirectory(toTeamFiles({ "a.yaml": replaceRoleLine('"a\\n::error::b\\e[2J": 1') }));
  expect(
    runCli(["check", root])
      .stdout.trim()
      .split(/\p{Cc}/u),
  ).toHaveLength(2);
  expect(runCli(["check", join(root, ".agents")]).stderr).toContain("no team files");
});

test("other tools' files get one notice each, and the legacy path comes first", () => {
  const foreignFiles = {
    "v2.json": '{"version":2,"roles":[]}',
    "list.yaml": "- a",
    "x.json/a": "",
    "notes.md": "",
  };
  const root = createTempDirectory({
    ...toTeamFiles({ ...foreignFiles, "a.yaml": YAML_TEXT }),
    ".agents/team.json": JSON_TEXT,
  });
  const { status, teams, problems } = checkProject(root);
  expect(status).toBe(0);
  expect(teams.map(({ file }) => file)).toEqual([".agents/team.json", ".agents/teams/a.yaml"]);
  expect(problems.map((problem) => problem.severity)).toEqual(["warning", "notice", "notice", "notice"]);
});

test.each(["existing", "missing"])(
  "a role's path may not leave the project through a link whose target is %s",
  (target) => {
    const root = createTempDirectory(toTeamFiles({ "a.yaml": YAML_TEXT }));
    symlinkSync(join(createTempDirectory({ "existing/a": "" }), target), join(root, "apps"));
    expect(checkProject(root).problems).toMatchObject([
      { line: 12, message: expect.stringContaining("symbolic link") },
    ]);
  },
);

test("the plain output names file and line in the user's language", () => {
  const root = createTempDirectory(toTeamFiles({ "a.yaml": replaceRoleLine("authority: all") }));
  expect(runCli(["check", root], { LANG: "ko_KR.UTF-8" }).stdout).toMatch(
    /^\.agents\/teams\/a\.yaml:10: 오류: /,
  );
  expect(runCli(["check", join(root, "nowhere")])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("nowhere"),
  });
  expect(runCli(["check", "--jsno"])).toMatchObject({ status: 2, stderr: expect.stringContaining("Usage") });
});

test.skipIf(!existsSync(SAMPLES_DIRECTORY))("real team files open, also in their Windows form", () => {
  const texts = readdirSync(SAMPLES_DIRECTORY).map((name) => [
    name,
    readFileSync(join(SAMPLES_DIRECTORY, name), "utf8"),
  ]);
  const toWindowsForm = (text) =>
    `\uFEFF${text.normalize("NFD").replace(/^ +/gm, "\t").replaceAll("\n", "\r\n")}`;
  const { status, teams } = checkTeamFiles(
    Object.fromEntries(texts.map(([name, text]) => [name, toWindowsForm(text)])),
  );
  const expectedTeams = texts
    .filter(([name]) => !name.startsWith("other-format"))
    .map(([, text]) => JSON.parse(text));
  expect(status).toBe(0);
  expect(teams.map(({ team }) => team)).toMatchObject(expectedTeams);
});

test("the shipped JSON Schema is current", () => {
  const generatedSchema = execFileSync(process.execPath, ["--import", "tsx", "scripts/schema.ts"], {
    encoding: "utf8",
  });
  expect(JSON.parse(readFileSync("schema/team.schema.json", "utf8"))).toEqual(JSON.parse(generatedSchema));
});
