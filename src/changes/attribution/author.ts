// Matches the writes that the journal observed with the operations in one turn's tool calls. Pure.
import type { FileWrite } from "../journal/checkout-watcher";
import { matchesAny, type PathPattern } from "../shell/path-patterns";
import { isDuringCall, MAX_STEP_MS, type CommandCall, type ToolCall } from "../tool-calls";

/** Paths are absolute and NFC. */
export interface AuthorInput {
  calls: ToolCall[];
  ownsPath(path: string): boolean;
  /** Returns whether the turn's first snapshot would cover a file at `path`. */
  isCovered(path: string): boolean;
  /** Every write that was observed during the turn. */
  writesByPath: Map<string, FileWrite[]>;
}

/** A file and its writes, oldest first. A moved file also has the path that it had before, and that path's writes. */
export interface WrittenFile {
  path: string;
  sourcePath?: string;
  writes: FileWrite[];
}

/** One turn of an agent, or one round of checks, as the possible author of a change. */
export interface Author extends Pick<AuthorInput, "calls" | "ownsPath"> {
  /** Returns how many operations of `call` could have caused `write`. */
  countOperations(call: ToolCall, file: WrittenFile, write: FileWrite): number;
  /** Returns the writes to `file` that no operation could have caused. */
  listForeignWrites(file: WrittenFile): FileWrite[];
  /** Returns whether what `call` wrote may include content that someone else wrote and that no snapshot has. */
  hasForeignInput(call: ToolCall): boolean;
}

export function listFilePaths({ path, sourcePath }: WrittenFile): string[] {
  return sourcePath ? [path, sourcePath] : [path];
}

/**
 * Returns the start of the unbroken sequence of writes with which `call` ended. Before that, the command may have
 * been running another program, or waiting for permission.
 */
function findFinalWritesStart({ writesByPath }: AuthorInput, call: CommandCall): number {
  const { writes, isBrief } = call.effects;
  const times = [...(isBrief ? writesByPath : [])].flatMap(([path, fileWrites]) => {
    const time = fileWrites.findLast((write) => isDuringCall(write.time, call))?.time;
    return time !== undefined && matchesAny(writes, path) ? time : [];
  });
  let startTime = call.endedAt;
  for (const time of times.sort((first, second) => second - first)) {
    if (startTime - time > MAX_STEP_MS) break;
    startTime = time;
  }
  return Math.min(startTime, call.endedAt - MAX_STEP_MS);
}

function countCommandOperations(
  call: CommandCall,
  file: WrittenFile,
  write: FileWrite,
  finalWritesStart: number,
): number {
  const { writes, removals, isBrief } = call.effects;
  const paths = listFilePaths(file);
  // A command that failed may have been denied, or may have stopped before it reached an operation.
  const isFinalWrite = !call.isFailed && write.time >= finalWritesStart;
  const hasReachedLeadingOperations = !call.isFailed || write.time - call.startedAt <= MAX_STEP_MS;

  function isCause(pattern: PathPattern): boolean {
    if (paths.includes(pattern.path)) {
      return isFinalWrite || (pattern.isLeading && hasReachedLeadingOperations);
    }
    // A glob or a directory also stands for files that the command does not change.
    const isPlausible = write.isRemoval ? pattern.isLeading || isFinalWrite : isBrief && isFinalWrite;
    return isPlausible && paths.some((path) => pattern.matches(path));
  }

  const isRemovalOrMove = write.isRemoval || file.sourcePath !== undefined;
  return writes.filter(isCause).length + (isRemovalOrMove ? removals.filter(isCause).length : 0);
}

/**
 * Returns the commands whose output may include someone else's content, directly or through an earlier such command.
 */
function findCallsWithForeignInput(
  input: AuthorInput,
  listForeignWrites: Author["listForeignWrites"],
): Set<ToolCall> {
  const commands = input.calls.filter((call) => call.type === "command");
  const copyingCommands = commands.filter(
    ({ effects }) => effects.writes.length > 0 && effects.inputs.length > 0,
  );
  const foreignFiles = [...(copyingCommands.length > 0 ? input.writesByPath : [])].flatMap(
    ([path, writes]) => {
      const write = listForeignWrites({ path, writes }).find(({ isRemoval }) => !isRemoval);
      return write ? { path, time: write.time } : [];
    },
  );
  const removals = commands
    .flatMap(({ effects }) => effects.removals)
    .filter(({ isGitOperation }) => !isGitOperation);
  const writtenPaths = new Set(
    input.calls.flatMap((call) =>
      call.type === "edit" ? call.path : call.effects.writes.map(({ path }) => path),
    ),
  );
  const removedPaths = [...input.writesByPath].flatMap(([path, writes]) =>
    writes.some(({ isRemoval }) => isRemoval) ? path : [],
  );
  // No snapshot has an ignored file or one elsewhere, such as `~/notes.md`, so its copy may be all that is left.
  const isInSnapshot = (source: PathPattern): boolean =>
    input.isCovered(source.path) && removedPaths.some((path) => source.matches(path));
  const isLastCopy = (source: PathPattern): boolean =>
    !writtenPaths.has(source.path) && matchesAny(removals, source.path) && !isInSnapshot(source);
  const calls = new Set<ToolCall>();
  for (const call of copyingCommands) {
    const { inputs, writes } = call.effects;
    const hasReadForeignFile = foreignFiles.some(
      ({ path, time }) => time < call.endedAt && matchesAny(inputs, path),
    );
    if (!hasReadForeignFile && !inputs.some(isLastCopy)) continue;
    calls.add(call);
    foreignFiles.push(...writes.map(({ path }) => ({ path, time: call.startedAt })));
  }
  return calls;
}

export function createAuthor(input: AuthorInput): Author {
  const { calls } = input;
  const finalWritesStarts = new Map<ToolCall, number>();
  let callsWithForeignInput: Set<ToolCall> | undefined;

  function countOperations(call: ToolCall, file: WrittenFile, write: FileWrite): number {
    if (!isDuringCall(write.time, call)) return 0;
    if (call.type === "command") {
      const finalWritesStart = finalWritesStarts.get(call) ?? findFinalWritesStart(input, call);
      finalWritesStarts.set(call, finalWritesStart);
      return countCommandOperations(call, file, write, finalWritesStart);
    }
    if (listFilePaths(file).includes(call.path)) return 1;
    const mayBePartOfPatch =
      call.isPatch && call.endedAt - write.time <= MAX_STEP_MS && input.ownsPath(file.path);
    return mayBePartOfPatch ? 1 : 0;
  }

  function listForeignWrites(file: WrittenFile): FileWrite[] {
    return file.writes.filter((write) => !calls.some((call) => countOperations(call, file, write) > 0));
  }

  function hasForeignInput(call: ToolCall): boolean {
    callsWithForeignInput ??= findCallsWithForeignInput(input, listForeignWrites);
    return callsWithForeignInput.has(call);
  }

  return {
    calls,
    ownsPath: (path) => input.ownsPath(path),
    countOperations,
    listForeignWrites,
    hasForeignInput,
  };
}
