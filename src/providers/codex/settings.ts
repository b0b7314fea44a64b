// Codex loads the project's `.codex` directory from a subdirectory too, so its rules need not be repeated.
import { homedir } from "node:os";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { isPathInside } from "../../base/real-paths";
import { findGitLayout } from "../git-layout";
import { listAncestors, readSettingsDirectory, readSettingsFile } from "../settings-file";

const configSchema = z.object({
  sandbox_workspace_write: z.object({ network_access: z.boolean().optional() }).optional(),
});

/** Returns the directories that apply in `cwd`, in the checkout at `directory`, in order of increasing precedence. */
export function listConfigDirectories(directory: string, cwd: string): string[] {
  const rootDirectory = findGitLayout(directory)?.rootDirectory ?? directory;
  const projectDirectories = listAncestors(cwd).filter((ancestor) => isPathInside(ancestor, rootDirectory));
  const userDirectory = process.env.CODEX_HOME || join(homedir(), ".codex");
  return [userDirectory, ...projectDirectories.toReversed().map((ancestor) => join(ancestor, ".codex"))];
}

export function isNetworkAllowed(configDirectories: string[]): boolean {
  const configuredValues = configDirectories.map((directory) => {
    const config = readSettingsFile(join(directory, "config.toml"), (text) =>
      configSchema.parse(parseToml(text)),
    );
    return config?.sandbox_workspace_write?.network_access;
  });
  return configuredValues.findLast((value) => value !== undefined) ?? false;
}

/** A command that an allow rule matches runs outside the sandbox. A rule with no `decision` allows. */
function hasAllowRule(text: string): boolean {
  const [, ...rules] = text.replace(/^\s*#.*$/gm, "").split(/\bprefix_rule\s*\(/);
  return rules.some((rule) => !/\bdecision\s*=\s*["'](prompt|forbidden)["']/.test(rule));
}

export function listFilesWithAllowRules(configDirectory: string): string[] {
  const rulesDirectory = join(configDirectory, "rules");
  return readSettingsDirectory(rulesDirectory)
    .filter((name) => name.endsWith(".rules"))
    .map((name) => join(rulesDirectory, name))
    .filter((path) => readSettingsFile(path, hasAllowRule));
}
