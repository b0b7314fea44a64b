// Reads the providers' own settings files. The plugin never writes them.
import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { getErrorMessage, throwError } from "../base/errors";

function describeError(error: unknown): string {
  if (error instanceof z.ZodError) {
    return error.issues
      .map((issue) => [issue.path.join("."), issue.message].filter(Boolean).join(": "))
      .join("; ");
  }
  // Parsers quote the text around a syntax error, and settings can contain credentials.
  return getErrorMessage(error).replace(/(, (\.\.\.)?"|\n).*/s, "");
}

/** Parses the settings from `source`. Throws if they are invalid, because they may contain deny rules. */
export function parseSettings<Settings>(source: string, parse: () => Settings): Settings {
  try {
    return parse();
  } catch (error) {
    return throwError("settingsUnreadable", { file: source, cause: describeError(error) });
  }
}

/** Returns `fallback` if the path that `read` opens does not exist. */
function readIfPresent<Content>(read: () => Content, fallback: Content): Content {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return fallback;
    throw error;
  }
}

/** Returns undefined for a missing or blank file. `parse` gets text with LF line endings and no byte order mark. */
export function readSettingsFile<Settings>(
  path: string,
  parse: (text: string) => Settings,
): Settings | undefined {
  return parseSettings(path, () => {
    const content = readIfPresent(() => readFileSync(path, "utf8"), "");
    if (content.includes("\0")) throw new Error("The file is UTF-16 or binary, not UTF-8");
    const text = content.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
    return text.trim() ? parse(text) : undefined;
  });
}

/** Returns the names in `directory`, or none if it does not exist. */
export function readSettingsDirectory(directory: string): string[] {
  return parseSettings(directory, () => readIfPresent(() => readdirSync(directory), []));
}

/** Returns `directory` and its ancestors, innermost first. */
export function listAncestors(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...listAncestors(parent)];
}
