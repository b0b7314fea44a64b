import { throwError } from "../../base/errors";
import type { Teammate } from "../../domain/teammate";
import { createMessage, type LocalizedMessage } from "../../i18n/message";
import { normalizeKey } from "../../team-file/keys";
import { FieldReader, type ParsedAgentFile } from "./field-reader";
import { parseFrontMatter } from "./front-matter";

/** Captures the front matter and the body. */
const DOCUMENT_PATTERN = /^\s*---[ \t]*\n((?:[^]*?\n)??)[ \t]*---[ \t]*(\n[^]*)?$/;
const ALL_TOOLS_PATTERN = /^(\*|all)$/i;
const EDIT_TOOLS = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
/** The edit tools of an agent whose tools are not restricted. */
const DEFAULT_EDIT_TOOLS = ["Edit", "Write"];
/** The normalized values of Claude Code's `permissionMode` under which an agent can edit. */
const EDITING_MODES = ["", "default", "acceptedits", "auto", "dontask", "bypasspermissions"];
/** The normalized values of `permissionMode` that an authority expresses fully, and that need no note. */
const EQUIVALENT_MODES = ["", "default", "plan"];

function isToolDenied(tool: string, deniedTools: string[]): boolean {
  return deniedTools.some((deniedTool) => {
    const toolWithoutWildcard = deniedTool.replace(/\(\*+\)$/, "");
    return deniedTool === "*" || normalizeKey(toolWithoutWildcard) === normalizeKey(tool);
  });
}

/** `allowedTools` is null if the file does not list any. */
function hasEditTool(allowedTools: string[] | null, deniedTools: string[]): boolean {
  const hasAllTools = !allowedTools || allowedTools.some((tool) => ALL_TOOLS_PATTERN.test(tool));
  const toolNames = hasAllTools ? DEFAULT_EDIT_TOOLS : allowedTools.map((tool) => tool.replace(/\(.*/, ""));
  return toolNames.some((tool) => EDIT_TOOLS.includes(tool) && !isToolDenied(tool, deniedTools));
}

/** Parses a Claude Code subagent: Markdown instructions with front matter. */
export function parseClaudeAgent(text: string): ParsedAgentFile {
  const [, frontMatter, body = ""] = DOCUMENT_PATTERN.exec(text) ?? [];
  if (frontMatter === undefined) throwError("importHeaderMissing");
  const fields = new FieldReader(parseFrontMatter(frontMatter), frontMatter);
  const allowedTools = fields.readList("tools") ?? fields.readList("allowedTools");
  const deniedTools = fields.readList("disallowedTools") ?? [];
  const mode = fields.readText("permissionMode");
  const canEdit = hasEditTool(allowedTools, deniedTools) && EDITING_MODES.includes(normalizeKey(mode));

  const notes: LocalizedMessage[] = [];
  if (allowedTools?.length) {
    notes.push(createMessage("library.import.tools", { tools: allowedTools.join(", ") }));
  }
  if (deniedTools.length > 0) {
    notes.push(createMessage("library.import.denied", { tools: deniedTools.join(", ") }));
  }
  if (!EQUIVALENT_MODES.includes(normalizeKey(mode))) {
    notes.push(createMessage("library.import.mode", { mode }));
  }

  const settings: Partial<Teammate> = {
    provider: "claude",
    model: fields.readText("model").replace(/^inherit$/i, ""),
    effort: fields.readText("effort"),
    authority: canEdit ? "edit" : "read-only",
    instructions: body.normalize("NFC").trim(),
    skills: fields.readList("skills") ?? [],
  };
  return { settings, notes, fields };
}
