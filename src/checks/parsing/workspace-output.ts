/** The first line that pnpm and Turborepo print for a package's script. Later lines start with "<group>: ". */
const SCRIPT_START_PATTERN = /^(\S+ [\w:-]+)\$ |^(\S+): cache (?:miss|hit|bypass)\b/;
const LINE_PREFIX_PATTERN = /^(\S+(?: [\w:-]+)?):(?: |$)/;

/**
 * Separates the interleaved lines of scripts that ran in parallel. Returns the text of each by its prefix,
 * and the lines without a prefix under "".
 */
export function splitByPackage(output: string): Map<string, string> {
  const unprefixedLines: string[] = [];
  const linesByPrefix = new Map([["", unprefixedLines]]);
  for (const line of output.split(/\r\n|[\r\n\u2028\u2029]/)) {
    const startMatch = SCRIPT_START_PATTERN.exec(line);
    const startedPrefix = startMatch?.[1] ?? startMatch?.[2];
    if (startedPrefix !== undefined && !linesByPrefix.has(startedPrefix)) {
      linesByPrefix.set(startedPrefix, []);
      continue;
    }
    const prefixMatch = linesByPrefix.size > 1 ? LINE_PREFIX_PATTERN.exec(line) : null;
    const lines = prefixMatch && linesByPrefix.get(prefixMatch[1] ?? "");
    if (lines) lines.push(line.slice(prefixMatch[0].length));
    else unprefixedLines.push(line);
  }
  return new Map([...linesByPrefix].map(([prefix, lines]) => [prefix, lines.join("\n")]));
}
