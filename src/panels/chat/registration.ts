import { cardSchemas } from "../../contracts/cards";
import { REVOCATION_CARD_KIND, revocationCardSchema } from "../../contracts/connectors";
import { TASK_MODES, type TaskMode } from "../../domain/jobs/model";
import { withSurface } from "../components/withSurface";
import { combineDisposers, type Disposer } from "../runtime/callbacks";
import { client } from "../runtime/client";
import { createHostLabel } from "../runtime/translation";
import { registerComposerPills } from "./composer-pills";
import { runDelegateCommand, runModeCommand } from "./slash-commands";
import { JobTimelineCard, RevocationTimelineCard, TaskTimelineCard } from "./timeline-cards";

function registerTimelineCards(): Disposer {
  return combineDisposers(
    client.addTimelineRenderer({
      kind: "job",
      version: 1,
      schema: cardSchemas.job,
      Component: withSurface(JobTimelineCard),
    }),
    client.addTimelineRenderer({
      kind: "task",
      version: 1,
      schema: cardSchemas.task,
      Component: withSurface(TaskTimelineCard),
    }),
    client.addTimelineRenderer({
      kind: REVOCATION_CARD_KIND,
      version: 1,
      schema: revocationCardSchema,
      Component: withSurface(RevocationTimelineCard),
    }),
  );
}

function registerDelegateCommand(): Disposer {
  return client.addSlashCommand({
    name: "delegate",
    description: createHostLabel("dashboard.delegateHint"),
    argumentHint: createHostLabel("dashboard.roleAndTask"),
    context: "agent",
    onSubmit: runDelegateCommand,
  });
}

function registerModeCommand(mode: TaskMode): Disposer {
  return client.addSlashCommand({
    name: mode,
    description: createHostLabel(`dashboard.modeHint.${mode}`),
    argumentHint: createHostLabel("dashboard.justTask"),
    context: "agent",
    onSubmit: (context) => runModeCommand(mode, context),
  });
}

export function registerChatContributions(): Disposer {
  return combineDisposers(
    registerTimelineCards(),
    registerComposerPills(),
    registerDelegateCommand(),
    ...TASK_MODES.map(registerModeCommand),
  );
}
