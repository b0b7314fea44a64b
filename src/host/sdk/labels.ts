/** Labels on agents. They are for display and recovery only, because anyone can change them. */
export const AGENT_LABELS = {
  /** On every agent that this plugin starts, with the value "1". */
  managed: "agent-teams",
  /** "lead", "role" or "planner". */
  kind: "agent-teams.kind",
  role: "agent-teams.role",
  parent: "paseo.parent-agent-id",
} as const;
