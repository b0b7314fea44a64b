import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const EXECUTABLE_NAMES = ["chromium", "chromium-browser", "google-chrome"];
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];

export function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((directory) => EXECUTABLE_NAMES.map((name) => join(directory, name)))
    .find(existsSync);
  if (!executablePath) throw new Error("Browser tests need chromium on PATH");
  return chromium.launch({ executablePath, args: FLAGS });
}
