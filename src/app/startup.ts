import { createError, getErrorMessage, type AppError } from "../base/errors";
import type { PaseoApi } from "../host/sdk/types";
import type { McpEndpoint } from "../leads/mcp/endpoint";
import { lockDirectory } from "../storage/directory-lock";
import type { FileStorage } from "../storage/file-storage";
import { migrateStorage } from "../storage/migrations/migrate";
import type { HostConnection } from "./host-connection";

interface StartupDependencies {
  connection: Pick<HostConnection, "setApi">;
  endpoint: Pick<McpEndpoint, "hasFoundSecondInstallation" | "listen">;
  files: FileStorage;
  /** Called once, when both the SDK and the stored data are available. */
  onReady: () => void;
  signal: AbortSignal;
}

/** Takes the data directory for this process, migrates it, and starts the work once Paseo has connected. */
export class Startup {
  private readonly directoryClaim: Promise<void>;
  private isLockedByOther = false;
  private isMigrated = false;
  private hasStarted = false;

  constructor(private readonly dependencies: StartupDependencies) {
    this.directoryClaim = this.claimDataDirectory().catch(console.error);
  }

  /** Takes the SDK from an RPC or a hook. Returns the reason if the stored data may not be used. */
  async connect(paseo: PaseoApi): Promise<AppError | undefined> {
    this.dependencies.connection.setApi(paseo);
    await this.directoryClaim;
    const blockingError = this.prepareData();
    if (blockingError || this.hasStarted) return blockingError;
    this.hasStarted = true;
    this.dependencies.onReady();
    return undefined;
  }

  /** Migrates the stored data unless that has already succeeded. Returns the reason if the data may not be used. */
  prepareData(): AppError | undefined {
    const { files } = this.dependencies;
    if (!this.ownsDataDirectory()) return createError("secondInstallation", { directory: files.root });
    if (this.isMigrated) return undefined;
    try {
      migrateStorage(files);
      this.isMigrated = true;
      return undefined;
    } catch (error) {
      return createError("migrationFailed", { directory: files.root, cause: getErrorMessage(error) });
    }
  }

  ownsDataDirectory(): boolean {
    return !this.isLockedByOther && !this.dependencies.endpoint.hasFoundSecondInstallation();
  }

  private async claimDataDirectory(): Promise<void> {
    const { endpoint, files, signal } = this.dependencies;
    // Where the lock cannot be created, as on a full disk, the port still excludes a second installation.
    const hasLock = await lockDirectory(files.root, signal).catch((error: unknown) => {
      console.error(error);
      return true;
    });
    this.isLockedByOther = !hasLock;
    if (hasLock) await endpoint.listen();
  }
}
