import { isAbsolute } from "node:path";
import { throwError } from "../../base/errors";
import { expandHomeDirectory } from "../../base/real-paths";
import type { DiscoveredFile } from "../../contracts/library";
import { findModelChoiceProblem, type Provider } from "../../domain/provider";
import type { ImportedTeammate, Teammate } from "../../domain/teammate";
import type { Host } from "../../host/adapter";
import { createMessage } from "../../i18n/message";
import type { CheckoutResolver } from "../checkouts";
import { discoverAgentFiles, readAgentFile } from "./agent-file";

interface AgentImporterDependencies {
  checkouts: Pick<CheckoutResolver, "getProjectRoot">;
  host: Pick<Host, "listProviders">;
}

/** Agent files name a model by an alias, such as `sonnet`, where Paseo needs one of its model ids. */
function resolveModelAlias({ provider, model }: Teammate, providers: Provider[]): string {
  if (!model) return model;
  const models = providers.find(({ id }) => id === provider)?.models ?? [];
  const matchingModel = models.find(({ id }) => id.split(/[^a-z\d]/).includes(model.toLowerCase()));
  return matchingModel?.id ?? model;
}

/** Clears a model or an effort that `providers` do not offer, and adds a note about it. */
function adaptToProviders(imported: ImportedTeammate, providers: Provider[]): ImportedTeammate {
  const teammate = { ...imported.teammate, model: resolveModelAlias(imported.teammate, providers) };
  const notes = [...imported.notes];
  for (const field of ["model", "effort"] as const) {
    const value = teammate[field];
    if (!value || findModelChoiceProblem(providers, teammate)?.field !== field) continue;
    notes.unshift(createMessage("library.import.unavailable", { field, value }));
    teammate[field] = "";
  }
  return { teammate, notes };
}

/** Finds the agent files of Claude Code and Codex, and converts them to teammates for this host. */
export class AgentImporter {
  constructor(private readonly dependencies: AgentImporterDependencies) {}

  async listAgentFiles(projectId: string | null): Promise<DiscoveredFile[]> {
    const projectDirectories = projectId ? [await this.dependencies.checkouts.getProjectRoot(projectId)] : [];
    return discoverAgentFiles(projectDirectories);
  }

  async importAgentFile(path: string): Promise<ImportedTeammate> {
    const expandedPath = expandHomeDirectory(path);
    if (!isAbsolute(expandedPath)) throwError("importPathRelative");
    const imported = readAgentFile(expandedPath);
    return adaptToProviders(imported, await this.dependencies.host.listProviders());
  }
}
