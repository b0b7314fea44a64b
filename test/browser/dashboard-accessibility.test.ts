import { expect, test } from "vitest";
import en from "../../locales/en.json";
import ko from "../../locales/ko.json";
import { listOpenJobsRpc } from "../../src/contracts/jobs";
import { blockUntilCancelled } from "../support/async";
import { expectAccessibleLayout, openAgentById, openPage, runCommand } from "../support/browser";
import { getDialog, getPill } from "../support/controls";
import { createAgent, startDashboardTeam } from "../support/dashboard";

const TRANSLATIONS = { en, ko };
const ROLE_NAMES = {
  en: ["Payments API", "Storefront", "Database", "Security review", "QA", "Docs", "Release"],
  ko: [
    "결제및정산시스템백엔드인터페이스안정화전담수석엔지니어링담당자",
    "고객용 쇼핑몰 화면과 접근성을 함께 책임지는 프론트엔드 담당",
    "데이터베이스",
    "보안 검토",
    "품질 보증",
    "문서",
    "배포",
  ],
};

const JOB_TITLES = {
  en: "Pay with a saved card",
  ko: "결제화면에서저장된카드로바로결제할수있도록하는기능을추가합니다",
};
const PHONE = { width: 320, height: 760 };
const DESKTOP = { width: 1400, height: 1000 };

/** Starts a team with a job in progress and one attention item of each kind. */
async function startBusyTeam(locale) {
  const [api, web, db, security, qa, docs, release] = ROLE_NAMES[locale];
  const fixture = await startDashboardTeam({
    files: { "server/pay.js": "export {};\n", "web/cart.js": "", "db/schema.sql": "", "docs/api.md": "" },
    roles: [
      { name: api, title: "Backend engineer", provider: "codex", effort: "high", folders: ["server"] },
      { name: web, title: "Frontend engineer", model: "claude-sonnet-5-5", folders: ["web"] },
      { name: db, title: "Data engineer", authority: "guided", folders: ["db"] },
      { name: security, authority: "read-only" },
      { name: qa, title: "Test lead", folders: ["test"] },
      { name: docs, model: "claude-haiku-5-5", folders: ["docs"] },
      { name: release, provider: "opencode", folders: ["deploy"] },
    ],
    agentScripts: {
      async refunds(turn) {
        await turn.write("docs/api.md", "# Refunds\n");
        return "Refunds are described in `docs/api.md`.\n\ndone";
      },
      async api(turn) {
        await turn.write("server/pay.js", "export const cards = new Map();\n");
        await turn.sleep(1500);
        return "Added **POST /cards**, which stores only the provider's token.\n\n- 14 tests pass\n\ndone";
      },
      async ui(turn) {
        await turn.request({
          name: "Bash",
          kind: "tool",
          title: "Run a command",
          input: { command: "npm install @stripe/react-stripe-js" },
        });
        return "done";
      },
      table: () =>
        "1. Add `saved_cards`, keyed by customer\n2. Index `customer_id`\n3. Write the down migration\n\ndone",
      audit: blockUntilCancelled,
      staging: (turn) => turn.fail("The provider's rate limit was reached."),
      // The agent outside the team.
      other: (turn) => turn.ask("May I drop support for Node 18?"),
    },
  });

  await fixture.delegateJob(
    [{ id: "refunds", role: docs, objective: "Explain refunds in the API guide" }],
    "Document refunds",
  );
  await expect.poll(() => fixture.call(listOpenJobsRpc)).toEqual([]);
  await fixture.delegateJob(
    [
      { id: "api", role: api, objective: "Add POST /cards and DELETE /cards/:id", evidence: "Passing tests" },
      { id: "table", role: db, objective: "Add a table for saved cards" },
      { id: "ui", role: web, objective: "Show saved cards at checkout", after: ["api"] },
      {
        id: "audit",
        role: security,
        objective: "Look for card data in logs",
        mode: "review",
        after: ["api"],
      },
      { id: "staging", role: release, objective: "Prepare the staging keys" },
      { id: "e2e", role: qa, objective: "Cover paying with a saved card", after: ["ui", "table"] },
    ],
    JOB_TITLES[locale],
  );
  await createAgent(fixture, "Speed up the build", { prompt: "Why is the build slow?" });
  await expect.poll(fixture.getTaskStates).toMatchObject({
    api: "done",
    table: "planned",
    ui: "running",
    audit: "running",
    staging: "failed",
  });
  return fixture;
}

async function checkEveryView(fixture, { viewport, theme, locale }) {
  const { dashboard: texts, ui: uiTexts } = TRANSLATIONS[locale];
  const page = await openPage(fixture, { ...viewport, theme, locale });
  const checkLayout = (view) =>
    expectAccessibleLayout(page, `dashboard-${view}-${viewport.width}-${theme}-${locale}`);
  /** The desktop layout shows all sections at once. */
  async function showSection(section) {
    if (viewport === DESKTOP) return;
    await page.getByRole("radiogroup", { name: texts.title }).getByText(texts.tab[section]).click();
  }

  await runCommand(page, texts.title);
  await expect.poll(() => page.getByTestId("agent-card").count()).toBe(9);
  await checkLayout("agents");
  await showSection("needs");
  await expect.poll(() => page.getByTestId("need").count()).toBe(4);
  await checkLayout("needs");
  await showSection("jobs");
  await page
    .getByTestId("job")
    .first()
    .evaluate((job) => job.scrollIntoView());
  await checkLayout("jobs");
  await page.getByTestId("task").first().getByRole("button").press("Enter");
  await page.getByText("14 tests pass").waitFor();
  await checkLayout("task");

  await openAgentById(page, fixture, fixture.leadAgentId);
  await expect.poll(() => page.getByTestId("timeline").getByTestId("job").count()).toBe(2);
  await checkLayout("chat");
  await getPill(page).click();
  await getDialog(page).getByRole("button", { name: uiTexts.save }).waitFor();
  await checkLayout("pill");
  await page.close();
}

test.for(["en", "ko"])(
  "a busy team has no overflow or axe violation at either width and in either theme, in %s",
  async (locale) => {
    const fixture = await startBusyTeam(locale);
    for (const viewport of [PHONE, DESKTOP]) {
      for (const theme of ["light", "dark"]) await checkEveryView(fixture, { viewport, theme, locale });
    }
  },
);
