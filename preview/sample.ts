import { execFileSync } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

const TEAM_FILE = `version: 1
goal: Keep a small web shop working, tested and easy to change.
orchestrator:
  workspace: Shop
  provider: claude
  model: claude-opus-5-5
roles:
  - name: api
    title: API
    description: Builds the catalogue, prices and checkout on the server.
    instructions: Keep money in whole cents. Say which exported functions you changed.
    provider: codex
    model: gpt-6.1-sol
    folders: [server]
  - name: ui
    title: Storefront
    description: Builds what shoppers see.
    instructions: Use plain HTML and JavaScript. Give every control a label.
    provider: claude
    model: claude-sonnet-5-5
    folders: [web]
  - name: tests
    title: Tests
    description: Writes and runs the tests.
    instructions: Test behaviour with node:test. Run npm test and report its result.
    provider: claude
    model: claude-sonnet-5-5
    folders: [tests]
  - name: reviewer
    title: Reviewer
    description: Reads finished work and reports what is wrong with it.
    instructions: List defects by severity, each with its file and line.
    provider: codex
    model: gpt-6.1-sol
    authority: read-only
`;

/** The files of the sample project and its team, by path. */
export const sampleFiles: Record<string, string> = {
  ".agents/teams/shop.yaml": TEAM_FILE,
  "README.md": `# Shop

A tiny shop to try a team on. Prices are in \`server/\`, the storefront is in \`web/\`, and \`npm test\` runs \`tests/\`.
`,
  "package.json": `{
  "name": "shop",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  "server/products.js": `export const products = [
  { id: "mug", name: "Mug", cents: 1200 },
  { id: "tea", name: "Green tea", cents: 650 },
];
`,
  "server/cart.js": `import { products } from "./products.js";

/** The price in cents of a cart such as { mug: 2 }. */
export function total(cart) {
  return products.reduce((sum, { id, cents }) => sum + cents * (cart[id] ?? 0), 0);
}
`,
  "web/index.html": `<!doctype html>
<html lang="en">
  <title>Shop</title>
  <h1>Shop</h1>
  <p id="total"></p>
  <script type="module">
    import { totalLine } from "./cart.js";
    document.querySelector("#total").textContent = totalLine(0);
  </script>
</html>
`,
  "web/cart.js": `export function totalLine(cents) {
  return "Total: $" + (cents / 100).toFixed(2);
}
`,
  "tests/cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../server/cart.js";
import { totalLine } from "../web/cart.js";

test("a cart shows the sum of its prices", () => {
  assert.equal(totalLine(total({ mug: 2, tea: 1 })), "Total: $30.50");
});
`,
};

export async function writeSampleProject(root: string): Promise<void> {
  for (const [path, text] of Object.entries(sampleFiles)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  // The user's git settings may sign commits, run hooks, or name no author.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const runGit = (...args: string[]): unknown => execFileSync("git", args, { cwd: root, env });
  runGit("init", "--quiet", "--initial-branch=main");
  runGit("add", "--all");
  runGit(
    "-c",
    "user.name=Preview",
    "-c",
    "user.email=preview@example.invalid",
    "commit",
    "--quiet",
    "-m",
    "Open the shop",
  );
}
