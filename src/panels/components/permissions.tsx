import type { ReactNode } from "react";
import type { Enforcement } from "../../domain/permissions";
import { AUTHORITIES, type Authority, type Teammate } from "../../domain/teammate";
import { t, translateMessage } from "../runtime/translation";
import { Badge, type BadgeStyle } from "../ui/Badge";
import type { FieldBinding } from "../ui/Field";
import { Inline, Stack } from "../ui/layout";
import { SegmentedControl } from "../ui/SegmentedControl";
import { Text } from "../ui/Text";

const AUTHORITY_ICONS: Record<Authority, string> = {
  "read-only": "Eye",
  guided: "ListChecks",
  edit: "Pencil",
};
const ENFORCEMENT_STYLES: Record<Enforcement["level"], BadgeStyle> = {
  enforced: { icon: "ShieldCheck", tone: "success" },
  partly: { icon: "ShieldAlert", tone: "warning" },
  checked: { icon: "Shield", tone: "muted" },
};

/** The fields that determine an agent's enforcement level and the consents that it needs. */
export type PermissionSettings = Partial<
  Pick<Teammate, "provider" | "authority" | "folders" | "confined" | "writable">
>;

export function pickPermissionSettings(teammate: PermissionSettings): PermissionSettings {
  const { provider, authority, folders, confined, writable } = teammate;
  return { provider, authority, folders, confined, writable };
}

/** Returns the label for use outside a picker, where "Edit" alone would look like a button. */
export function formatAuthority(authority: Authority): string {
  return t(authority === "edit" ? "ui.canEdit" : `ui.authority.${authority}`);
}

export function AuthorityBadge({ authority }: { authority: Authority }): ReactNode {
  return <Badge icon={AUTHORITY_ICONS[authority]} label={formatAuthority(authority)} />;
}

export function AuthorityField(binding: FieldBinding<Authority>): ReactNode {
  const options = AUTHORITIES.map((authority) => ({
    value: authority,
    label: t(`ui.authority.${authority}`),
    detail: t(`ui.means.${authority}`),
  }));
  return <SegmentedControl {...binding} options={options} />;
}

/** Shows how far this host enforces an agent's restrictions. Renders nothing for an unrestricted agent. */
export function EnforcementNotes({ enforcement: { level, notes } }: { enforcement: Enforcement }): ReactNode {
  if (level === "checked" && notes.length === 0) return null;
  return (
    <Stack gap={4}>
      <Inline>
        <Badge {...ENFORCEMENT_STYLES[level]} label={t(`authority.level.${level}`)} />
      </Inline>
      <Text variant="small">{notes.map(translateMessage).join("\n") || t("authority.held")}</Text>
    </Stack>
  );
}
