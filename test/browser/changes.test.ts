import { expect, test } from "vitest";
import en from "../../locales/en.json";
import ko from "../../locales/ko.json";
import {
  expectAccessibleLayout,
  openAgentById,
  openPage,
  runCommand,
  saveScreenshot,
} from "../support/browser";
import { clickButton, getDialog, waitForText } from "../support/controls";
import { startEditorTeam } from "../support/editor-team";
import { readDirectoryTree } from "../support/files";

const LONG_PATH = "ui/components/a-rather-long-folder-name/AnEvenLongerComponentFileName.stories.tsx";
const MARKUP = '<img src=x onerror="alert(1)">';
const MIN_WIDE_LAYOUT_WIDTH = 720;

function fillCount(template, count) {
  return template.replace("{{count}}", count);
}

test.each([
  { locale: "en", theme: "light", width: 1280, translations: en },
  { locale: "ko", theme: "dark", width: 320, translations: ko },
])(
  "a task's changes are shown, rewound and restored in $locale at $width px",
  async ({ translations, ...pageOptions }) => {
    const texts = translations.checkpoints;
    const fixture = await startEditorTeam({
      files: { ".gitignore": ".env\n", ".env": "A=1", "ui/old.txt": "moves\n" },
    });
    const { ui } = await fixture.runJob({
      async ui(turn) {
        await turn.write("ui/a.txt", `${MARKUP}\n${"wide".repeat(40)}\n`);
        await turn.write("ui/b.txt", "two\nthe role's\n");
        await turn.write(LONG_PATH, "new\n");
        await turn.write("api/c.txt", "out of scope\n");
        await turn.shell("mv ui/old.txt ui/moved.txt");
        await fixture.editAsUser({ "ui/notes.txt": "my notes\n" });
      },
    });
    await fixture.editAsUser({ "ui/b.txt": "two\nthe role's\nmine\n" });
    const filesBeforeRewind = readDirectoryTree(fixture.root);
    const page = await openPage(fixture, pageOptions);
    await openAgentById(page, fixture, ui.lastAttempt.agentId);
    const card = page.getByTestId("task-card");
    const dialog = getDialog(page);
    const getCheckbox = (name) => dialog.getByRole("checkbox", { name });
    const getCheckedStates = (...names) => Promise.all(names.map((name) => getCheckbox(name).isChecked()));
    const checkLayout = (step) => expectAccessibleLayout(page, `changes-${pageOptions.locale}-${step}`);

    await waitForText(card, texts.stray);
    await checkLayout("card");
    await clickButton(card, texts.changes);
    await waitForText(dialog, `+${MARKUP}`);
    await checkLayout("diff");
    await page.keyboard.press("Escape");

    await card.getByRole("button", { name: texts.rewind.title }).press("Enter");

    expect(await getCheckedStates("ui/a.txt", LONG_PATH, "ui/b.txt", "ui/notes.txt")).toEqual([
      true,
      true,
      false,
      false,
    ]);
    await checkLayout("defaults");
    const probableGroup = dialog.getByRole("group", { name: fillCount(texts.group.probable, 1) });
    await probableGroup.getByRole("checkbox", { name: texts.all }).click();
    expect(await getCheckedStates("ui/notes.txt", "ui/b.txt")).toEqual([true, false]);
    await getCheckbox("ui/notes.txt").press("Space");
    await getCheckbox("ui/old.txt").press("Space");
    expect(await getCheckedStates("ui/old.txt", "ui/moved.txt")).toEqual([false, false]);
    await getCheckbox("ui/moved.txt").press("Space");
    expect(await getCheckedStates("ui/old.txt", "ui/moved.txt")).toEqual([true, true]);
    await dialog.getByRole("button", { name: texts.state.conflict }).click();
    await waitForText(dialog, "+mine");
    await dialog.getByRole("button", { name: fillCount(texts.gaps_other, 1) }).click();
    await waitForText(dialog, ".env");
    await getCheckbox("ui/b.txt").press("Space");
    await checkLayout("rewind");

    // The confirmation applies to the content that was shown, so a further edit clears the checkbox.
    await fixture.editAsUser({ "ui/b.txt": "mine again\n" });
    await clickButton(dialog, fillCount(texts.overwrite_other, 6));
    await waitForText(dialog, texts.changedAgain.replace("{{path}}", "ui/b.txt"));
    expect(await getCheckbox("ui/b.txt").isChecked()).toBe(false);
    await getCheckbox("ui/b.txt").press("Space");
    await clickButton(dialog, fillCount(texts.overwrite_other, 6));
    await dialog.waitFor({ state: "detached" });
    expect(["ui/a.txt", "ui/b.txt", "ui/notes.txt"].map(fixture.readFile)).toEqual([
      "one\n",
      "two\n",
      "my notes\n",
    ]);
    await waitForText(page, texts.left_other.split("{{")[0].trim());
    await waitForText(card, translations.dashboard.state.partlyRewound);
    await expect.poll(() => card.getByText(texts.rewound, { exact: true }).count()).toBe(5);
    await checkLayout("rewound");

    await clickButton(card, texts.undo.title);
    await clickButton(dialog, fillCount(texts.restoreFiles_other, 6));
    await waitForText(page, texts.undo.done);
    expect(readDirectoryTree(fixture.root)).toEqual({
      ...filesBeforeRewind,
      "ui/b.txt": expect.stringContaining("mine again"),
    });
  },
);

test.each([
  { locale: "en", theme: "light", width: 1280, texts: en },
  { locale: "ko", theme: "dark", width: 360, texts: ko },
])(
  "a task that a check blocks shows the check's output in Needs you, in $locale",
  async ({ texts, ...pageOptions }) => {
    const fixture = await startEditorTeam({
      checks: ["! grep -r BROKEN ui docs"],
      files: { "ui/old.txt": "BROKEN long ago\n", "docs/draft.md": "" },
    });
    await fixture.runJob({
      async ui(turn) {
        await turn.write("ui/a.txt", "correct\n");
        await fixture.editAsUser({ "docs/draft.md": "BROKEN and half typed\n" });
        await turn.shell("git commit --allow-empty -m wip");
      },
    });
    const page = await openPage(fixture, pageOptions);
    await runCommand(page, texts.dashboard.title);
    if (pageOptions.width < MIN_WIDE_LAYOUT_WIDTH) {
      await page.getByRole("radio", { name: texts.dashboard.tab.needs }).first().click();
    }
    const attentionItem = page.getByTestId("need");
    await waitForText(attentionItem, "docs/draft.md:BROKEN and half typed");
    await expectAccessibleLayout(page, `blocked-by-check-${pageOptions.locale}`);

    await fixture.editAsUser({ "docs/draft.md": "finished\n" });
    await clickButton(attentionItem, texts.dashboard.do.recheck);
    await fixture.waitForLeadNotification(2);
    const lead = await fixture.getLead();
    await openAgentById(page, fixture, lead.agentId);
    await waitForText(page.getByTestId("job"), texts.dashboard.state.doneWithFailures);
    await waitForText(page.getByTestId("other-changes"), "docs/draft.md");
    await saveScreenshot(page, `other-changes-${pageOptions.locale}`);
    await clickButton(page.getByTestId("other-changes"), texts.checkpoints.otherChanges);
    await waitForText(getDialog(page), "+BROKEN and half typed");
    await expectAccessibleLayout(page, `other-changes-diff-${pageOptions.locale}`);
  },
);
