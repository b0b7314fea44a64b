import { PendingRewindRuns } from "../../rewind/pending-runs";
import { RewindPreviewer } from "../../rewind/preview";
import { RewindService } from "../../rewind/service";
import { TryChangeLoader } from "../../rewind/try-changes";
import type { EngineServices } from "./engine";

export function createRewindServices(engineServices: EngineServices) {
  const services = { ...engineServices, tryChangeLoader: new TryChangeLoader(engineServices) };
  return {
    pendingRewindRuns: new PendingRewindRuns(services),
    rewindPreviewer: new RewindPreviewer(services),
    rewindService: new RewindService(services),
  };
}
