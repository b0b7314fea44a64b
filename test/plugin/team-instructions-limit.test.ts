import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDefaultsRpc, saveDefaultsRpc, setDelegationSettingsRpc } from "../../src/contracts/leads";
import { MAX_LEAD_INSTRUCTIONS_LENGTH } from "../../src/domain/team";
import { buildExpectedError, buildTeam, startWithTeamFiles, TEAM_FILE } from "../support/teams";

const LONGEST_INSTRUCTIONS = "x".repeat(MAX_LEAD_INSTRUCTIONS_LENGTH);
const TOO_LONG_INSTRUCTIONS = `${LONGEST_INSTRUCTIONS}x`;
const EXPECTED_MESSAGE = { key: "files.instructionsTooLong", values: { max: MAX_LEAD_INSTRUCTIONS_LENGTH } };

test.for(["orchestrator", "delegation"])(
  "%s.instructions over the limit is an error in a draft and in a file",
  async (section) => {
    const fixture = await startWithTeamFiles();
    const expectedProblems = [
      { path: [section, "instructions"], severity: "error", message: EXPECTED_MESSAGE },
    ];
    await fixture.editDraft((team) => Object.assign(team[section], { instructions: TOO_LONG_INSTRUCTIONS }));
    expect(await fixture.reviewTeam()).toMatchObject({ plan: null, problems: expectedProblems });

    await fixture.editDraft((team) => Object.assign(team[section], { instructions: LONGEST_INSTRUCTIONS }));
    await fixture.applyDraft();
    const overrides = { [section]: { instructions: TOO_LONG_INSTRUCTIONS } };
    fixture.writeFiles({ [TEAM_FILE]: buildTeam("Main", undefined, overrides) });
    expect(await fixture.openTeam()).toMatchObject({ row: { state: "broken" }, warnings: expectedProblems });
  },
);

test("a lead's settings and the defaults reject instructions over the limit", async () => {
  const fixture = await startWithTeamFiles();
  await fixture.applyDraft();
  const { id: leadId } = await fixture.getLead();
  const saveFunctions = [
    (instructions) =>
      fixture.call(setDelegationSettingsRpc, { leadId, delegationSettings: { instructions } }),
    (instructions) => fixture.call(saveDefaultsRpc, { instructions }),
  ];
  for (const saveInstructions of saveFunctions) {
    await saveInstructions(LONGEST_INSTRUCTIONS);
    await expect(saveInstructions(TOO_LONG_INSTRUCTIONS)).rejects.toMatchObject(
      buildExpectedError(EXPECTED_MESSAGE.key),
    );
  }
  expect((await fixture.getLead()).delegationSettings.instructions).toBe(LONGEST_INSTRUCTIONS);
  expect((await fixture.call(readDefaultsRpc)).instructions).toBe(LONGEST_INSTRUCTIONS);
});

test("a team, a lead and defaults that were stored with longer instructions still open", async () => {
  const settings = { instructions: "PLACEHOLDER" };
  const fixture = await startWithTeamFiles({
    [TEAM_FILE]: buildTeam("Main", undefined, { orchestrator: settings, delegation: settings }),
  });
  await fixture.applyDraft();
  const { id: leadId } = await fixture.getLead();
  await fixture.call(setDelegationSettingsRpc, { leadId, delegationSettings: settings });
  await fixture.call(saveDefaultsRpc, settings);
  await fixture.reloadPlugin(() => {
    for (const collection of ["teams", "leads", "defaults"]) {
      const directory = join(fixture.home, "plugin-data/agent-teams", collection);
      const [recordPath] = readdirSync(directory).map((name) => join(directory, name));
      const record = readFileSync(recordPath, "utf8");
      writeFileSync(recordPath, record.replaceAll(settings.instructions, TOO_LONG_INSTRUCTIONS));
    }
  });

  const expectedSettings = { instructions: TOO_LONG_INSTRUCTIONS };
  const { applied } = await fixture.openTeam();
  expect(applied).toMatchObject({ orchestrator: expectedSettings, delegation: expectedSettings });
  expect((await fixture.getLead()).delegationSettings).toMatchObject(expectedSettings);
  expect(await fixture.call(readDefaultsRpc)).toMatchObject(expectedSettings);
});
