import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isSameName } from "../base/names";
import { truncateMiddle } from "../base/text";
import { normalizeText, readTextFile } from "../base/text-files";
import type { DiscoveredFile } from "../contracts/library";
import { discoverFiles, listDirectoryEntries, type NamedFile } from "./file-discovery";

const SKILL_DIRECTORIES = [".agents/skills", ".claude/skills", ".codex/skills"];
/** Divided equally among a teammate's skills. */
const MAX_SKILLS_LENGTH = 40_000;

export interface Skill {
  name: string;
  text: string;
}

function listSkillFiles(baseDirectory: string): NamedFile[] {
  return SKILL_DIRECTORIES.flatMap((relativeDirectory) => {
    const directory = join(baseDirectory, relativeDirectory);
    return listDirectoryEntries(directory)
      .map((name) => ({ name, path: join(directory, name, "SKILL.md") }))
      .filter(({ path }) => existsSync(path));
  });
}

function findSkillFile(files: DiscoveredFile[], name: string): DiscoveredFile | undefined {
  return files.find((file) => isSameName(file.name, name));
}

/** Returns one file for each name. A project's skill takes precedence over the user's. */
export function discoverSkills(projectDirectories: string[]): DiscoveredFile[] {
  const files = discoverFiles(projectDirectories, listSkillFiles);
  return files.filter((file) => file === findSkillFile(files, file.name));
}

/** Omits a skill that is missing or unreadable. The brief's preview reports those. */
export function readSkills(names: string[], projectDirectories: string[]): Skill[] {
  if (names.length === 0) return [];
  const files = discoverSkills(projectDirectories);
  const maxLength = Math.floor(MAX_SKILLS_LENGTH / names.length);
  return names.flatMap((name) => {
    const path = findSkillFile(files, name)?.path;
    if (!path) return [];
    try {
      const text = truncateMiddle(normalizeText(readTextFile(path)).trim(), maxLength);
      return { name, text: `Its files are in ${dirname(path)}\n\n${text}` };
    } catch {
      return [];
    }
  });
}
