import { useProjects } from "../api/queries";
import { t } from "../runtime/translation";
import type { SelectOption } from "../ui/options";

/** Returns an option for each project, whose value is the project's `valueField` and whose detail is its root path. */
export function useProjectOptions(valueField: "projectId" | "projectRootPath"): SelectOption[] {
  return useProjects().map((project) => ({
    value: project[valueField],
    label: project.projectDisplayName,
    detail: project.projectRootPath,
  }));
}

export function createNoProjectOption(): SelectOption {
  return { value: "", label: t("teammates.noProject") };
}
