import { LeadLauncher } from "../../leads/lead-launcher";
import { LeadReconciler } from "../../leads/lead-reconciler";
import { LeadLifecycle } from "../../leads/lifecycle";
import { LeadNotifier } from "../../leads/notifications";
import { LeadShutdown } from "../../leads/shutdown";
import { TeamUpdates } from "../../leads/team-updates";
import { CancelTool } from "../../leads/tools/cancel";
import { DelegateTool } from "../../leads/tools/delegate";
import { FencedCallRunner } from "../../leads/tools/fenced-calls";
import { StatusTool } from "../../leads/tools/status";
import { ToolRouter } from "../../leads/tools/tool-router";
import type { EngineServices } from "./engine";

export function createLeadServices(engineServices: EngineServices) {
  const services = {
    ...engineServices,
    leadShutdown: new LeadShutdown(engineServices),
    teamUpdates: new TeamUpdates(engineServices),
  };
  const toolRouter = new ToolRouter({
    delegate: new DelegateTool(services),
    status: new StatusTool(services),
    cancel: new CancelTool(services),
  });
  const leadNotifier = new LeadNotifier({
    ...services,
    fencedCalls: new FencedCallRunner({ ...services, toolRouter }),
  });
  return {
    ...services,
    leadLifecycle: new LeadLifecycle({ ...services, leadLauncher: new LeadLauncher(services) }),
    leadReconciler: new LeadReconciler({ ...services, leadNotifier }),
    toolRouter,
  };
}

export type LeadServices = ReturnType<typeof createLeadServices>;
