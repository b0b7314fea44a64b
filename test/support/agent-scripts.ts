// Scripts and messages that the agents of several tests share.

const LEAD_SNAPSHOT_DELAY_MS = 3000;

/** Returns a script that writes `content` to `path`, and then answers with `report`, which may be a promise. */
export function createWriteScript(path, content, report: string | Promise<string> = "done") {
  return async (turn) => {
    await turn.write(path, content);
    return report;
  };
}

/** Returns a script that writes the next of `contents` to `path` in each turn, and the prompts that it has received. */
export function createSequentialWriter(path, ...contents) {
  const prompts: string[] = [];
  async function script(turn) {
    const content = contents[prompts.length] ?? contents.at(-1);
    prompts.push(turn.prompt);
    await turn.write(path, content);
  }
  return { prompts, script };
}

/** Returns the fenced block with which a lead that has no MCP support delegates `tasks`. */
export function formatFencedDelegateCall(...tasks) {
  const toolCall = JSON.stringify({ tool: "delegate", input: { tasks } });
  return `\`\`\`agent-teams\n${toolCall}\n\`\`\``;
}

/** The plugin takes a lead's base snapshot after its turn has started, and exposes no event for that. */
export function waitForLeadSnapshot(turn) {
  return turn.sleep(LEAD_SNAPSHOT_DELAY_MS);
}

/** A script that makes no tool call, so that its task sends the default report. */
export function doNothing() {
  return undefined;
}
