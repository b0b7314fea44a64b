import type { ReactNode } from "react";
import { useAgentEntry } from "../api/agent-list";
import { t } from "../runtime/translation";
import { Button } from "../ui/Button";
import { useSurface } from "../ui/surface";

/** Renders nothing if the surface has no navigation or the agent is archived. */
export function OpenChatButton({ agentId }: { agentId?: string | null }): ReactNode {
  const { navigation } = useSurface();
  const entry = useAgentEntry(agentId);
  if (!navigation || !entry) return null;
  return (
    <Button
      isIconOnly
      icon="MessageSquare"
      label={t("dashboard.openChat")}
      onPress={() => navigation.openAgent({ agentId: entry.agent.id })}
    />
  );
}
