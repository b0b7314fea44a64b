// Writes the licences of the bundled libraries to THIRD-PARTY-NOTICES.md. Reads tsup's metafiles, then deletes them.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const METAFILES = ["client/metafile-esm.json", "server/metafile-esm.json", "cli/metafile-cjs.json"];
const PACKAGE_DIRECTORY_PATTERN = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function listBundledFiles(metafile) {
  const { outputs } = JSON.parse(readFileSync(metafile, "utf8"));
  return Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
}

function formatNotice(packageDirectory) {
  const { name, version, license } = JSON.parse(readFileSync(join(packageDirectory, "package.json"), "utf8"));
  const heading = `## ${name} ${version} (${license})\n`;
  const licenseFile = readdirSync(packageDirectory).find((fileName) => /^licen[cs]e/i.test(fileName));
  if (!licenseFile) return heading;
  const licenseText = readFileSync(join(packageDirectory, licenseFile), "utf8");
  const indentedText = licenseText.trim().replace(/^/gm, "    ");
  return `${heading}\n${indentedText}\n`;
}

const bundledFiles = METAFILES.flatMap(listBundledFiles);
const packageDirectories = new Set(
  bundledFiles.flatMap((path) => PACKAGE_DIRECTORY_PATTERN.exec(path)?.[0] ?? []),
);
const notices = [...packageDirectories].map(formatNotice).sort();
writeFileSync("THIRD-PARTY-NOTICES.md", ["# Libraries bundled in this plugin\n", ...notices].join("\n"));
for (const metafile of METAFILES) rmSync(metafile);
