// The behaviour of scripted agents under `npm start`: for any prompt, the team adds a discount code to the sample shop.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Script, Turn } from "./daemon/script.ts";

const DEMO_TASKS = [
  { id: "api", role: "api", objective: "Add the discount code TEA10, 10% off, to the server." },
  { id: "ui", role: "ui", objective: "Show the discount as a line of its own in the storefront." },
  {
    id: "tests",
    role: "tests",
    objective: "Test the discount from cart to storefront.",
    evidence: "The result of npm test",
    after: ["api", "ui"],
  },
  {
    id: "review",
    role: "reviewer",
    objective: "Review the discount code.",
    mode: "review",
    after: ["tests"],
  },
];

interface TaskScript {
  durationMs: number;
  file?: [path: string, text: string];
  report: string;
}

const PROPOSAL_DELAY_MS = 1500;

const TASK_SCRIPTS: Record<string, TaskScript> = {
  api: {
    durationMs: 2000,
    file: [
      "server/discount.js",
      'export const discount = (cents, code) => (code === "TEA10" ? Math.round(cents / 10) : 0);\n',
    ],
    report: "Added `discount(cents, code)` in `server/discount.js`. An unknown code takes nothing off.",
  },
  ui: {
    durationMs: 3000,
    file: [
      "web/discount.js",
      'export const discountLine = (cents) => "Discount: -$" + (cents / 100).toFixed(2);\n',
    ],
    report: "Added `discountLine(cents)` in `web/discount.js`.",
  },
  tests: {
    durationMs: 2000,
    file: [
      "tests/discount.test.js",
      `import assert from "node:assert/strict";
import { test } from "node:test";
import { discount } from "../server/discount.js";
import { discountLine } from "../web/discount.js";

test("TEA10 takes a tenth off", () => assert.equal(discountLine(discount(3050, "TEA10")), "Discount: -$3.05"));
`,
    ],
    report: "Added `tests/discount.test.js`, which follows a discount from the server to the storefront.",
  },
  review: {
    durationMs: 1500,
    report: "One finding.\n\n1. `server/discount.js:1`: the code is case-sensitive, so `tea10` is ignored.",
  },
};

const buildRole = (name: string, directory: string, description: string): object => ({
  name,
  description,
  instructions: description,
  provider: "claude",
  model: "claude-sonnet-5-5",
  ...(directory ? { folders: [directory] } : { authority: "read-only" }),
});

/** The planner's responses, each with a pattern for the first line of the prompt. */
const PROPOSALS: [RegExp, object][] = [
  [
    /^Plan a team/m,
    {
      orchestrator: { workspace: "Shop team", provider: "claude", model: "claude-opus-5-5" },
      checks: ["npm test"],
      roles: [
        buildRole("api", "server", "Builds the server."),
        buildRole("ui", "web", "Builds the storefront."),
        buildRole("tests", "tests", "Writes the tests."),
        buildRole("reviewer", "", "Reviews finished work."),
      ],
    },
  ],
  [/^Add one role/m, buildRole("docs", "docs", "Keeps the documentation true.")],
  [/^Edit a team/m, { delegation: { concurrency: 2 } }],
  [
    /^Draft a teammate/m,
    {
      ...buildRole("Test lead", "", "Finds what breaks before shoppers do."),
      title: "QA and end-to-end tests",
      rules: "Never weaken a test to make it pass.",
    },
  ],
  [
    /^Rewrite a person's request/m,
    { prompt: "Review `server/cart.js` for wrong totals, and list each finding with its line." },
  ],
  [/^Propose facts/m, { facts: [{ key: "Money", content: "Prices are whole cents.", conversation: 1 }] }],
];

const SCRIPTED_NOTICE = "This agent is scripted, so it does not understand what you wrote.";

async function runLeadTurn(turn: Turn): Promise<string> {
  const results = [...turn.prompt.matchAll(/^## (\S+) .*: (\w+)\n(?:Evidence.*\n)?(Changed files.*)?/gm)];
  if (results.length > 0) {
    const lines = results.map(([, id, state, files = ""]) => `- **${id}**: ${state}. ${files}`);
    return `The team has reported on the discount code.\n\n${lines.join("\n")}`;
  }
  const { isError, text } = await turn.tool("delegate", { title: "Add a discount code", tasks: DEMO_TASKS });
  return isError
    ? `${SCRIPTED_NOTICE} It can only lead the sample shop's team. ${text}`
    : "I have given the team four tasks, and will report when they are back.";
}

async function runTaskTurn(turn: Turn, { durationMs, file, report }: TaskScript): Promise<string> {
  await turn.sleep(durationMs);
  if (turn.prompt.includes("Change nothing yet")) return `1. Add \`${file?.[0]}\`.\n2. Run the tests.\ndone`;
  const root = [turn.agent.cwd, join(turn.agent.cwd, "..")].find(isSampleProject);
  if (!root) return `${SCRIPTED_NOTICE} It only changes the sample shop.\nblocked`;
  if (file) {
    const [path, text] = file;
    const isWritten = await turn.write(join(root, path), text);
    if (!isWritten) return "I may not write there.\nblocked";
  }
  return `${report}\ndone`;
}

/** `--project` may be a real repository, which the demo must not modify. */
function isSampleProject(directory: string): boolean {
  const readme = join(directory, "README.md");
  return existsSync(readme) && readFileSync(readme, "utf8").includes("A tiny shop to try a team on.");
}

export const demoScript: Script = (turn) => {
  const proposal = PROPOSALS.find(([promptPattern]) => promptPattern.test(turn.prompt));
  if (proposal) return turn.sleep(PROPOSAL_DELAY_MS).then(() => JSON.stringify(proposal[1]));
  if (turn.prompt.includes('Answer only "Ready."')) return "Ready.";
  if (turn.config.mcpServers?.team) return runLeadTurn(turn);
  const task = TASK_SCRIPTS[/^Task (\w+):/m.exec(turn.prompt)?.[1] ?? ""];
  return task ? runTaskTurn(turn, task) : SCRIPTED_NOTICE;
};
