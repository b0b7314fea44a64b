/** Takes a promise that nothing awaits and logs its rejection. One unhandled rejection ends the plugin's process. */
export type RunInBackground = (work: Promise<unknown>) => void;

/** Rejections after `signal` has aborted are expected, and are not logged. */
export function createBackgroundRunner(signal: AbortSignal): RunInBackground {
  return (work) => {
    work.catch((error: unknown) => {
      if (!signal.aborted) console.error(error);
    });
  };
}
