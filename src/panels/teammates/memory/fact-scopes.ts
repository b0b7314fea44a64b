import type { Fact } from "../../../domain/memory";
import { t } from "../../runtime/translation";
import type { SelectOption } from "../../ui/options";
import { createNoProjectOption, useProjectOptions } from "../project-options";

/** The scope of a fact whose `projectId` is null, which is recalled in every project. */
export const ALL_PROJECTS_SCOPE = "*";

export function useScopeOptions(): SelectOption[] {
  const projectOptions = useProjectOptions("projectId");
  return [
    { value: ALL_PROJECTS_SCOPE, label: t("dashboard.everywhere") },
    ...projectOptions,
    createNoProjectOption(),
  ];
}

export function findScopeLabel(
  scopeOptions: SelectOption[],
  projectId: Fact["projectId"],
): string | undefined {
  const scope = projectId ?? ALL_PROJECTS_SCOPE;
  return scopeOptions.find(({ value }) => value === scope)?.label;
}
