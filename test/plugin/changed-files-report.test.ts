import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDiffRpc } from "../../src/contracts/rewind";
import { startEditorTeam } from "../support/editor-team";
import { runGit } from "../support/git";

test("a report lists the task's changes but not those of a concurrent task, and nothing is committed", async () => {
  const fixture = await startEditorTeam();
  const initialCommit = runGit(fixture.root, "rev-parse", "HEAD");
  const waitForFile = (path) => fixture.waitUntil(() => existsSync(join(fixture.root, path)));
  const { ui, api, report } = await fixture.runJob({
    async ui(turn) {
      await turn.write("ui/a.txt", "one\nmore\n");
      await turn.shell("rm ui/b.txt; seq 3 > ui/made.txt");
      await waitForFile("api/new.txt");
    },
    async api(turn) {
      await waitForFile("ui/made.txt");
      await turn.write("api/new.txt", "new\n");
    },
  });
  expect(ui.changes).toEqual([
    { path: "ui/a.txt", kind: "changed", added: 1, removed: 0, isOutOfScope: false, attribution: "certain" },
    { path: "ui/b.txt", kind: "deleted", added: 0, removed: 1, isOutOfScope: false, attribution: "certain" },
    { path: "ui/made.txt", kind: "added", added: 3, removed: 0, isOutOfScope: false, attribution: "certain" },
  ]);
  expect(api.changes).toMatchObject([{ path: "api/new.txt" }]);
  expect(report).toContain('"ui/a.txt" changed +1 -0');
  const diff = await fixture.call(readDiffRpc, { ...ui.ref, path: "ui/a.txt" });
  expect(diff).toEqual({ text: "@@ -1 +1,2 @@\n one\n+more\n", isTruncated: false });
  expect(runGit(fixture.root, "rev-parse", "HEAD")).toBe(initialCommit);
  expect(runGit(fixture.root, "diff", "--cached")).toBe("");
});

test("out-of-scope changes are flagged and kept, and the user's changes are not certainly the role's", async () => {
  const fixture = await startEditorTeam();
  const { ui, report } = await fixture.runJob({
    async ui(turn) {
      await turn.write("api/c.txt", "role\n");
      await fixture.editAsUser({ "notes.txt": "user\n", "ui/b.txt": "user\n" });
    },
  });
  expect(ui.changes).toMatchObject([
    { path: "api/c.txt", isOutOfScope: true, attribution: "certain" },
    { path: "ui/b.txt", isOutOfScope: false, attribution: "folder" },
  ]);
  expect(ui.unattributedChanges).toMatchObject([{ path: "notes.txt" }]);
  expect(report).toMatch(/"api\/c.txt" changed \+1 -1 \[outside its folders]/);

  const { reader } = await fixture.runJob({
    reader: (turn) =>
      Promise.all([
        turn.shell("until grep -rq saved ui; do sleep 0.05; done"),
        fixture.editAsUser({ "ui/a.txt": "saved\n" }),
      ]),
  });
  expect(reader).toMatchObject({ changes: [], unattributedChanges: [{ path: "ui/a.txt" }] });
  expect(fixture.readFile("api/c.txt")).toBe("role\n");
  expect(fixture.readFile("notes.txt")).toBe("user\n");
  expect(fixture.readFile("ui/a.txt")).toBe("saved\n");
});
