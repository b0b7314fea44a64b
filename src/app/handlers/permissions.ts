import { homedir } from "node:os";
import { findModeLabel } from "../../agents/launch-plan";
import type { AgentLauncher } from "../../agents/launcher";
import type { Clock } from "../../base/clock";
import { resolveRealPathOrLexical } from "../../base/real-paths";
import { grantConsentsRpc, previewPermissionsRpc } from "../../contracts/permissions";
import type { ConsentRepository } from "../../storage/repositories/consents";
import type { RpcRouter } from "../rpc-router";

interface PermissionHandlerDependencies {
  clock: Pick<Clock, "now">;
  consents: Pick<ConsentRepository, "grant" | "listMissing">;
  launcher: Pick<AgentLauncher, "previewMemberLaunch">;
}

export function registerPermissionHandlers(
  router: RpcRouter,
  { clock, consents, launcher }: PermissionHandlerDependencies,
): void {
  router.handle(grantConsentsRpc, ({ ids }) =>
    consents.grant(
      ids.map((id) => ({ id })),
      clock.now(),
    ),
  );

  router.handle(previewPermissionsRpc, async ({ teammate, directory }) => {
    const member = {
      id: "",
      teammate,
      workspaceTitle: "",
      goal: "",
      checks: [],
      colleagues: [],
      isProjectless: !directory,
    };
    const preview = await launcher.previewMemberLaunch(
      member,
      resolveRealPathOrLexical(directory ?? homedir()),
    );
    return {
      enforcement: preview.plan.launch.enforcement,
      mode: findModeLabel(preview.plan) ?? null,
      consents: consents.listMissing(preview.consents),
    };
  });
}
