import type { ReactNode } from "react";
import type { TaskCheck } from "../../domain/checks";
import { t } from "../runtime/translation";
import { Badge } from "../ui/Badge";
import { Inline, Stack } from "../ui/layout";
import { Quote } from "../ui/Quote";
import { Text } from "../ui/Text";
import { STATUS_STYLES } from "./statuses";

function describeCheckStatus({ exitCode, setupProblem }: TaskCheck): string {
  if (setupProblem) return t(`dashboard.checkSetup.${setupProblem}`);
  if (exitCode === null) return t("dashboard.checkSetup.timedOut");
  return exitCode === 0 ? t("dashboard.passed") : t("dashboard.exit", { code: exitCode });
}

function CheckResultRow({ check }: { check: TaskCheck }): ReactNode {
  const { command, exitCode, output, isPreexistingFailure, newFailures, causedBy } = check;
  const hasPassed = exitCode === 0;
  const visibleOutput = newFailures?.join("\n\n") ?? output;
  return (
    <Stack gap={6}>
      <Inline>
        <Badge {...STATUS_STYLES[hasPassed ? "done" : "failed"]} label={describeCheckStatus(check)} />
        <Text variant="code">{command}</Text>
        {isPreexistingFailure && !hasPassed && <Text variant="small">{t("dashboard.failedBefore")}</Text>}
        {causedBy !== undefined && <Text variant="small">{t("dashboard.causedBy", { task: causedBy })}</Text>}
        {newFailures && <Text variant="small">{t("dashboard.newFailures")}</Text>}
      </Inline>
      {!hasPassed && visibleOutput.trim() !== "" && <Quote format="code" text={visibleOutput} />}
    </Stack>
  );
}

export function CheckResults({ checks }: { checks: TaskCheck[] }): ReactNode {
  return checks.map((check) => <CheckResultRow key={check.command} check={check} />);
}
