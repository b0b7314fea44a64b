// What a shell command does to files, as far as its text shows. Nothing here runs a command or reads a file.
import { basename, resolve, sep } from "node:path";
import { forEachChild, parse, type Command, type SyntaxNode, type Word } from "unbash";
import { resolveOperand, type Operand, type PathPattern } from "./path-patterns";

export interface CommandEffects {
  /** False if every program in the command is known to write nothing. */
  mayWrite: boolean;
  /** True if every program is a file utility that returns at once, or if a formatter runs alone. */
  isBrief: boolean;
  mayMoveHead: boolean;
  stashOperations: ("push" | "pop")[];
  /** One entry for each operation that writes a file. */
  writes: PathPattern[];
  /** One entry for each operation that removes a file or moves it away. */
  removals: PathPattern[];
  /** Paths whose uncommitted changes the command can discard. */
  discards: PathPattern[];
  /** The operands of every program that may write. */
  mentions: PathPattern[];
  /** The operands whose content may end up in another file. */
  inputs: PathPattern[];
}

function toWordSet(words: string): Set<string> {
  return new Set(words.split(" "));
}

const READ_ONLY_PROGRAMS = toWordSet(
  ": [ basename cat cd cmp cut date diff dirname du echo false file grep head jq ls nl printf pwd rg sed seq sleep stat tail test tr tree true uniq wc which",
);
const READ_ONLY_GIT_COMMANDS = toWordSet(
  "add blame branch commit diff grep log ls-files rev-parse show status",
);
const HEAD_MOVING_GIT_COMMANDS = toWordSet(
  "am branch checkout cherry-pick commit merge pull rebase reset revert switch",
);
const WRITING_PROGRAMS = toWordSet("chmod tee touch truncate");
const REMOVING_PROGRAMS = toWordSet("rm unlink");
const IN_PLACE_EDITORS = toWordSet("perl sed");
const IN_PLACE_FLAG_PATTERN = /^(-[a-zA-Z]*i|--in-place)/;
const SHELLS = toWordSet("bash sh zsh");
const INTERPRETER_PATTERN = /^(node|python[\d.]*|ruby|perl)$/;
const FILE_WRITING_CODE_PATTERN =
  /(write|append)File|write_(text|bytes)|File\.write|open\([^)]*["'](w|a|r\+)b?["']/;
const WRITING_REDIRECTS = toWordSet("> >> >| &> &>>");
const FORMATTER_FLAGS = toWordSet("--fix --write");
/** A longer command is not parsed, and counts as one whose effects are unknown. */
const MAX_COMMAND_LENGTH = 200_000;

/** The effects of a call that may write any file, such as a subagent. */
export function createUnknownEffects(): CommandEffects {
  return {
    mayWrite: true,
    isBrief: false,
    mayMoveHead: false,
    stashOperations: [],
    writes: [],
    removals: [],
    discards: [],
    mentions: [],
    inputs: [],
  };
}

/** The state of one pass over a command's syntax tree. */
interface CommandAnalysis {
  effects: CommandEffects;
  workingDirectory: string;
  /** The operands of formatters, which write a file only if it needs it. */
  formatterOperands: PathPattern[];
  /** The operands of every program, and the words of every loop. */
  allOperands: PathPattern[];
  /** An in-place editor gets its files from a variable, from `xargs` or from `find`. */
  hasIndirectEdit: boolean;
  /** How many programs may run for long. */
  slowProgramCount: number;
}

const ALL_PATHS: Operand[] = [{ value: sep }];

function getProgramName(command: Command): string {
  return basename(command.name?.value ?? ":");
}

function createPattern(
  analysis: CommandAnalysis,
  operand: Operand,
  { isRecursive = false } = {},
): PathPattern {
  const isLeading = analysis.slowProgramCount === 0;
  return { ...resolveOperand(analysis.workingDirectory, operand, isRecursive), isLeading };
}

function createPatterns(analysis: CommandAnalysis, operands: Operand[]): PathPattern[] {
  return operands.map((operand) => createPattern(analysis, operand));
}

/** Like `createPatterns`, but an operand that is a directory also stands for everything in it. */
function createRecursivePatterns(analysis: CommandAnalysis, operands: Operand[]): PathPattern[] {
  return operands.map((operand) => createPattern(analysis, operand, { isRecursive: true }));
}

function addWrites(analysis: CommandAnalysis, operands: Operand[]): void {
  analysis.effects.writes.push(...createPatterns(analysis, operands));
}

function addRemovals(analysis: CommandAnalysis, operands: Operand[], { isGitOperation = false } = {}): void {
  const patterns = createRecursivePatterns(analysis, operands).map((pattern) => ({
    ...pattern,
    isGitOperation,
  }));
  analysis.effects.removals.push(...patterns);
  analysis.effects.discards.push(...patterns);
}

/** Adds a command that copies all of its operands but the last to that one. */
function addCopy(analysis: CommandAnalysis, operands: Word[]): void {
  analysis.effects.inputs.push(...createRecursivePatterns(analysis, operands.slice(0, -1)));
  addWrites(analysis, operands.slice(-1));
}

function addMove(analysis: CommandAnalysis, operands: Word[]): void {
  analysis.effects.removals.push(...createRecursivePatterns(analysis, operands.slice(0, -1)));
  addCopy(analysis, operands);
}

/** Adds a git command that restores `operands` to a stored state. */
function addRestore(analysis: CommandAnalysis, operands: Operand[]): void {
  addRemovals(analysis, operands, { isGitOperation: true });
  analysis.effects.writes.push(...createRecursivePatterns(analysis, operands));
}

/** A stash does not count as a write: what `pop` restores may be anyone's, and has no other copy. */
function addStash(analysis: CommandAnalysis, action: string | undefined): void {
  const { effects } = analysis;
  if (action && ["list", "show", "drop", "clear"].includes(action)) return;
  const isPop = action === "pop" || action === "apply";
  effects.stashOperations.push(isPop ? "pop" : "push");
  effects.mentions.push(...createRecursivePatterns(analysis, ALL_PATHS));
  if (!isPop) effects.discards.push(...createRecursivePatterns(analysis, ALL_PATHS));
}

/** Returns false for a git command that writes no file of the checkout. */
function addGitCommand(analysis: CommandAnalysis, operands: Word[], flags: string[]): boolean {
  const [subcommand, ...paths] = operands;
  const name = subcommand?.value ?? "";
  analysis.effects.mayMoveHead ||= operands.some(({ value }) => HEAD_MOVING_GIT_COMMANDS.has(value));
  if (READ_ONLY_GIT_COMMANDS.has(name)) return false;
  const cleanedPaths = paths.length > 0 ? paths : ALL_PATHS;
  if (name === "rm") addRemovals(analysis, paths);
  else if (name === "mv") addMove(analysis, paths);
  else if (name === "checkout" || name === "restore") addRestore(analysis, paths);
  else if (name === "clean") addRemovals(analysis, cleanedPaths, { isGitOperation: true });
  else if (name === "stash") addStash(analysis, paths[0]?.value);
  else if (flags.includes("--hard")) addRestore(analysis, ALL_PATHS);
  else analysis.slowProgramCount++;
  return true;
}

/** Adds the paths that a script given on the command line or in a here-document has as string literals. */
function addInlineScript(analysis: CommandAnalysis, script: string): void {
  const literals = [...script.matchAll(/(?<=["'])[^"'\s]+(?=["'])/g)].map(([value]) => ({ value }));
  const patterns = createPatterns(analysis, literals);
  analysis.effects.mentions.push(...patterns);
  if (FILE_WRITING_CODE_PATTERN.test(script)) analysis.formatterOperands.push(...patterns);
}

/** Adds a program that is none of the known file utilities, and so may write anything and run for long. */
function addUnknownProgram(
  analysis: CommandAnalysis,
  command: Command,
  operands: Word[],
  flags: string[],
): void {
  analysis.slowProgramCount++;
  const patterns = createPatterns(analysis, operands);
  const isFormatter = flags.some((flag) => FORMATTER_FLAGS.has(flag));
  if (isFormatter) analysis.formatterOperands.push(...patterns);
  else analysis.effects.inputs.push(...patterns);
  if (!INTERPRETER_PATTERN.test(getProgramName(command))) return;
  const hereDocuments = command.redirects.map((redirect) =>
    redirect.type === "HereDoc" ? redirect.body.text : "",
  );
  addInlineScript(analysis, [...operands.map(({ value }) => value), ...hereDocuments].join("\n"));
}

/** Adds `sed -i` or `perl -i`, run directly or by `xargs` or `find`. Returns false for any other command. */
function addInPlaceEdit(
  analysis: CommandAnalysis,
  program: string,
  operands: Word[],
  flags: string[],
): boolean {
  if (!flags.some((flag) => IN_PLACE_FLAG_PATTERN.test(flag))) return false;
  if (IN_PLACE_EDITORS.has(program)) {
    addWrites(analysis, operands);
    analysis.hasIndirectEdit ||= operands.at(-1)?.value.startsWith("$") === true;
    return true;
  }
  const isEditorRunner =
    ["xargs", "find"].includes(program) && operands.some(({ value }) => IN_PLACE_EDITORS.has(value));
  analysis.hasIndirectEdit ||= isEditorRunner;
  return isEditorRunner;
}

/** Returns false for a program that writes nothing. */
function addProgram(analysis: CommandAnalysis, command: Command, operands: Word[], flags: string[]): boolean {
  const program = getProgramName(command);
  const hasFlag = (pattern: RegExp): boolean => flags.some((flag) => pattern.test(flag));
  const isInPlaceEdit = addInPlaceEdit(analysis, program, operands, flags);
  if (isInPlaceEdit || program === "mkdir" || program === "rmdir") return true;
  if (program === "git") return addGitCommand(analysis, operands, flags);
  if (program === "find" && !hasFlag(/^-(delete|exec|fprint|ok)/)) return false;
  if (READ_ONLY_PROGRAMS.has(program)) {
    if (program === "sleep") analysis.slowProgramCount++;
    analysis.effects.inputs.push(...createPatterns(analysis, operands));
    return false;
  }
  if (SHELLS.has(program) && hasFlag(/^-[a-z]*c$/)) {
    visitNode(analysis, parse(operands[0]?.value ?? ""));
    return false;
  }
  if (WRITING_PROGRAMS.has(program)) addWrites(analysis, operands);
  else if (REMOVING_PROGRAMS.has(program)) addRemovals(analysis, operands);
  else if (program === "mv") addMove(analysis, operands);
  else if (program === "cp" || program === "ln") addCopy(analysis, operands);
  else addUnknownProgram(analysis, command, operands, flags);
  return true;
}

function addCommand(analysis: CommandAnalysis, command: Command): void {
  const { effects } = analysis;
  const words = command.args.filter((argument) => argument.type === "Word");
  const flags = words.map(({ value }) => value).filter((value) => value.startsWith("-"));
  const operands = words.filter(({ value }) => value !== "" && !value.startsWith("-"));
  const patterns = createRecursivePatterns(analysis, operands);
  analysis.allOperands.push(...patterns);
  const mayProgramWrite = addProgram(analysis, command, operands, flags);
  if (mayProgramWrite) {
    effects.mayWrite = true;
    effects.mentions.push(...patterns);
  }
}

function visitNode(analysis: CommandAnalysis, node: SyntaxNode): void {
  const { effects, workingDirectory } = analysis;
  if (node.type === "Command") addCommand(analysis, node);
  if (node.type === "For") {
    const patterns = createRecursivePatterns(analysis, [...(node.wordlist ?? [])]);
    effects.mentions.push(...patterns);
    analysis.allOperands.push(...patterns);
  }
  if (node.type === "Redirect" && node.target && node.target.value !== "/dev/null") {
    const pattern = createPattern(analysis, node.target);
    if (node.operator === "<") effects.inputs.push(pattern);
    if (WRITING_REDIRECTS.has(node.operator)) {
      effects.mayWrite = true;
      effects.writes.push(pattern);
    }
  }
  forEachChild(node, (child) => visitNode(analysis, child));
  if (node.type === "Subshell") analysis.workingDirectory = workingDirectory;
  if (node.type === "Command" && node.name?.value === "cd" && node.args[0]?.type === "Word") {
    analysis.workingDirectory = resolve(workingDirectory, node.args[0].value);
  }
}

/** Returns what `command` does to files when it starts in the absolute directory `workingDirectory`. */
export function analyzeCommand(command: string, workingDirectory: string): CommandEffects {
  if (command.trim() === "" || command.length > MAX_COMMAND_LENGTH) return createUnknownEffects();
  const script = parse(command);
  if (script.errors?.length) return createUnknownEffects();
  const effects = { ...createUnknownEffects(), mayWrite: false };
  const analysis: CommandAnalysis = {
    effects,
    workingDirectory,
    formatterOperands: [],
    allOperands: [],
    hasIndirectEdit: false,
    slowProgramCount: 0,
  };
  try {
    visitNode(analysis, script);
  } catch {
    // A glob that is too long for the matcher, or nesting that is too deep for the stack.
    return createUnknownEffects();
  }
  // Beside another slow program, a formatter's operand could have been saved by the user while that one ran.
  const isFormatterAlone = analysis.formatterOperands.length > 0 && analysis.slowProgramCount === 1;
  if (isFormatterAlone) effects.writes.push(...analysis.formatterOperands);
  // The editor's files are among those that the rest of the command names.
  if (analysis.hasIndirectEdit && analysis.slowProgramCount === 0) {
    effects.writes.push(...analysis.allOperands.map((pattern) => ({ ...pattern, isLeading: false })));
  }
  effects.isBrief = analysis.slowProgramCount === 0 || isFormatterAlone;
  return effects;
}
