const MAX_EXCERPT_LENGTH = 1500;
const MAX_OMITTED_PATH_COUNT = 40;
const MAX_PATH_LENGTH = 300;

/** A stack frame in the runtime or in a dependency. */
const EXTERNAL_FRAME_PATTERN =
  /^#?\s+(?:at |❯ |[\w.<> ]{1,80} \().*(?:\bnode:[a-z_]|[/\\(\s]node_modules[/\\])/;
const PATH_DELIMITER_PATTERN = /[\s:,;'"`()<>]+/;
const FILE_EXTENSION_PATTERN = /\w\.[A-Za-z]\w{0,9}$/;

function listPaths(text: string): string[] {
  const words = new Set(text.split(PATH_DELIMITER_PATTERN));
  const paths = [...words].filter(
    (word) => word.length <= MAX_PATH_LENGTH && FILE_EXTENSION_PATTERN.test(word),
  );
  // A word without a directory can also be a property access, so it is the first to be dropped.
  const hasDirectory = (path: string): boolean => /[/\\]/.test(path);
  return paths.sort((first, second) => Number(hasDirectory(second)) - Number(hasDirectory(first)));
}

/** Truncates `text`, at a line boundary if possible, and appends the file paths of the omitted part. */
export function createExcerpt(text: string): string {
  const lines = text.split("\n").filter((line) => !EXTERNAL_FRAME_PATTERN.test(line));
  const relevantText = lines.join("\n").trim();
  if (relevantText.length <= MAX_EXCERPT_LENGTH) return relevantText;
  const lineEnd = relevantText.lastIndexOf("\n", MAX_EXCERPT_LENGTH);
  const shownText = relevantText.slice(0, lineEnd > MAX_EXCERPT_LENGTH / 2 ? lineEnd : MAX_EXCERPT_LENGTH);
  const shownPaths = new Set(listPaths(shownText));
  const omittedPaths = listPaths(relevantText).filter((path) => !shownPaths.has(path));
  return [shownText, "…", ...omittedPaths.slice(0, MAX_OMITTED_PATH_COUNT)].join("\n");
}
