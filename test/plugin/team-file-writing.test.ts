import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { roleSchema } from "../../src/domain/team";
import { readTeamFiles } from "../../src/team-file/read";
import { normalizeTeam } from "../../src/team-file/validate";
import { deleteTeamFile, findAvailableFilePath, writeTeamFile } from "../../src/team-file/write";
import { createTempDirectory } from "../support/files";

const YAML_TEXT = `# The shop's team
version: 1   # never 2
goal: >
  Sell more
  hats
x-owner: {name: Ops,   pager: 7}

orchestrator:
    workspace: 'Shop'     # home
    provider: claude
delegation:
    # a budget
    maxTasks: 9
roles:
    # serves the data
    -   name: api
        provider: codex
        Authority: Read_Only  # for now
        folders: .\\server\\
        colour: teal

    # draws the pages
    -   name: web   # was ui
        provider: claude
        folders:
        - ./web   # the app
        # and its pictures
        - assets/
        instructions: |
            Keep it plain.
    - {name: docs, provider: claude, folders: [docs, README.md]}  # writes
# the end
`;
const JSON_TEXT = `// The shop's team
{
\t"version": 1, // never 2
\t"x-owner": {"name": "Ops",   "pager": 7},
\t"orchestrator": { "workspace": "Shop", /* home */ "provider": "claude" },
\t"delegation": { "maxTasks": 9 },
\t"roles": [
\t\t// serves the data
\t\t{
\t\t\t"name": "api",
\t\t\t"provider": "codex",
\t\t\t"authority": "READ-ONLY", // for now
\t\t\t"colour": "teal",
\t\t},
\t\t/* draws the pages */
\t\t{
\t\t\t"name": "web", // was ui
\t\t\t"provider": "claude",
\t\t\t"folders": [
\t\t\t\t"./web", // the app
\t\t\t\t"assets/"
\t\t\t]
\t\t},
\t\t{ "name": "docs", "provider": "claude" } // writes
\t]
}
// the end
`;
/** The comments and unknown values of both texts. */
const RETAINED_TEXTS = [
  "The shop's team",
  "never 2",
  "Ops",
  "home",
  "serves the data",
  "for now",
  "teal",
  "draws the pages",
  "was ui",
  "writes",
  "the end",
];
const SYNTAX_FRAGMENTS = [
  "a",
  " ",
  "\n",
  "#",
  ": ",
  '"',
  "'",
  "\\",
  ",",
  "//",
  "- ",
  "[",
  "한",
  "null",
  "\t",
  "$&",
];
const MINIMAL_TEAM = {
  version: 1,
  orchestrator: { workspace: "Shop", provider: "claude", model: "opus" },
  roles: [{ name: "api", provider: "codex", model: "sol", folders: ["server"] }],
};

/**
 * Reads the project's only team, lets `mutateTeam` change it and its origins, saves it, and returns the file's text.
 */
async function editTeamFile(root, mutateTeam) {
  const [{ file, hash, team, partialTeam }] = await readTeamFiles(root);
  const draft = structuredClone(team ?? partialTeam);
  const origins = draft.roles.map((role) => role.name);
  mutateTeam(draft, origins);
  await writeTeamFile(root, { file, hash, team: draft, origins });
  expect((await readTeamFiles(root))[0].team).toEqual(normalizeTeam(draft).team);
  return readFileSync(join(root, file), "utf8");
}

function createProject(text, extension = "yaml") {
  return createTempDirectory({ [`.agents/teams/a.${extension}`]: text });
}

function applyEditStep(team, origins, { roleFields, teamFields, maxTasks, roleSelector, action }, stepIndex) {
  const roleIndex = roleSelector % team.roles.length;
  if (action === "add") {
    team.roles.splice(roleIndex, 0, roleSchema.parse({ name: `new ${stepIndex}`, provider: "pi" }));
    origins.splice(roleIndex, 0, null);
  }
  Object.assign(team.roles[roleIndex], roleFields);
  if (action === "rename") team.roles[roleIndex].name = `역할#${stepIndex}`;
  Object.assign(team, teamFields);
  team.delegation.maxTasks = maxTasks;
  if (action === "move") {
    team.roles.push(...team.roles.splice(roleIndex, 1));
    origins.push(...origins.splice(roleIndex, 1));
  }
}

describe.each([
  ["yaml", YAML_TEXT],
  ["json", JSON_TEXT],
])("a hand-typed %s file", (extension, text) => {
  test("changes only the edited value, keeping its line endings and byte order mark", async () => {
    const windowsText = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const savedText = await editTeamFile(createProject(windowsText, extension), (team) =>
      Object.assign(team.roles[0], { provider: "pi" }),
    );
    expect(savedText).toBe(windowsText.replace("codex", "pi"));
  });

  test("is not written when nothing changed", async () => {
    const root = createProject(text, extension);
    const getInode = () => statSync(join(root, `.agents/teams/a.${extension}`)).ino;
    const initialInode = getInode();
    await editTeamFile(root, () => undefined);
    expect(getInode()).toBe(initialInode);
  });

  test("keeps comments and unknown keys with a role that is renamed and moved", async () => {
    const savedText = await editTeamFile(createProject(text, extension), (team, origins) => {
      team.roles[0].name = "backend";
      team.roles.reverse();
      origins.reverse();
    });
    expect(savedText).toMatch(
      /docs.*writes[^]*draws[^]*was ui[^]*serves the data[^]*backend[^]*for now[^]*teal/,
    );
  });

  test("keeps comments and unknown keys through any edits", async () => {
    const textArbitrary = fc.string({ unit: fc.constantFrom(...SYNTAX_FRAGMENTS), maxLength: 25 });
    const roleFieldArbitraries = {
      instructions: textArbitrary,
      rules: textArbitrary,
      folders: fc.subarray(["web", "assets", "docs", "a b", "[id]", "1.10", "x,y"]),
      checks: fc.array(textArbitrary),
      confined: fc.boolean(),
      authority: fc.constantFrom("edit", "guided"),
    };
    const stepArbitrary = fc.record({
      roleFields: fc.record(roleFieldArbitraries, { requiredKeys: [] }),
      teamFields: fc.record({ goal: textArbitrary, checks: fc.array(textArbitrary) }, { requiredKeys: [] }),
      maxTasks: fc.constantFrom(undefined, 9, 3),
      roleSelector: fc.nat(),
      action: fc.constantFrom("edit", "rename", "move", "add"),
    });
    const root = createProject(text, extension);
    const property = fc.asyncProperty(
      fc.array(stepArbitrary, { minLength: 1, maxLength: 4 }),
      async (steps) => {
        writeFileSync(join(root, `.agents/teams/a.${extension}`), text);
        for (const [stepIndex, step] of steps.entries()) {
          const savedText = await editTeamFile(root, (team, origins) =>
            applyEditStep(team, origins, step, stepIndex),
          );
          for (const retainedText of RETAINED_TEXTS) expect(savedText).toContain(retainedText);
        }
      },
    );
    await fc.assert(property, { seed: 20270104, numRuns: Number(process.env.RUNS ?? 150) });
  });
});

test("plain JSON stays plain JSON in its layout, without defaults", async () => {
  const role = { name: "웹", provider: "claude", model: "opus", folders: ["web"] };
  const savedText = await editTeamFile(
    createProject(`${JSON.stringify(MINIMAL_TEAM, null, 4)}\n`, "json"),
    (team, origins) => {
      team.roles.push(roleSchema.parse(role));
      origins.push(null);
      team.delegation.mode = "manual";
    },
  );
  const expectedJson = {
    ...MINIMAL_TEAM,
    roles: [...MINIMAL_TEAM.roles, role],
    delegation: { mode: "manual" },
  };
  expect(savedText).toBe(`${JSON.stringify(expectedJson, null, 4)}\n`);
});

test("changing an anchored value leaves its other uses as they were", async () => {
  const text = `version: 1 # mine
orchestrator: {workspace: Shop, provider: claude}
roles:
  - &base
    name: api
    provider: codex
    folders: &own [server]
  - <<: *base
    name: web
    writable: *own
`;
  const savedText = await editTeamFile(createProject(text), (team) =>
    Object.assign(team.roles[0], { provider: "pi", folders: ["x"] }),
  );
  expect(savedText).toContain("# mine");
});

test.each(["#why", "  # why"])(
  "the comment %j between a key and its value is kept when the value changes",
  async (comment) => {
    const text = `goal:\n${comment}\n  Sell hats\n${stringify(MINIMAL_TEAM)}`;
    const savedText = await editTeamFile(createProject(text), (team) =>
      Object.assign(team, { goal: "Sell caps" }),
    );
    expect(savedText).toBe(`${comment.trim()}\ngoal: Sell caps\n${stringify(MINIMAL_TEAM)}`);
  },
);

test("an invalid value can be corrected, also to the value that was substituted for it", async () => {
  expect(
    await editTeamFile(createProject(YAML_TEXT.replace("Read_Only", "reed")), () => undefined),
  ).toContain("read-only  # for now");
});

test("a new file is YAML without defaults, under an unused name", async () => {
  const root = createTempDirectory({ ".agents/teams/웹-소설.JSON": "{}" });
  const file = await findAvailableFilePath(root, " 웹 소설! ".normalize("NFD"));
  expect(file).toBe(".agents/teams/웹-소설-2.yaml");
  await writeTeamFile(root, { file, hash: null, team: normalizeTeam(MINIMAL_TEAM).team, origins: [null] });
  expect(readFileSync(join(root, file), "utf8")).toBe(stringify(MINIMAL_TEAM));
  await deleteTeamFile(root, file);
  expect(existsSync(join(root, file))).toBe(false);
});

test("a file that changed, appeared, is another tool's or is outside the project is never modified", async () => {
  const { team } = normalizeTeam(MINIMAL_TEAM);
  const root = createTempDirectory({
    ".agents/teams/a.yaml": YAML_TEXT,
    ".agents/team.json": '{"agents":[]}',
  });
  const [foreignFile, teamFile] = await readTeamFiles(root);
  const writeTeam = (file, hash, directory = root) =>
    writeTeamFile(directory, { file, hash, team, origins: [null] });
  writeFileSync(join(root, teamFile.file), `${YAML_TEXT}# pulled\n`);
  await expect(writeTeam(teamFile.file, teamFile.hash)).rejects.toThrow("has changed");
  await expect(writeTeam(teamFile.file, null)).rejects.toThrow("has changed");
  await expect(deleteTeamFile(root, teamFile.file, teamFile.hash)).rejects.toThrow("has changed");
  await expect(writeTeam(foreignFile.file, foreignFile.hash)).rejects.toThrow("another tool");
  await expect(deleteTeamFile(root, foreignFile.file)).rejects.toThrow("another tool");
  await expect(writeTeam(".agents/teams/../../x.yaml", null)).rejects.toThrow("not the path");
  expect(readFileSync(join(root, teamFile.file), "utf8")).toContain("pulled");

  const linkingRoot = createTempDirectory();
  const outsideDirectory = createTempDirectory();
  mkdirSync(join(linkingRoot, ".agents"));
  symlinkSync(outsideDirectory, join(linkingRoot, ".agents/teams"));
  await expect(writeTeam(".agents/teams/b.yaml", null, linkingRoot)).rejects.toThrow("symbolic link");
  expect(existsSync(join(outsideDirectory, "b.yaml"))).toBe(false);
});
