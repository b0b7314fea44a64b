import type { ReactNode } from "react";
import { client } from "../runtime/client";
import { t } from "../runtime/translation";
import { ConfirmDialog } from "../ui/ConfirmDialog";
import { DialogButton } from "../ui/Dialog";

interface ArchiveAgentButtonProps {
  agentId: string;
  name: string;
  isIconOnly?: boolean;
}

export function ArchiveAgentButton({ agentId, name, isIconOnly }: ArchiveAgentButtonProps): ReactNode {
  const title = t("dashboard.archiveName", { name });
  const label = t("dashboard.archive");
  return (
    <DialogButton icon="Archive" isIconOnly={isIconOnly} label={isIconOnly ? title : label}>
      <ConfirmDialog
        isDestructive
        title={title}
        text={t("dashboard.archiveHint")}
        confirmLabel={label}
        onConfirm={() => client.paseo.agents.ref(agentId).archive()}
      />
    </DialogButton>
  );
}
