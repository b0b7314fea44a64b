// A short version of `npm run test:faults`, and proof that the simulation can fail.
import { expect, test } from "vitest";
import {
  acceptEarlyVerdict,
  ignoreWaitReason,
  overlookSentMessages,
  skipPlanApproval,
} from "../faults/defects";
import { runSimulations } from "../faults/simulation";

test("random graphs survive random faults, and a kill at every write and host call", async () => {
  const totals = await runSimulations({ runCount: 1000, sweptCount: 1 });
  for (const fault of ["kills", "restarts", "diskErrors", "typedMessages", "archivedAgents"]) {
    expect(totals[fault], fault).toBeGreaterThan(50);
  }
  expect(totals.doneTasks).toBeGreaterThan(totals.tasks / 2);
});

test.for([
  { violation: "overlapping writers ran together", injectDefect: ignoreWaitReason("path") },
  { violation: "too many tasks ran at once", injectDefect: ignoreWaitReason("slot") },
  { violation: "a task started before its dependency", injectDefect: ignoreWaitReason("dependency") },
  { violation: "a plan ran unapproved", injectDefect: skipPlanApproval },
  { violation: "a task ran twice unasked", injectDefect: overlookSentMessages({ isLead: false }) },
  { violation: "a task was falsely done", injectDefect: acceptEarlyVerdict },
  { violation: "a result reached its lead twice", injectDefect: overlookSentMessages({ isLead: true }) },
])("the simulation reports $violation for a faulty dependency", async ({ violation, injectDefect }) => {
  await expect(runSimulations({ runCount: 3000, injectDefect })).rejects.toThrow(violation);
});
