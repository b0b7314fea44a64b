import type { ReactNode } from "react";
import type { UnreadFile } from "../../contracts/teams";
import { translateMessage } from "../runtime/translation";
import { Banner } from "../ui/Banner";

export function formatFileProblems(file: string, problems: UnreadFile["problems"]): string {
  const lines = problems.map(({ line, message }) => {
    const location = line ? `${file}:${line}` : file;
    return `${location}: ${translateMessage(message)}`;
  });
  return lines.join("\n");
}

/** Shows why each of `files` did not yield a team. A file of another tool is reported without line numbers. */
export function UnreadFileBanners({ files }: { files: UnreadFile[] }): ReactNode {
  return files.map(({ file, kind, problems }) => {
    const isForeign = kind === "foreign";
    const displayedProblems = isForeign ? problems.map((problem) => ({ ...problem, line: 0 })) : problems;
    return (
      <Banner
        key={file}
        tone={isForeign ? "muted" : "warning"}
        text={formatFileProblems(file, displayedProblems)}
      />
    );
  });
}
