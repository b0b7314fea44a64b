import type { ReactNode } from "react";
import { previewBriefRpc } from "../../contracts/library";
import { grantConsentsRpc } from "../../contracts/permissions";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { t, translateMessage } from "../runtime/translation";
import { Banner, WarningsBanner } from "../ui/Banner";
import { Button } from "../ui/Button";

/** Shows the problems and missing consents that prevent a teammate from starting. */
export function LaunchProblems({ memberId }: { memberId: string }): ReactNode {
  const preview = useRpcQuery(previewBriefRpc, { memberId }).data;
  return (
    <>
      <WarningsBanner warnings={preview?.problems} />
      {preview?.consents.map(({ id, question }) => (
        <Banner key={id} tone="warning" text={`${translateMessage(question)} ${t("ui.askedOnce")}`}>
          <Button label={t("teammates.allow")} onPress={() => callRpc(grantConsentsRpc, { ids: [id] })} />
        </Banner>
      ))}
    </>
  );
}
