import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { createMessage, type LocalizedMessage } from "../i18n/message";
import { throwError } from "./errors";

export const MAX_TEXT_FILE_BYTES = 1024 * 1024;

const NO_BREAK_SPACE = "\u00a0";

/** Returns the text of a user's file, byte order mark included. Throws if the file is too large or is not UTF-8. */
export function readTextFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false }) ?? throwError("fileNotFound", { file: path });
  if (!stats.isFile()) throwError("notAFile");
  if (stats.size > MAX_TEXT_FILE_BYTES) throwError("fileTooLarge");
  const bytes = readFileSync(path);
  // UTF-16 text can be valid UTF-8 too, but it has null bytes.
  if (!isUtf8(bytes) || bytes.includes(0)) throwError("invalidEncoding");
  return bytes.toString("utf8");
}

/** Removes the byte order mark and converts line endings to line feeds. */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/**
 * Explains a syntax error at `lineNumber` that comes from pasting a chat or a web page. A parser's own message does
 * not.
 */
export function findPasteProblem(text: string, lineNumber: number): LocalizedMessage | undefined {
  if (/^\s*```/.test(text)) return createMessage("files.syntax.fence");
  const line = text.split("\n")[lineNumber - 1];
  return line?.includes(NO_BREAK_SPACE) ? createMessage("files.syntax.nbsp") : undefined;
}
