import { z } from "zod";

export const DASHBOARD_TABS = ["needs", "agents", "jobs"] as const;
export const AGENT_FILTERS = ["all", "working", "needs", "idle"] as const;

/** Paseo stores this as the panel's tab state, so its field names and values are fixed. */
export const viewStateSchema = z.object({
  tab: z.enum(DASHBOARD_TABS).default("agents"),
  filter: z.enum(AGENT_FILTERS).default("all"),
  search: z.string().default(""),
  /** The ids of the collapsed nodes. */
  collapsed: z.array(z.string()).default([]),
  /** Whether closed agents are shown. */
  closed: z.boolean().default(false),
  /** Whether every project is shown. */
  everywhere: z.boolean().default(false),
});
export type ViewState = z.infer<typeof viewStateSchema>;

export interface ViewStateProps {
  viewState: ViewState;
  onViewStateChange: (patch: Partial<ViewState>) => void;
}
