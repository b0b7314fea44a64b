import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createConversationRpc } from "../../src/contracts/conversations";
import {
  copyAsRoleRpc,
  deleteTeammateRpc,
  draftTeammateRpc,
  listSkillsRpc,
  listTeammatesRpc,
  previewBriefRpc,
  saveRoleRpc,
  saveTeammateRpc,
} from "../../src/contracts/library";
import { saveFactRpc } from "../../src/contracts/memory";
import { writeFiles } from "../support/files";
import { buildTeammate, startLibraryFixture } from "../support/library";
import { buildRole, startTeamFixture } from "../support/team-fixture";

test("a teammate that has only a name starts no agent, and the error lists its missing fields", async () => {
  const fixture = await startLibraryFixture();
  const buildInput = (name, projectDirectories = []) => ({ teammate: { name }, projectDirectories });
  const { entry } = await fixture.call(saveTeammateRpc, buildInput("Mina"));
  expect((await fixture.call(saveTeammateRpc, buildInput("Mina"))).entry.id).toBe(entry.id);
  expect(await fixture.getErrorKey(saveTeammateRpc, buildInput(" mina "))).toBe("library.nameTaken");
  expect(await fixture.getErrorKey(saveTeammateRpc, buildInput(" "))).toBe("files.missing");

  const outwardLink = join(fixture.root, "out");
  symlinkSync(fixture.userHome, outwardLink);
  for (const directory of [fixture.userHome, "src", join(fixture.root, "nowhere"), outwardLink]) {
    expect(await fixture.getErrorKey(saveTeammateRpc, buildInput("Jun", [directory]))).toBe(
      "library.badPlace",
    );
  }

  expect(await fixture.rpc(createConversationRpc, { memberId: entry.id })).toMatchObject({
    reason: { values: { fields: "title, description, instructions, rules, provider" } },
  });
  expect(await fixture.call(listTeammatesRpc)).toHaveLength(1);
  expect((await fixture.paseo.agents.list()).entries).toEqual([]);
});

test("concurrent edits of one teammate on two devices report a conflict", async () => {
  const fixture = await startLibraryFixture();
  const entry = await fixture.addTeammate("Mina");
  const saveRules = (rules, revision = entry.revision) =>
    fixture.call(saveTeammateRpc, { ...entry, revision, teammate: { ...entry.teammate, rules } });
  const results = await Promise.all([saveRules("Phone"), saveRules("Laptop")]);
  expect(results.map(({ hasConflict }) => hasConflict).sort()).toEqual([false, true]);
  expect(results[0].entry).toEqual(results[1].entry);
  expect(await saveRules("Both", results[0].entry.revision)).toMatchObject({ hasConflict: false });
  await fixture.call(deleteTeammateRpc, { id: entry.id });
  await expect(saveRules("Late")).rejects.toThrow("library.gone");
});

test("a rename keeps memory and handoff targets; a deletion removes both and keeps the agents", async () => {
  const fixture = await startLibraryFixture();
  const mina = await fixture.addTeammate("Mina");
  const jun = await fixture.addTeammate("Jun", { handoff: ["mina"] });
  await fixture.call(saveFactRpc, { memberId: mina.id, key: "port", content: "8080" });
  const { agentId } = await fixture.runConversation(mina.id, "Hello there");
  await fixture.call(saveTeammateRpc, { ...mina, teammate: { ...mina.teammate, name: "Mia" } });
  expect(await fixture.call(listTeammatesRpc)).toMatchObject([
    { id: jun.id, teammate: { handoff: ["Mia"] } },
    { id: mina.id, factCount: 1 },
  ]);

  await fixture.call(deleteTeammateRpc, { id: mina.id });
  expect(await fixture.call(listTeammatesRpc)).toMatchObject([{ teammate: { handoff: [] } }]);
  expect(existsSync(fixture.getDataPath(`memory/${mina.id}.json`))).toBe(false);
  expect((await fixture.getAgent(agentId)).archivedAt).toBeFalsy();
});

test("the previewed brief, with the selected skills, is the one that the agent receives", async () => {
  const fixture = await startLibraryFixture({
    files: { ".claude/skills/release/SKILL.md": "Tag, then publish.", "web/a": "" },
  });
  writeFiles(fixture.userHome, {
    ".agents/skills/tone/SKILL.md": "Write plainly.",
    "key/SKILL.md": "private",
  });
  symlinkSync(join(fixture.userHome, "key"), join(fixture.root, ".claude/skills/leak"));
  const homeDirectory = join(fixture.root, "web");
  expect(await fixture.call(listSkillsRpc, { directory: homeDirectory })).toMatchObject([
    { name: "release", scope: "project" },
    { name: "tone", scope: "user" },
  ]);

  const { id: memberId } = await fixture.addTeammate("Mina", { skills: ["release", "tone", "leak"] }, [
    homeDirectory,
  ]);
  await fixture.call(saveFactRpc, { memberId, key: "port", content: "8080" });
  const preview = await fixture.call(previewBriefRpc, { memberId });
  expect(preview.brief).toMatch(/"web"[^]*Tag, then publish[^]*Write plainly[^]*8080/);
  expect(preview.problems).toEqual([{ key: "library.skillMissing", values: { name: "leak" } }]);
  const { agentId } = await fixture.call(createConversationRpc, { memberId });
  expect(fixture.inspect(agentId).config.systemPrompt).toBe(preview.brief);

  const teammate = buildTeammate("", { rules: "Unsaved rule", model: "nope" });
  const unsavedPreview = await fixture.call(previewBriefRpc, {
    unsavedEdits: { projectDirectories: [], teammate },
  });
  expect(unsavedPreview.brief).toMatch(/Unsaved rule[^]*no project/);
  expect(unsavedPreview.problems.map(({ key }) => key)).toEqual(["library.incomplete", "host.modelUnknown"]);
});

test("a role is copied to the library and back", async () => {
  const roles = [buildRole("api", { handoff: ["ui"] }), buildRole("ui")];
  const fixture = await startTeamFixture({ roles });
  const [apiRow] = await fixture.call(listTeammatesRpc);
  const saveRole = (overrides = {}) =>
    fixture.call(saveRoleRpc, { projectId: fixture.projectId, role: { ...apiRow.teammate, ...overrides } });
  const entry = await saveRole();
  expect(entry).toMatchObject({
    projectDirectories: [fixture.root],
    teammate: { name: "api", folders: ["api"], handoff: [] },
  });
  expect((await saveRole()).id).toBe(entry.id);
  expect((await saveRole({ rules: "Other" })).teammate.name).toMatch(/^api#[0-9A-F]{4}$/);

  const role = await fixture.call(copyAsRoleRpc, {
    id: entry.id,
    existingNames: ["API"],
    defaultProvider: "codex",
  });
  expect(role).toMatchObject({ name: expect.stringMatching(/^api#/), provider: "claude", workspace: "" });
});

test("a teammate that is limited to a subdirectory keeps that limit as a role", async () => {
  const fixture = await startLibraryFixture({ files: { "docs/a.md": "" } });
  const { id } = await fixture.addTeammate("Mina", {}, [join(fixture.root, "docs")]);
  const role = await fixture.call(copyAsRoleRpc, { id, existingNames: [], defaultProvider: "codex" });
  expect(role).toMatchObject({ folders: ["docs"], authority: "edit" });
});

test("a planner's draft of a teammate is corrected once, limited to guided, and not saved", async () => {
  const fixture = await startLibraryFixture();
  const draft = buildTeammate("QA", {
    authority: "edit",
    rules: ["One", "Two"],
    checks: ["curl x"],
    writable: ["~/.ssh"],
  });
  const proposal = await fixture.runProposal(
    draftTeammateRpc,
    { request: "A QA lead", projectId: fixture.projectId },
    { subject: "teammate", answers: [{ ...draft, model: "x" }, draft] },
  );
  expect(proposal.problems).toEqual([]);
  expect(proposal.workspaceId).toBe(fixture.workspaceId);
  expect(proposal.result).toMatchObject({
    projectDirectories: [fixture.root],
    teammate: { name: "QA", authority: "guided", rules: "One\nTwo", checks: [], writable: [] },
  });
  expect(await fixture.call(listTeammatesRpc)).toEqual([]);
});
