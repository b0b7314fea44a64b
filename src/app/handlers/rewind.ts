import {
  awaitRewindRpc,
  listOverwrittenPathsRpc,
  listRewoundPathsRpc,
  previewRewindRpc,
  readDiffRpc,
  runRewindRpc,
} from "../../contracts/rewind";
import type { PendingRewindRuns } from "../../rewind/pending-runs";
import type { RewindPreviewer } from "../../rewind/preview";
import type { RewindService } from "../../rewind/service";
import type { RpcRouter } from "../rpc-router";

interface RewindHandlerDependencies {
  pendingRewindRuns: Pick<PendingRewindRuns, "awaitRun" | "trackRun">;
  rewindPreviewer: Pick<RewindPreviewer, "previewRewind" | "readDiff">;
  rewindService: Pick<RewindService, "listStoredPaths" | "runRewind">;
}

export function registerRewindHandlers(router: RpcRouter, dependencies: RewindHandlerDependencies): void {
  const { pendingRewindRuns, rewindPreviewer, rewindService } = dependencies;

  router.handle(readDiffRpc, (request) => rewindPreviewer.readDiff(request));
  router.handle(previewRewindRpc, (ref) => rewindPreviewer.previewRewind(ref));
  router.handle(runRewindRpc, (request) => pendingRewindRuns.trackRun(rewindService.runRewind(request)));
  router.handle(awaitRewindRpc, ({ runId }) => pendingRewindRuns.awaitRun(runId));
  router.handle(listRewoundPathsRpc, (ref) => rewindService.listStoredPaths(ref, "undo"));
  router.handle(listOverwrittenPathsRpc, (ref) => rewindService.listStoredPaths(ref, "recovery"));
}
