import type { ReactNode } from "react";
import { t } from "../runtime/translation";
import { Badge } from "../ui/Badge";
import { STATUS_STYLES, type DisplayStatus } from "./statuses";

export function StatusBadge({ status }: { status: DisplayStatus }): ReactNode {
  return <Badge label={t(`dashboard.state.${status}`)} {...STATUS_STYLES[status]} />;
}
