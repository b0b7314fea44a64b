import { expect, test } from "vitest";
import { demoScript } from "../../preview/demo";
import { sampleFiles } from "../../preview/sample";
import { createDeferred } from "../support/async";
import { runCommand, saveScreenshot, sendMessage } from "../support/browser";
import { clickButton, getContent, waitForText } from "../support/controls";
import { runGit } from "../support/git";
import { openTeamList, reviewAndApply } from "../support/teams-ui";

const JOB_TIMEOUT_MS = 120_000;

test("the sample team turns one request into four ordered tasks, real files and one report", async () => {
  const { fixture, page } = await openTeamList({ files: sampleFiles, defaultScript: demoScript });
  const resumeSignal = createDeferred();
  // The script returns nothing, so the demo script then runs each turn.
  fixture.script(async ({ prompt }) => {
    if (/^Task (api|ui):/m.test(prompt)) await resumeSignal;
  });
  const findTurn = (taskKey) => fixture.listTaskTurns(taskKey)[0];

  await clickButton(getContent(page), /^Shop /);
  await saveScreenshot(page, "team-unapplied");
  await reviewAndApply(page);
  await saveScreenshot(page, "team-applied");
  await clickButton(page, "Open orchestrator");
  await sendMessage(page, "Add a discount code.");

  // Neither task can end before `resumeSignal` resolves, so two started turns prove that they run concurrently.
  await fixture.waitUntil(() => findTurn("api") && findTurn("ui"));
  await runCommand(page, "Agent team");
  await waitForText(getContent(page), "Add a discount code");
  await saveScreenshot(page, "team-working");
  expect(findTurn("tests")).toBeUndefined();
  resumeSignal.resolve();

  await clickButton(page, "Open orchestrator");
  const report = page.getByTestId("timeline").getByText("The team has reported on the discount code.");
  await report.waitFor({ timeout: JOB_TIMEOUT_MS });
  await saveScreenshot(page, "team-report");
  expect(await report.count()).toBe(1);
  const [apiTurn, uiTurn, testsTurn, reviewTurn] = ["api", "ui", "tests", "review"].map(findTurn);
  expect(testsTurn.startedAt).toBeGreaterThanOrEqual(Math.max(apiTurn.endedAt, uiTurn.endedAt));
  expect(reviewTurn.startedAt).toBeGreaterThanOrEqual(testsTurn.endedAt);

  const files = ["server/discount.js", "tests/discount.test.js", "web/discount.js"];
  expect(runGit(fixture.root, "status", "--porcelain").split("\n")).toEqual(
    files.map((file) => `?? ${file}`),
  );
  expect(fixture.readFile(files[0])).toContain("TEA10");
  for (const file of files) await waitForText(page.getByTestId("timeline"), file);
});
