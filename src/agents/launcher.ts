import { AppError, throwError } from "../base/errors";
import { MAX_NAME_LENGTH } from "../base/names";
import type { AgentSession } from "../domain/conversation";
import type { Member } from "../domain/member";
import type { AgentPermissions, Consent, McpGrant } from "../domain/permissions";
import { findModel, findModelChoiceProblem, type ModelChoice, type Provider } from "../domain/provider";
import type { Host } from "../host/adapter";
import { AGENT_LABELS } from "../host/sdk/labels";
import { buildLaunchConfig } from "../providers/launch-config";
import type { LaunchRequest, Sandbox } from "../providers/launch-types";
import type { FileStorage } from "../storage/file-storage";
import type { AgentEnvironmentRepository } from "../storage/repositories/agent-environments";
import type { ConsentRepository } from "../storage/repositories/consents";
import type { LaunchPlan } from "./launch-plan";
import { getMemberPermissions } from "./permissions";

interface LaunchOptions {
  choice: ModelChoice;
  permissions: AgentPermissions;
  kind: LaunchRequest["kind"];
  mcp?: McpGrant[];
  /** Saves a request to the host. */
  providers?: Provider[];
}

export interface LaunchPreview {
  /** The plan of the member's agent with the most permissions. */
  plan: LaunchPlan;
  /** Includes those of its reader, because any member may be asked to review. */
  consents: Consent[];
}

interface AgentIdentity {
  workspaceId: string;
  title: string;
  labels: Record<string, string>;
  brief: string;
}

interface AgentLauncherDependencies {
  agentEnvironments: Pick<AgentEnvironmentRepository, "save">;
  consents: Pick<ConsentRepository, "listMissing">;
  detectSandbox: () => Promise<Sandbox>;
  files: Pick<FileStorage, "root" | "write">;
  host: Pick<Host, "createAgent" | "hasAutoAccept" | "listProviders">;
}

/** Turns a model choice and permissions into launch settings, and creates agents with them. */
export class AgentLauncher {
  constructor(private readonly dependencies: AgentLauncherDependencies) {}

  /** Throws if this host lacks the provider, model or effort. */
  async planLaunch(options: LaunchOptions): Promise<LaunchPlan> {
    const { host, detectSandbox, files } = this.dependencies;
    const { choice, permissions, kind, mcp = [] } = options;
    const providers =
      options.providers ?? (await host.listProviders(permissions.directory, [choice.provider]));
    const problem = findModelChoiceProblem(providers, choice);
    if (problem) throw new AppError(problem.code, problem.message);
    const provider = providers.find(({ id }) => id === choice.provider)!;
    const model = findModel(provider, choice.model)!.id;
    const [hasAutoAccept, sandbox] = await Promise.all([
      host.hasAutoAccept(`${provider.id}/${model}`, permissions.directory).catch(() => false),
      detectSandbox(),
    ]);
    const request = { provider, hasAutoAccept, permissions, kind, mcp, dataDirectory: files.root };
    return {
      launch: buildLaunchConfig(request, sandbox),
      provider,
      model,
      effort: choice.effort,
      permissions,
    };
  }

  /** Returns how `member` would start in `directory`, without starting anything. */
  async previewMemberLaunch(
    member: Member,
    directory: string,
    options: Pick<LaunchOptions, "mcp" | "providers"> = {},
  ): Promise<LaunchPreview> {
    const planAgent = (canWrite: boolean): Promise<LaunchPlan> => {
      const permissions = getMemberPermissions(member, directory, canWrite);
      return this.planLaunch({ ...options, choice: member.teammate, permissions, kind: "role" });
    };
    const readerPlan = await planAgent(false);
    const isReadOnly = member.teammate.authority === "read-only" || member.isProjectless;
    const plan = isReadOnly ? readerPlan : await planAgent(true);
    return { plan, consents: [...plan.launch.consents, ...readerPlan.launch.consents] };
  }

  requireConsents({ launch, provider }: LaunchPlan): void {
    const missingConsents = this.dependencies.consents.listMissing(launch.consents);
    if (missingConsents.length > 0) throwError("launchConsentMissing", { provider: provider.id });
  }

  /** Creates the agent without a first prompt. Save `session` first, so that a crash cannot orphan the agent. */
  async startAgent(plan: LaunchPlan, session: AgentSession, identity: AgentIdentity): Promise<void> {
    const { host, files, agentEnvironments } = this.dependencies;
    const { launch, effort } = plan;
    this.requireConsents(plan);
    for (const [path, text] of Object.entries(launch.files ?? {})) files.write(path, text);
    if (launch.env) agentEnvironments.save({ id: session.agentId, env: launch.env });
    await host.createAgent(identity.workspaceId, {
      agentId: session.agentId,
      title: identity.title.trim().slice(0, MAX_NAME_LENGTH),
      labels: { ...identity.labels, [AGENT_LABELS.managed]: "1" },
      env: launch.env,
      config: {
        ...launch.config,
        provider: session.model,
        thinkingOptionId: effort || undefined,
        systemPrompt: launch.supportsSystemPrompt ? identity.brief : undefined,
      },
    });
  }
}
