import { expect, test } from "vitest";
import { analyzeCommand } from "../../src/changes/shell/command-effects";

const PROJECT_PATHS = ["a.js", "api/a.js", "api/lib/b.js", "app/[id]/page.tsx", "my notes.md"];

/** Returns the project paths that match a pattern in the field `effectName` of the effects of `command`. */
function listMatchingPaths(command, effectName) {
  const patterns = analyzeCommand(command, "/project")[effectName];
  return PROJECT_PATHS.filter((path) => patterns.some((pattern) => pattern.matches(`/project/${path}`)));
}

test.each([
  ["echo x > a.js 2>&1", ["a.js"]],
  ["cat > api/a.js <<'END'\necho x > a.js\nEND", ["api/a.js"]],
  ["cd api && sed -i.bak s/a/b/ a.js", ["api/a.js"]],
  ["(cd api; touch lib/b.js); touch a.js", ["a.js", "api/lib/b.js"]],
  ["sed -E -i 's/a/b/' api/*.js", ["api/a.js"]],
  ["touch 'app/[id]/page.tsx' my\\ notes.md", ["app/[id]/page.tsx", "my notes.md"]],
  ["bash -lc 'echo x | tee -a /project/a.js'", ["a.js"]],
  ["cp a.js api/a.js", ["api/a.js"]],
  ["npx prettier --write a.js", ["a.js"]],
  ["python3 - <<'END'\nopen('api/a.js', 'w').write('x')\nEND", ["api/a.js"]],
  ["grep -rl old api | xargs sed -i s/old/new/", ["api/a.js", "api/lib/b.js"]],
  ["find api/lib -name '*.js' -exec sed -i s/a/b/ {} +", ["api/lib/b.js"]],
  ['for file in a.js api/*.js; do sed -i s/a/b/ "$file"; done', ["a.js", "api/a.js"]],
  ["git stash && git stash pop", []],
  ["git checkout -- api", ["api/a.js", "api/lib/b.js"]],
  ["git reset --hard", PROJECT_PATHS],
  ["npx prettier --write a.js && npm test", []],
  ["npx prettier --write .", []],
  ["npx jest -i api/a.js", []],
  ["sed -n 1,5p a.js", []],
  ["echo 'rm a.js > a.js'", []],
  ["echo x > $FILE", []],
])("%j writes %j", (command, expected) => {
  expect(listMatchingPaths(command, "writes")).toEqual(expected);
});

test.each([
  ["rm -rf api", ["api/a.js", "api/lib/b.js"]],
  ["git mv api/*.js api/lib/", ["api/a.js"]],
  ["rm ap", []],
])("%j removes %j", (command, expected) => {
  expect(listMatchingPaths(command, "removals")).toEqual(expected);
});

test.each([
  ["ls -la | grep a > /dev/null; git status; sleep 3", false],
  ["find . -name '*.js'", false],
  ["find . -name '*.js' -delete", true],
  ["echo $(./generate)", true],
  ["npm test", true],
  ["if then (", true],
])("%j has mayWrite = %j", (command, expected) => {
  expect(analyzeCommand(command, "/project").mayWrite).toBe(expected);
});

test.each([
  ["git -C api commit -m x", true],
  ["git switch main", true],
  ["git log", false],
  ["echo git commit", false],
])("%j has mayMoveHead = %j", (command, expected) => {
  expect(analyzeCommand(command, "/").mayMoveHead).toBe(expected);
});

test("a glob matches in a working directory whose name contains glob characters", () => {
  const { writes } = analyzeCommand("sed -i s/a/b/ api/*.js", "/shop (old) [1]");
  expect(writes.at(-1)?.matches("/shop (old) [1]/api/a.js")).toBe(true);
});

test("a command that is too long to analyze may write any file", () => {
  const longCommand = `ls ${"a".repeat(70_000)}*`;
  expect(analyzeCommand(longCommand, "/project")).toMatchObject({ mayWrite: true, writes: [] });
});
