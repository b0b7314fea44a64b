import { setMaxListeners } from "node:events";
import { homedir } from "node:os";
import { join } from "node:path";
import type { PluginServerContext } from "@getpaseo/plugin/server";
import { createApp } from "./app/create-app";
import { createWriteJournal } from "./changes/journal/write-journal";
import { runCheck } from "./checks/runner";
import { createSnapshotService } from "./git/snapshots/service";
import { createSandboxDetector } from "./providers/sandbox";
import { createFileStorage } from "./storage/file-storage";

export default function contribute(server: PluginServerContext): () => void {
  const paseoHome = process.env.PASEO_HOME || join(homedir(), ".paseo");
  const dataDirectory = join(paseoHome, "plugin-data", "agent-teams");
  const stopController = new AbortController();
  // Every timer listens to this signal, and Node would log a leak at the eleventh.
  setMaxListeners(0, stopController.signal);
  createApp(server, {
    detectSandbox: createSandboxDetector(),
    files: createFileStorage(dataDirectory),
    runCheck,
    signal: stopController.signal,
    snapshots: createSnapshotService(dataDirectory),
    writeJournal: createWriteJournal(),
  });
  return () => stopController.abort();
}
