/** A kind of data that the app refetches when it changes. */
export type ChangeTopic =
  | "connectors"
  | "consents"
  | "conversations"
  | "defaults"
  | "drafts"
  | "history"
  | "jobs"
  | `job:${string}`
  | "leads"
  | "library"
  | "memory"
  | "notices"
  | "proposals"
  | "rewinds"
  | "sessions"
  | "teams";
