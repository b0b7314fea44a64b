// Reads the plugin process's resource usage, which probe-preload.cjs records inside that process.
import { EventEmitter, once } from "node:events";
import { join } from "node:path";

const LOG_PREFIX = "probe ";
const PRELOAD_PATH = join(import.meta.dirname, "probe-preload.cjs");

/** The reconciler's last pass and the pruning of snapshots run up to 10 s after the last task has ended. */
export const BACKGROUND_WORK_DELAY_MS = 11_000;

/** Pass `hostOptions` to `startHost`. `readSample` then returns the totals of the current plugin process. */
export function createProbe() {
  const events = new EventEmitter();
  let pluginPid;

  function handleLogLine(line) {
    if (!line.startsWith(LOG_PREFIX)) {
      console.error(line);
      return;
    }
    const message = JSON.parse(line.slice(LOG_PREFIX.length));
    if (message.pid) {
      pluginPid = message.pid;
    } else {
      events.emit("sample", message);
    }
  }

  async function readSample() {
    const sampleEvent = once(events, "sample");
    process.kill(pluginPid, "SIGUSR2");
    const [sample] = await sampleEvent;
    return sample;
  }

  const env = { NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD_PATH)}` };
  return { hostOptions: { env, onLog: handleLogLine }, readSample };
}
