import type { ReactNode } from "react";
import type { TeammateRow } from "../../contracts/library";
import { setTeammatesRoute, useTeammatesRoute } from "../components/teammates-navigation";
import { t } from "../runtime/translation";
import { Page } from "../ui/Page";
import { SegmentedControl } from "../ui/SegmentedControl";
import { BriefSection } from "./BriefSection";
import { ConversationList } from "./conversations/ConversationList";
import { NewConversationForm } from "./conversations/NewConversationForm";
import { LaunchProblems } from "./LaunchProblems";
import { MemoryTab } from "./memory/MemoryTab";
import { TeammateSettingsPage } from "./settings/TeammateSettingsPage";
import { TeammateHeader } from "./TeammateHeader";

const TEAMMATE_TABS = ["conversations", "memory", "settings"] as const;

export function TeammatePage({ row }: { row: TeammateRow }): ReactNode {
  const { tab: activeTab = "conversations" } = useTeammatesRoute();
  // A role's settings are edited in its team, so its last tab shows only the brief.
  const tabOptions = TEAMMATE_TABS.map((tab) => ({
    value: tab,
    label: t(tab === "settings" && row.kind === "role" ? "teammates.brief" : `teammates.tab.${tab}`),
  }));
  const header = (
    <>
      <TeammateHeader row={row} />
      <SegmentedControl
        isLabelHidden
        label={t("dashboard.show")}
        options={tabOptions}
        value={activeTab}
        onChange={(tab) => setTeammatesRoute({ id: row.id, tab })}
      />
    </>
  );
  if (activeTab === "settings" && row.kind === "library") {
    return (
      <TeammateSettingsPage draftId={row.id} entry={row}>
        {header}
      </TeammateSettingsPage>
    );
  }
  return (
    <Page>
      {header}
      {activeTab === "conversations" && (
        <>
          <LaunchProblems memberId={row.id} />
          <NewConversationForm row={row} />
          <ConversationList memberId={row.id} />
        </>
      )}
      {activeTab === "memory" && <MemoryTab row={row} />}
      {activeTab === "settings" && <BriefSection memberId={row.id} />}
    </Page>
  );
}
