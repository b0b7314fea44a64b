import type { ConversationLink } from "../../contracts/conversations";
import { client } from "../runtime/client";
import { setRetainedState, useRetainedState } from "../runtime/useRetainedState";

const ROUTE_STATE_KEY = "teammates-route";

export interface ConversationAction {
  type: "open" | "learn" | "handOff" | "rename" | "delete";
  conversation: ConversationLink;
}

/** What the Teammates screen shows. */
export interface TeammatesRoute {
  /** A teammate's id, `new` or `connectors`. */
  id?: string;
  tab?: "conversations" | "memory" | "settings";
  conversationAction?: ConversationAction;
}

export function useTeammatesRoute(): TeammatesRoute {
  const [route] = useRetainedState<TeammatesRoute>(ROUTE_STATE_KEY, {});
  return route;
}

export function setTeammatesRoute(route: TeammatesRoute): void {
  setRetainedState(ROUTE_STATE_KEY, route);
}

export function openTeammatesScreen(route: TeammatesRoute): void {
  setTeammatesRoute(route);
  client.openScreen({ screenId: "teammates" });
}
