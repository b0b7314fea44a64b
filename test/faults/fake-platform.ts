// The outside world of one plugin process, with a kill point just before and just after every write and host call.
import { DIRECTORIES } from "./scenario";

const EXPECTED_ERRORS = /killed|ENOSPC|refused|timed out/;

const EMPTY_RECORDING = {
  wasWatching: true,
  watch: async () => undefined,
  flush: async () => undefined,
  listPaths: () => [],
  listWrites: () => [],
  close: () => undefined,
};

function createFakeFiles(world, passKillPoint) {
  const { files, counters, oracle } = world;
  function modifyDisk(effect) {
    const isAliveBefore = passKillPoint();
    if (isAliveBefore) effect();
    const isAliveAfter = passKillPoint();
    if (!isAliveAfter) throw new Error("killed");
  }
  function writeFile(path, text) {
    if (world.isDiskFull) {
      counters.diskErrors += 1;
      throw new Error("ENOSPC");
    }
    files.set(path, text);
    oracle.recordWrite(path, text);
  }
  return {
    root: "/data",
    list: (directory) =>
      [...files.keys()]
        .filter((path) => path.startsWith(`${directory}/`))
        .map((path) => path.slice(directory.length + 1)),
    read: (path) => files.get(path),
    remove: (path) => modifyDisk(() => files.delete(path)),
    write: (path, text) => modifyDisk(() => writeFile(path, text)),
  };
}

function runFakeCheck({ random, shouldInjectFault }, command) {
  if (!shouldInjectFault("providerFailure")) return { command, exitCode: 0, output: "", failures: [] };
  const path = `${random.pickItem(DIRECTORIES)}/file`;
  const setupProblem = random.nextBoolean(0.2) ? "notRunnable" : undefined;
  return { command, exitCode: 1, output: path, setupProblem, failures: [{ key: path, text: path }] };
}

/** `passKillPoint` may kill `process`, and returns whether it is still alive. A dead process's calls never settle. */
export function createFakePlatform(world, process, passKillPoint) {
  const { clock, random, oracle, shouldInjectFault } = world;
  const waitForNetwork = () => new Promise((resolve) => clock.schedule(random.nextInteger(3), resolve));
  const neverSettle = () => new Promise(() => undefined);

  /** A call that "timed out" has had its effect, and one that was "refused" has not. */
  function toRemoteCall(effect, { canFail }) {
    return async (...parameters) => {
      const isAliveAtStart = passKillPoint();
      if (!isAliveAtStart) return neverSettle();
      await waitForNetwork();
      const failure =
        canFail && shouldInjectFault("hostError") ? random.pickItem(["refused", "timed out"]) : undefined;
      const result = failure === "refused" ? undefined : effect(...parameters);
      passKillPoint();
      await waitForNetwork();
      if (!process.isAlive) return neverSettle();
      if (failure) throw new Error(failure);
      return result;
    };
  }

  const hostCalls = Object.entries(world.host.api).map(([name, effect]) => [
    name,
    toRemoteCall(effect, { canFail: true }),
  ]);
  return {
    host: {
      ...Object.fromEntries(hostCalls),
      async watchAgents(_labels, listener) {
        process.agentListener = listener;
      },
    },
    files: createFakeFiles(world, passKillPoint),
    signal: new AbortController().signal,
    clock: {
      now: clock.now,
      schedule(delayMs, callback) {
        clock.schedule(delayMs, () => {
          if (process.isAlive) callback();
        });
      },
    },
    snapshots: {
      takeSnapshot: toRemoteCall(() => `tree-${world.editCount}`, { canFail: false }),
      listChanges: async (
        _directory,
        _before,
        _after,
        paths = DIRECTORIES.map((directory) => `${directory}/file`),
      ) => paths.map((path) => ({ path, kind: "changed", added: 1, removed: 1 })),
      createCopy: async () => ({
        directory: "/copy",
        write: async () => undefined,
        remove: async () => undefined,
      }),
      getExclusionFinder: () => () => undefined,
      listHeadChanges: () => [],
    },
    writeJournal: { openRecording: () => EMPTY_RECORDING, getVersion: async () => undefined },
    runCheck: toRemoteCall((command) => runFakeCheck(world, command), { canFail: false }),
    detectSandbox: async () => ({ state: "works", isFile: () => false }),
    getMcpUrl: () => "http://127.0.0.1:1/mcp",
    translate: (key) => key,
    runInBackground(work) {
      work.catch((error) => oracle.checkInvariant(EXPECTED_ERRORS.test(error.message), error.stack));
    },
  };
}
