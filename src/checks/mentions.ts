// Finds the changed files that a check's failure refers to. Pure.
import { groupBy } from "../base/collections";
import { normalizeUnicodePath } from "../git/paths";

/** Paths are relative to the checkout, with forward slashes. */
export interface FileMentions {
  /** Whether the failure prints the path of any file. */
  hasLocation: boolean;
  /** The changed files, other than tests, that the failure prints unambiguously. */
  printedPaths: Set<string>;
  /**
   * The changed files that the failure may mean: tests, paths with the same suffix, and files whose subject it names.
   */
  relatedPaths: Set<string>;
}

const GENERIC_FILE_NAMES = new Set(["index", "mod", "main", "lib", "init"]);
/** Replaces the checkout's directory in an absolute path. */
const ROOT_MARKER = "@@/";
/** A test that fails prints its own file, whichever change broke the code under test. */
const TEST_FILE_PATTERN = /(^|\/)(tests?|__tests__|spec)\/|(^|\/)test[_.]|[._-](test|spec)\.\w+$/;
const TOKEN_PATTERN = /[\p{L}\p{N}_@.+$[\]/-]+/gu;
const LOCATION_PATTERN = /[^.]\.\p{L}|\p{L}\/\p{L}/u;
const MIN_SUBJECT_LENGTH = 3;

function listSuffixes(path: string): string[] {
  const segments = path.split("/");
  return segments.map((_, index) => segments.slice(index).join("/"));
}

/** Returns the subject of a file name or word, which is `cart` for `test_cart`, `cart.test.ts` and `Cart.tsx`. */
function toSubject(name: string): string {
  const stem = name.toLowerCase().split(".").find(Boolean) ?? "";
  return stem.replace(/^(test|spec)[_-]|[_-](test|spec)$|[_-]/g, "");
}

function findPathSubject(path: string): string | undefined {
  const subject = path
    .split("/")
    .map(toSubject)
    .findLast((segmentSubject) => !GENERIC_FILE_NAMES.has(segmentSubject));
  return subject && subject.length >= MIN_SUBJECT_LENGTH ? subject : undefined;
}

function normalizePathText(text: string): string {
  return normalizeUnicodePath(text).replaceAll("\\", "/");
}

function listTokens(text: string): string[] {
  const tokens = text.match(TOKEN_PATTERN) ?? [];
  return tokens.map((token) => token.replace(/^\.\/|\.+$/g, ""));
}

/** Returns a function from a failure's text to its mentions of `changedPaths`, in the checkout at `directory`. */
export function createMentionFinder(
  directory: string,
  changedPaths: string[],
): (failureText: string) => FileMentions {
  const pathsByNormalizedPath = groupBy(changedPaths, normalizeUnicodePath);
  const pathsBySuffix = groupBy(changedPaths, (path) => listSuffixes(normalizeUnicodePath(path)));
  const pathsBySubject = groupBy(changedPaths, (path) => findPathSubject(normalizeUnicodePath(path)) ?? []);
  // A token never contains white space or parentheses.
  const multiTokenPaths = changedPaths.filter((path) => /[\s()]/.test(path));
  return (failureText) => {
    const text = normalizePathText(failureText).replaceAll(
      `${normalizePathText(directory)}/`,
      ` ${ROOT_MARKER}`,
    );
    const tokens = listTokens(text);
    const printedPaths = new Set(multiTokenPaths.filter((path) => text.includes(normalizePathText(path))));
    const relatedPaths = new Set<string>();
    for (const token of new Set(tokens)) {
      if (token.includes("node_modules/")) continue;
      const isAbsolute = token.startsWith(ROOT_MARKER);
      const path = isAbsolute ? token.slice(ROOT_MARKER.length) : token;
      // A tool that runs in a package prints paths relative to that package.
      const matchingPaths = (isAbsolute ? pathsByNormalizedPath : pathsBySuffix).get(path) ?? [];
      const isUnambiguous =
        matchingPaths.length === 1 && pathsByNormalizedPath.has(path) && !TEST_FILE_PATTERN.test(path);
      const mentionedPaths = isUnambiguous ? printedPaths : relatedPaths;
      for (const matchingPath of matchingPaths) mentionedPaths.add(matchingPath);
      const similarPaths = path.split("/").flatMap((segment) => pathsBySubject.get(toSubject(segment)) ?? []);
      for (const similarPath of similarPaths) relatedPaths.add(similarPath);
    }
    return { hasLocation: tokens.some((token) => LOCATION_PATTERN.test(token)), printedPaths, relatedPaths };
  };
}
