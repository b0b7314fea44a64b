import type { ReactNode } from "react";
import { listNoticesRpc, moveEndpointRpc } from "../../contracts/host";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { t, translateMessage } from "../runtime/translation";
import { Banner } from "../ui/Banner";
import { Button } from "../ui/Button";

/** Shows the problems of this installation, if there are any. */
export function Notices(): ReactNode {
  const notices = useRpcQuery(listNoticesRpc, {}).data ?? [];
  return notices.map(({ message, remedy }, index) => (
    <Banner key={index} tone="warning" text={translateMessage(message)}>
      {remedy && <Button label={t("ui.newPort")} onPress={() => callRpc(moveEndpointRpc, {})} />}
    </Banner>
  ));
}
