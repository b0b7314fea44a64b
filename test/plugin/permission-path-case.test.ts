// Write permissions compare paths case-sensitively.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listRosterRpc, startOneOffLeadRpc } from "../../src/contracts/leads";
import { startLibraryFixture } from "../support/library";
import { buildRole, startTeamFixture } from "../support/team-fixture";

const hasCaseSensitivePaths = !existsSync(import.meta.filename.toUpperCase());

test("a ceiling grants no directory that differs from its own in case", async () => {
  const fixture = await startTeamFixture({
    lead: { ceilingFolders: ["docs"] },
    roles: [
      buildRole("other", { folders: ["Docs"] }),
      buildRole("mixed", { folders: ["docs/api", "DOCS/site"], writable: ["docs/out", "Docs/build"] }),
      buildRole("root", { folders: ["."] }),
    ],
  });
  const { plan } = await fixture.reviewTeam();
  expect(plan.roles).toMatchObject([
    { authority: "read-only" },
    { authority: "edit", folders: ["docs/api"], writable: ["docs/out"] },
    { authority: "edit", folders: ["docs"] },
  ]);
});

test.runIf(hasCaseSensitivePaths)("a library teammate edits only in its exact directories", async () => {
  const fixture = await startLibraryFixture({ files: { "docs/a.md": "", "Docs/b.md": "" } });
  await fixture.addTeammate("Inside", { folders: ["docs"] }, [join(fixture.root, "docs")]);
  await fixture.addTeammate("Outside", { folders: ["Docs"] }, [join(fixture.root, "docs")]);
  const lead = { provider: "claude", model: "", effort: "", authority: "edit" };
  await fixture.call(startOneOffLeadRpc, { workspaceId: fixture.workspaceId, lead });
  const [{ members }] = (await fixture.call(listRosterRpc)).leads;
  expect(Object.fromEntries(members.map(({ name, authority }) => [name, authority]))).toEqual({
    Inside: "edit",
    Outside: "read-only",
  });
});
