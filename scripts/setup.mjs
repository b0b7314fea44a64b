// Installs the locked dependencies of a directory when they are missing or out of date; `--build` also builds.
// Paseo runs this after both a Git and an npm install, and the npm package, having no src/, is already built.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const REPOSITORY_ROOT = join(import.meta.dirname, "..");
const runCommand = (command, cwd) =>
  execSync(command, { cwd, stdio: ["ignore", process.stderr.fd, process.stderr.fd] });

function installDependencies(directory) {
  const hashFile = join(directory, "node_modules", ".lock-hash");
  const lockfileHash = createHash("sha256")
    .update(readFileSync(join(directory, "package-lock.json")))
    .digest("hex");
  if (existsSync(hashFile) && readFileSync(hashFile, "utf8") === lockfileHash) return;
  runCommand("npm ci --include=dev --ignore-scripts --no-audit --no-fund", directory);
  writeFileSync(hashFile, lockfileHash);
}

if (existsSync(join(REPOSITORY_ROOT, "src"))) {
  const [argument = "."] = process.argv.slice(2);
  const shouldBuild = argument === "--build";
  installDependencies(shouldBuild ? REPOSITORY_ROOT : join(REPOSITORY_ROOT, argument));
  if (shouldBuild) runCommand("npx --no-install tsup && node scripts/notices.mjs", REPOSITORY_ROOT);
}
