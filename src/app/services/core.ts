// Only the composition root sees these objects. Each service takes from them the dependencies that it declares.
import { createAgentServices } from "./agents";
import { createEngineServices } from "./engine";
import { createFoundation, type Platform } from "./foundation";
import { createLeadServices, type LeadServices } from "./leads";

export function createCoreServices(platform: Platform): LeadServices {
  return createLeadServices(createEngineServices(createAgentServices(createFoundation(platform))));
}

/** Starts following jobs, leads and proposals, beginning with whatever changed while the plugin was stopped. */
export function startCoreServices(services: LeadServices): void {
  const { agentWatcher, leadReconciler, planner, reconciler, runInBackground, stepRunner } = services;
  reconciler.start();
  leadReconciler.start();
  planner.start();
  stepRunner.runPass();
  runInBackground(agentWatcher.start());
}
