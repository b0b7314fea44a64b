import { matchesSearch } from "../ui/search";
import type { AgentNode, AgentNodesById } from "./agent-nodes";
import type { AgentStatus } from "./statuses";
import type { ViewState } from "./view-state";

export interface AgentRow extends AgentNode {
  depth: number;
  /** Zero while a filter or a search is active, which disables collapsing. */
  childCount: number;
  isCollapsed: boolean;
  /** The last row under its root. */
  isLastInGroup: boolean;
}

/** The roots are under the key `undefined`. */
type ChildrenByParent = Map<AgentNode | undefined, AgentNode[]>;

const STATUSES_BY_FILTER: Record<Exclude<ViewState["filter"], "all">, AgentStatus[]> = {
  working: ["running"],
  needs: ["needs", "failed"],
  idle: ["idle", "done", "closed", "waiting", "cancelled"],
};

function matchesViewState(node: AgentNode, { filter, search, closed: shouldShowClosed }: ViewState): boolean {
  if (node.isInactive && !shouldShowClosed && !STATUSES_BY_FILTER.needs.includes(node.status)) return false;
  if (filter !== "all" && !STATUSES_BY_FILTER[filter].includes(node.status)) return false;
  return matchesSearch(search, node.name, node.member?.title, node.activity, node.model);
}

/**
 * Sorts leads first, then roles in the team's order, then the rest by recency. Status is ignored, so cards do
 * not move.
 */
function sortSiblings(siblings: AgentNode[], parent?: AgentNode): AgentNode[] {
  const members = parent?.lead?.members ?? [];

  function getRank({ lead, member }: AgentNode): number {
    if (lead) return -1;
    return member ? members.indexOf(member) : members.length;
  }

  function compareNewestFirst(first: AgentNode, second: AgentNode): number {
    return first.createdAt + first.id < second.createdAt + second.id ? 1 : -1;
  }

  return siblings.sort(
    (first, second) => getRank(first) - getRank(second) || compareNewestFirst(first, second),
  );
}

/** Groups `matches` and all of their ancestors by parent. */
function groupByParent(matches: AgentNode[], nodes: AgentNodesById): ChildrenByParent {
  const childrenByParent: ChildrenByParent = new Map();
  const groupedNodes = new Set<AgentNode>();
  for (const match of matches) {
    const path = new Set<AgentNode>();
    let node: AgentNode | undefined = match;
    while (node && !groupedNodes.has(node)) {
      path.add(node);
      groupedNodes.add(node);
      const declaredParent: AgentNode | undefined = node.parentId ? nodes.get(node.parentId) : undefined;
      // Parent labels can form a cycle. The node that closes it becomes a root.
      const parent: AgentNode | undefined =
        declaredParent && path.has(declaredParent) ? undefined : declaredParent;
      const siblings = childrenByParent.get(parent) ?? [];
      siblings.push(node);
      childrenByParent.set(parent, siblings);
      node = parent;
    }
  }
  return childrenByParent;
}

/** Returns the nodes that match `viewState` and `projectId`, with their ancestors, in depth-first order. */
export function listAgentRows(
  nodes: AgentNodesById,
  viewState: ViewState,
  projectId: string | undefined,
): AgentRow[] {
  const matches = Array.from(nodes.values()).filter(
    (node) => (!projectId || node.projectId === projectId) && matchesViewState(node, viewState),
  );
  const childrenByParent = groupByParent(matches, nodes);
  const isFiltered = viewState.filter !== "all" || viewState.search.trim() !== "";
  const rows: AgentRow[] = [];
  const stack: { node: AgentNode; depth: number }[] = [];

  function pushChildren(parent: AgentNode | undefined, depth: number): void {
    const children = childrenByParent.get(parent);
    if (!children) return;
    for (const node of sortSiblings(children, parent).reverse()) stack.push({ node, depth });
  }

  pushChildren(undefined, 0);
  while (stack.length > 0) {
    const { node, depth } = stack.pop()!;
    const isCollapsed = !isFiltered && viewState.collapsed.includes(node.id);
    if (!isCollapsed) pushChildren(node, depth + 1);
    const childCount = isFiltered ? 0 : (childrenByParent.get(node)?.length ?? 0);
    const nextDepth = stack[stack.length - 1]?.depth ?? 0;
    // The build lowers an object spread for Hermes to a slower helper that copies key by key.
    rows.push(Object.assign({ depth, childCount, isCollapsed, isLastInGroup: nextDepth === 0 }, node));
  }
  return rows;
}
