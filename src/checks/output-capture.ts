import { createHash, type Hash } from "node:crypto";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { stripVTControlCharacters } from "node:util";

const MAX_STREAM_LENGTH = 4_000_000;
const MAX_TAIL_LENGTH = 4000;
/** Allows for the terminal control sequences that are stripped from the tail. */
const MAX_RAW_TAIL_LENGTH = 2 * MAX_TAIL_LENGTH;
/** A process that detached itself can keep the pipes open indefinitely. */
const DRAIN_TIMEOUT_MS = 1000;

export interface CapturedOutput {
  /** stdout and then stderr, each up to its limit. */
  text: string;
  /** The end of both streams, in order of arrival. */
  tail: string;
  /** The hash of what exceeded the limit, if anything did. */
  droppedHash?: string;
}

interface StreamBuffer {
  text: string;
  overflowHash?: Hash;
}

/** Records `streams` in bounded memory. The returned function is called once, when their writer has exited. */
export function captureOutput(streams: Readable[]): () => Promise<CapturedOutput> {
  let tail = "";
  const buffers = streams.map((stream) => {
    const buffer: StreamBuffer = { text: "" };
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      tail = (tail + chunk).slice(-MAX_RAW_TAIL_LENGTH);
      const remainingLength = MAX_STREAM_LENGTH - buffer.text.length;
      buffer.text += chunk.slice(0, remainingLength);
      if (chunk.length <= remainingLength) return;
      buffer.overflowHash ??= createHash("sha256");
      buffer.overflowHash.update(chunk.slice(remainingLength));
    });
    return buffer;
  });
  const streamsClosed = Promise.allSettled(streams.map((stream) => finished(stream, { writable: false })));
  return async () => {
    // The immediate runs after pending reads, also when a busy event loop has delayed the timer.
    const closeStreams = (): void => streams.forEach((stream) => stream.destroy());
    const timer = setTimeout(() => setImmediate(closeStreams), DRAIN_TIMEOUT_MS);
    await streamsClosed;
    clearTimeout(timer);
    return {
      text: stripVTControlCharacters(buffers.map((buffer) => buffer.text).join("\n")),
      tail: stripVTControlCharacters(tail).slice(-MAX_TAIL_LENGTH),
      droppedHash: buffers.map((buffer) => buffer.overflowHash?.digest("hex") ?? "").join("") || undefined,
    };
  };
}
