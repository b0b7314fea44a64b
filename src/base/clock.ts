export interface Clock {
  /** Returns the time in milliseconds since the epoch. */
  now(): number;
  /** Calls `callback` after `delayMs`, unless the plugin has stopped by then. */
  schedule(delayMs: number, callback: () => void): void;
}
