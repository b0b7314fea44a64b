import { joinLines, joinParagraphs, QUOTE_RULE, quoteUntrustedText } from "../base/text";
import type { Member } from "../domain/member";
import type { Teammate } from "../domain/teammate";
import type { Knowledge } from "../knowledge/knowledge";

function formatList(items: string[]): string {
  return items.map((item) => JSON.stringify(item)).join(", ");
}

function formatSection(heading: string, body: string): string {
  return body.trim() && `## ${heading}\n${body.trim()}`;
}

function describeAccess({ folders }: Teammate, canWrite: boolean): string {
  const paths = formatList(folders);
  if (!canWrite) {
    return `You are read-only: change no file, by any means.${paths && ` Your area is ${paths}.`}`;
  }
  return paths
    ? `You may edit only these paths, from the project root: ${paths}.`
    : "You may edit the whole project.";
}

function describeLimits({ teammate, isProjectless, colleagues }: Member, canWrite: boolean): string {
  if (isProjectless) return "You have no project. Talk and advise; read and change no files.";
  const ownerLines = colleagues
    .filter(({ folders, authority }) => folders.length > 0 && authority !== "read-only")
    .map(({ name, folders }) => `- ${JSON.stringify(name)}: ${formatList(folders)}`);
  return joinLines(
    describeAccess(teammate, canWrite),
    canWrite &&
      teammate.writable.length > 0 &&
      `Builds and tools may also write to ${formatList(teammate.writable)}.`,
    "If you need a change that you may not make, do not work around it: report what you need from its owner.",
    "Do not commit, push or switch branches. Those are the person's decisions.",
    ownerLines.length > 0 && joinLines("Others work in this checkout at the same time:", ...ownerLines),
  );
}

export function quoteFacts(facts: Knowledge["facts"]): string {
  return facts.map(({ key, content }) => quoteUntrustedText(`memory: ${key}`, content)).join("\n");
}

/** Returns the exact text that a member's agent starts with. */
export function buildBrief(
  member: Member,
  { canWrite, knowledge }: { canWrite: boolean; knowledge: Pick<Knowledge, "skills" | "facts"> },
): string {
  const { name, title, description, instructions, rules } = member.teammate;
  const quotedSkills = knowledge.skills.map((skill) =>
    quoteUntrustedText(`skill: ${skill.name}`, skill.text),
  );
  return joinParagraphs(
    `You are ${JSON.stringify(name)}${title && `, ${title}`}. ${description}`.trim(),
    formatSection("The team's goal", member.goal),
    formatSection("Instructions", instructions),
    formatSection("Rules", rules),
    formatSection("Limits", joinLines(describeLimits(member, canWrite), QUOTE_RULE)),
    formatSection("Skills", quotedSkills.join("\n")),
    formatSection("Memory", quoteFacts(knowledge.facts)),
  );
}
