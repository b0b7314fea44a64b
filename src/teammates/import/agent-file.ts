import { basename, extname, join, parse as parsePath } from "node:path";
import { throwError } from "../../base/errors";
import { MAX_NAME_LENGTH } from "../../base/names";
import { normalizeText, readTextFile } from "../../base/text-files";
import type { DiscoveredFile } from "../../contracts/library";
import { listMissingFields, teammateSchema, type ImportedTeammate } from "../../domain/teammate";
import { createMessage } from "../../i18n/message";
import { discoverFiles, listDirectoryEntries, type NamedFile } from "../../knowledge/file-discovery";
import { parseClaudeAgent } from "./claude-agent";
import { parseCodexAgent } from "./codex-agent";
import type { AgentField, ParsedAgentFile } from "./field-reader";
import { mayRestrictAgent } from "./restrictions";

interface AgentFileFormat {
  /** Relative to a project's root or to the user's home directory. */
  directory: string;
  extension: string;
  parseText: (text: string) => ParsedAgentFile;
}

const AGENT_FILE_FORMATS: AgentFileFormat[] = [
  { directory: ".claude/agents", extension: ".md", parseText: parseClaudeAgent },
  { directory: ".codex/agents", extension: ".toml", parseText: parseCodexAgent },
];

function listAgentFiles(baseDirectory: string): NamedFile[] {
  return AGENT_FILE_FORMATS.flatMap(({ directory, extension }) =>
    listDirectoryEntries(join(baseDirectory, directory), { recursive: true })
      .filter((path) => path.toLowerCase().endsWith(extension))
      .map((path) => ({ name: parsePath(path).name, path: join(baseDirectory, directory, path) })),
  );
}

export function discoverAgentFiles(projectDirectories: string[]): DiscoveredFile[] {
  return discoverFiles(projectDirectories, listAgentFiles);
}

/** Treats the first word of a malformed line, such as `tools Read`, as a key. */
function parseMalformedLine(line: string): AgentField {
  const [key = ""] = line.trim().split(/[\s:=]/, 1);
  return [key, true];
}

/** Reads a Claude Code subagent or a Codex agent. An unread field that may be a restriction makes it read-only. */
export function readAgentFile(path: string): ImportedTeammate {
  const extension = extname(path);
  const format = AGENT_FILE_FORMATS.find((candidate) => candidate.extension === extension.toLowerCase());
  if (!format) throwError("importFormatUnknown");
  const { settings, notes, fields } = format.parseText(normalizeText(readTextFile(path)));
  // A line that is not a field is parsed as a continuation of the field above it.
  const [declaredName, ...malformedLines] = fields.readText("name").split(/\n+/);
  const name = (declaredName || basename(path, extension).normalize("NFC")).slice(0, MAX_NAME_LENGTH);
  const teammate = teammateSchema.parse({ ...settings, name, description: fields.readText("description") });
  for (const [field, value] of [...malformedLines.map(parseMalformedLine), ...fields.listUnreadFields()]) {
    const isPossibleRestriction = mayRestrictAgent(field, value);
    if (isPossibleRestriction) teammate.authority = "read-only";
    notes.push(
      createMessage(isPossibleRestriction ? "library.import.unclear" : "library.import.dropped", { field }),
    );
  }
  notes.push(createMessage("library.incomplete", { fields: listMissingFields(teammate).join(", ") }));
  return { teammate, notes };
}
