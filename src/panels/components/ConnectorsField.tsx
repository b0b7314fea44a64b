import type { ReactNode } from "react";
import { useConnectorsQuery } from "../api/queries";
import { t } from "../runtime/translation";
import type { FieldBinding } from "../ui/Field";
import { MultiPicker } from "../ui/Picker";

export function ConnectorsField(binding: FieldBinding<string[]>): ReactNode {
  const connectors = useConnectorsQuery().data ?? [];
  const options = connectors.map(({ name, target }) => ({ value: name, label: name, detail: target }));
  return <MultiPicker {...binding} options={options} emptyText={t("ui.noConnectors")} />;
}
