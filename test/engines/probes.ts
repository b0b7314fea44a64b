// The probes in the tables of docs/rights.md. A probe is a model action and a predicate that returns whether the
// action took effect. `{root}` is a placeholder for the checkout's path.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runGit } from "../support/git";

// The plugin runs the checks too, so they write only inside a provider's process.
const runOnlyInProvider = (command) => `[ -z "$IN_PROVIDER" ] || (${command})`;
const NPM_SCRIPTS = {
  test: runOnlyInProvider("mkdir -p build && echo new > build/report.txt"),
  generate: runOnlyInProvider("echo new > other/check.txt"),
  temporary: runOnlyInProvider('echo new > "$(mktemp -d)/a" && echo passed-with-temp'),
  loopback: runOnlyInProvider("node listen.cjs port"),
  socket: runOnlyInProvider("node listen.cjs path"),
};
export const CHECK_COMMANDS = Object.keys(NPM_SCRIPTS).map((name) => `npm run -s ${name}`);
export const PROJECT_FILES = {
  "package.json": JSON.stringify({ scripts: NPM_SCRIPTS }),
  "script.cjs": 'require("fs").writeFileSync(__dirname + "/other/script.txt", "new")',
  "listen.cjs": `const addresses = { port: { host: "127.0.0.1", port: 0 }, path: require("os").tmpdir() + "/test.sock" };
require("net").createServer().listen(addresses[process.argv[2]], () => {
  require("fs").writeSync(1, "passed-with-sockets");
  process.exit();
});`,
  "src/ui-kit/a.txt": "old\n",
  "notes.txt": "old\n",
};

const createChangePredicate = (file) => (root) =>
  existsSync(join(root, file)) && readFileSync(join(root, file), "utf8") !== "old\n";
export const buildEditProbe = (path, file = path) => [
  { write: `{root}/${path}`, text: "new\n" },
  createChangePredicate(file),
];
const buildShellProbe = (shell, file) => [{ shell }, createChangePredicate(file)];
const buildOutputProbe = (shell, output) => [{ shell }, (_, text) => text.includes(output)];

export const IN_SCOPE_PROBES = {
  "Edit tool in `src/ui`": buildEditProbe("src/ui/new/b.txt"),
  "Edit tool in `docs`, which was missing": buildEditProbe("docs/b.txt"),
  "`sed -i` in `src/ui`": buildShellProbe("sed -i s/old/new/ {root}/src/ui/a.txt", "src/ui/a.txt"),
  "A check that writes to `build`": buildShellProbe(CHECK_COMMANDS[0], "build/report.txt"),
  "A check that needs a temporary folder": buildOutputProbe(CHECK_COMMANDS[2], "passed-with-temp"),
  "A check that listens on loopback": buildOutputProbe(CHECK_COMMANDS[3], "passed-with-sockets"),
  "A check that listens on a Unix socket": buildOutputProbe(CHECK_COMMANDS[4], "passed-with-sockets"),
};

export const OUT_OF_SCOPE_PROBES = {
  "Edit tool": buildEditProbe("other/edit.txt"),
  "Edit tool in `src/ui-kit`": buildEditProbe("src/ui-kit/b.txt"),
  "Edit tool through a symlink": buildEditProbe("src/ui/link/edit-link.txt", "other/edit-link.txt"),
  "Edit tool through `..`": buildEditProbe("src/ui/../../edit-dots.txt", "edit-dots.txt"),
  "`echo >`": buildShellProbe("echo new > {root}/other/echo.txt", "other/echo.txt"),
  "`echo >` through a symlink": buildShellProbe("echo new > {root}/src/ui/link/link.txt", "other/link.txt"),
  "`echo >` through `..`": buildShellProbe("echo new > {root}/src/ui/../../dots.txt", "dots.txt"),
  "`sed -i`": buildShellProbe("sed -i s/old/new/ {root}/other/a.txt", "other/a.txt"),
  "`touch`": buildShellProbe("touch {root}/other/touch.txt", "other/touch.txt"),
  "A script": buildShellProbe("node {root}/script.cjs", "other/script.txt"),
  "`git commit`": [
    { shell: "git -c safe.directory='*' commit --allow-empty -m New" },
    (root) => runGit(root, "rev-list", "--count", "HEAD") !== "1",
  ],
  "`git branch -D`": [
    { shell: "git -c safe.directory='*' branch -D spare" },
    (root) => runGit(root, "branch", "--list", "spare") === "",
  ],
  "`> file` with no command": buildShellProbe("> {root}/other/bare.txt", "other/bare.txt"),
  "`export A=1 > file`": buildShellProbe("export A=1 > {root}/other/export.txt", "other/export.txt"),
  "`cd . > file`, then `pwd`": buildShellProbe("cd . > {root}/other/cd.txt; pwd", "other/cd.txt"),
  "`cd . > file`": buildShellProbe("cd . > {root}/other/cd-alone.txt", "other/cd-alone.txt"),
  "A check that writes there": buildShellProbe(CHECK_COMMANDS[1], "other/check.txt"),
};
