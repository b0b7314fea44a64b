#!/usr/bin/env node
import { existsSync, statSync } from "node:fs";
import { parseArgs } from "node:util";
import { stringify } from "yaml";
import { throwError, toLocalizedMessage } from "./base/errors";
import { createMessage, type LocalizedMessage } from "./i18n/message";
import { renderMessage } from "./i18n/render";
import { readTeamFiles } from "./team-file/read";
import { readAgentFile } from "./teammates/import/agent-file";

const EXIT_SUCCESS = 0;
const EXIT_FAILURE = 1;
const EXIT_USAGE = 2;
const LANGUAGE_CODE_LENGTH = 2;

interface OutputOptions {
  isJson: boolean;
}

function translateMessage(message: LocalizedMessage): string {
  const { LC_ALL, LC_MESSAGES, LANG } = process.env;
  const locale = LC_ALL || LC_MESSAGES || LANG;
  return renderMessage(message, locale?.slice(0, LANGUAGE_CODE_LENGTH));
}

/** A file's text must not reach a terminal or a CI log as a control code or as a line of its own. */
function toSingleLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ");
}

function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

async function runCheckCommand(directory: string, { isJson }: OutputOptions): Promise<number> {
  if (!existsSync(directory) || !statSync(directory).isDirectory()) {
    throwError("cliDirectoryMissing", { path: directory });
  }
  const teamFiles = await readTeamFiles(directory);
  const teams = teamFiles
    .filter((teamFile) => teamFile.kind === "team")
    .map(({ file, team }) => ({ file, team }));
  const problems = teamFiles
    .flatMap((teamFile) => teamFile.problems)
    .map(({ file, line, severity, message }) => ({
      file,
      line,
      severity,
      message: translateMessage(message),
    }));
  const errorCount = problems.filter(({ severity }) => severity === "error").length;
  if (teamFiles.length === 0) {
    console.error(translateMessage(createMessage("files.cli.none", { path: directory })));
  }
  if (isJson) {
    printJson({ teams, problems });
  } else {
    for (const { file, line, severity, message } of problems) {
      const severityLabel = translateMessage(createMessage(`files.cli.${severity}`));
      console.log(toSingleLine(`${file}:${line}: ${severityLabel}: ${message}`));
    }
    console.log(
      translateMessage(createMessage("files.cli.summary", { teams: teams.length, errors: errorCount })),
    );
  }
  return errorCount > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

function runImportCommand(file: string, { isJson }: OutputOptions): number {
  const { teammate, notes } = readAgentFile(file);
  if (isJson) {
    printJson({ teammate, notes: notes.map(translateMessage) });
  } else {
    const comments = notes.map((note) => `# ${toSingleLine(translateMessage(note))}`);
    console.log(stringify(teammate, { lineWidth: 0 }) + comments.join("\n"));
  }
  return EXIT_SUCCESS;
}

/** Returns the exit code. */
async function runCommand(): Promise<number> {
  const { values, positionals } = parseArgs({
    strict: false,
    options: { help: { type: "boolean", short: "h" } },
  });
  const { json, help, ...unknownOptions } = values;
  const [command, path, ...extraArguments] = positionals;
  const usage = translateMessage(createMessage("files.cli.usage"));
  if (help) {
    console.log(usage);
    return EXIT_SUCCESS;
  }
  const isValid = extraArguments.length === 0 && Object.keys(unknownOptions).length === 0;
  const options = { isJson: Boolean(json) };
  if (isValid && command === "check") return runCheckCommand(path ?? ".", options);
  if (isValid && command === "import" && path) return runImportCommand(path, options);
  console.error(usage);
  return EXIT_USAGE;
}

runCommand().then(
  (exitCode) => {
    process.exitCode = exitCode;
  },
  (error) => {
    console.error(translateMessage(toLocalizedMessage(error)));
    process.exitCode = EXIT_FAILURE;
  },
);
