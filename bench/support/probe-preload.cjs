// Preloaded into the plugin's process. Observes its IPC channel and its file writes, and prints a sample on SIGUSR2.
const fs = require("node:fs");
const { join } = require("node:path");

// Child processes must not load this file.
delete process.env.NODE_OPTIONS;

const DATA_DIRECTORY = join(process.env.PASEO_HOME, "plugin-data");
const startup = {};
let writtenBytes = 0;

function getCpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function getTimestamps() {
  return { wallMs: performance.now(), cpuMs: getCpuMs() };
}

function printMessage(message) {
  console.log(`probe ${JSON.stringify(message)}`);
}

function observeStartup() {
  const { emit, send } = process;
  process.emit = function (eventName, packet, ...otherArguments) {
    if (packet?.method === "start") startup.bundleReceived = getTimestamps();
    return emit.call(this, eventName, packet, ...otherArguments);
  };
  process.send = function (packet, ...otherArguments) {
    // The first result is the list of the RPCs that the entry registered.
    if (packet.result && !startup.rpcNames) {
      startup.rpcNames = packet.result;
      startup.entryFinished = getTimestamps();
    }
    if (packet.result?.ok) startup.firstResponseSent ??= getTimestamps();
    return send.call(this, packet, ...otherArguments);
  };
}

/** Counts synchronous writes only, because the plugin makes no other kind in its data directory. */
function observeWrites() {
  const { openSync, closeSync, writeSync, writeFileSync } = fs;
  const dataFileDescriptors = new Set();
  const isDataFile = (file) => dataFileDescriptors.has(file) || String(file).startsWith(DATA_DIRECTORY);

  fs.openSync = (path, ...options) => {
    const descriptor = openSync(path, ...options);
    if (isDataFile(path)) dataFileDescriptors.add(descriptor);
    return descriptor;
  };
  fs.closeSync = (descriptor) => {
    dataFileDescriptors.delete(descriptor);
    closeSync(descriptor);
  };
  fs.writeSync = (descriptor, ...otherArguments) => {
    const byteCount = writeSync(descriptor, ...otherArguments);
    if (isDataFile(descriptor)) writtenBytes += byteCount;
    return byteCount;
  };
  fs.writeFileSync = (file, data, options) => {
    // Node calls `fs.writeSync` for some kinds of `data`, and those bytes must not count twice.
    const previousBytes = writtenBytes;
    writeFileSync(file, data, options);
    if (isDataFile(file)) writtenBytes = previousBytes + Buffer.byteLength(data);
  };
}

observeStartup();
observeWrites();
process.on("SIGUSR2", () => {
  printMessage({ startup, writtenBytes, cpuMs: getCpuMs(), rssMb: process.memoryUsage.rss() / 1e6 });
});
printMessage({ pid: process.pid });
