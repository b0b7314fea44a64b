import { useState, type ReactNode } from "react";
import { isSameName } from "../../../base/names";
import { saveConnectorRpc, type ConnectorView } from "../../../contracts/connectors";
import { useConnectorsQuery } from "../../api/queries";
import { callRpc } from "../../api/rpc";
import { t } from "../../runtime/translation";
import { ConfirmDialog } from "../../ui/ConfirmDialog";
import { createFieldBinder } from "../../ui/form";
import { Columns } from "../../ui/layout";
import { toOptions } from "../../ui/options";
import { SegmentedControl } from "../../ui/SegmentedControl";
import { Text } from "../../ui/Text";
import { TextField } from "../../ui/TextField";

const TRANSPORT_OPTIONS = toOptions(["stdio", "http", "sse"] as const);

interface Secret {
  name: string;
  value: string;
}

function isSecretFilled({ name, value }: Secret): boolean {
  return name !== "" || value !== "";
}

interface SecretFieldsProps {
  secrets: Secret[];
  /** A command's secrets are environment variables, and a URL's are headers. */
  isCommand: boolean;
  onChange: (secrets: Secret[]) => void;
}

/** Always includes an empty row, in which the user adds a secret. */
function SecretFields({ secrets, isCommand, onChange }: SecretFieldsProps): ReactNode {
  const rows = secrets.every(isSecretFilled) ? [...secrets, { name: "", value: "" }] : secrets;
  return rows.map((secret, index) => {
    const bindField = createFieldBinder({
      value: secret,
      onChange: (editedSecret) => onChange(rows.map((row) => (row === secret ? editedSecret : row))),
    });
    return (
      <Columns key={index}>
        <TextField {...bindField("name", isCommand ? "variable" : "header")} autoCorrect={false} />
        <TextField {...bindField("value", "secret")} secureTextEntry autoComplete="off" />
      </Columns>
    );
  });
}

/** Adds a connector, or edits `connector`. The input is not retained after closing, and the server never returns it. */
export function ConnectorDialog({ connector }: { connector?: ConnectorView }): ReactNode {
  const [form, setForm] = useState({
    name: connector?.name ?? "",
    type: connector?.type ?? "stdio",
    address: "",
  });
  const [secrets, setSecrets] = useState((connector?.secretNames ?? []).map((name) => ({ name, value: "" })));
  const connectors = useConnectorsQuery().data ?? [];
  const bindField = createFieldBinder({ value: form, onChange: setForm });
  const isNameTaken = !connector && connectors.some(({ name }) => isSameName(name, form.name));
  const isCommand = form.type === "stdio";
  const filledSecrets = secrets.filter(isSecretFilled);
  const isComplete =
    form.name !== "" && form.address !== "" && filledSecrets.every(({ value }) => value !== "");

  function saveConnector(): Promise<void> {
    const secretValues = Object.fromEntries(
      filledSecrets.map(({ name, value }) => [name.trim(), value.trim()]),
    );
    const server = { type: form.type, address: form.address, secrets: secretValues };
    return callRpc(saveConnectorRpc, { name: form.name, server });
  }

  return (
    <ConfirmDialog
      title={connector?.name}
      confirmLabel={t("ui.save")}
      successMessage={t("ui.saved")}
      isConfirmDisabled={isNameTaken || !isComplete}
      onConfirm={saveConnector}
    >
      <Text tone="muted">{t("teammates.writeOnly")}</Text>
      {connector && <Text tone="muted">{t("teammates.connectorClosesChats")}</Text>}
      {!connector && (
        <TextField {...bindField("name")} error={isNameTaken ? t("teammates.taken") : undefined} />
      )}
      <SegmentedControl {...bindField("type", "transport")} options={TRANSPORT_OPTIONS} />
      <TextField
        {...bindField("address", isCommand ? "command" : "url")}
        autoCorrect={false}
        placeholder={isCommand ? "node /path/to/server.js" : "https://example.com/mcp"}
      />
      <SecretFields secrets={secrets} isCommand={isCommand} onChange={setSecrets} />
    </ConfirmDialog>
  );
}
