import { parse as parseToml, TomlError } from "smol-toml";
import { AppError, throwError } from "../../base/errors";
import { findPasteProblem } from "../../base/text-files";
import type { Teammate } from "../../domain/teammate";
import { createMessage } from "../../i18n/message";
import { normalizeKey } from "../../team-file/keys";
import { FieldReader, type AgentField, type ParsedAgentFile } from "./field-reader";

/** The normalized values of Codex's `sandbox_mode` under which an agent can edit. */
const EDITING_MODES = ["", "workspacewrite", "dangerfullaccess"];
/** The normalized values of `sandbox_mode` that an authority expresses fully, and that need no note. */
const EQUIVALENT_MODES = ["", "workspacewrite", "readonly"];

function parseTomlFields(text: string): AgentField[] {
  try {
    return Object.entries(parseToml(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const pasteProblem = findPasteProblem(text, error.line);
    if (pasteProblem) throw new AppError("invalidSyntax", pasteProblem);
    // The rest of the message quotes the file, which may contain a server's token.
    const [cause = ""] = error.message.split("\n");
    return throwError("importTomlInvalid", { line: error.line, cause });
  }
}

/** Parses a Codex agent, which is a TOML file. */
export function parseCodexAgent(text: string): ParsedAgentFile {
  const tomlFields = parseTomlFields(text);
  if (tomlFields.length === 0) throwError("fileEmpty");
  const fields = new FieldReader(tomlFields, text);
  const mode = fields.readText("sandbox_mode");
  const notes = EQUIVALENT_MODES.includes(normalizeKey(mode))
    ? []
    : [createMessage("library.import.mode", { mode })];
  const settings: Partial<Teammate> = {
    provider: "codex",
    model: fields.readText("model"),
    effort: fields.readText("model_reasoning_effort").toLowerCase(),
    authority: EDITING_MODES.includes(normalizeKey(mode)) ? "edit" : "read-only",
    instructions: fields.readText("developer_instructions") || fields.readText("instructions"),
  };
  return { settings, notes, fields };
}
