import { useEffect, useReducer } from "react";

const TICK_INTERVAL_MS = 1000;

/** Returns the current time. Renders again every second only while `isTicking`, so an idle view runs no timer. */
export function useNow(isTicking: boolean): number {
  const [, forceRender] = useReducer((renderCount: number) => renderCount + 1, 0);
  useEffect(() => {
    if (!isTicking) return;
    const timer = setInterval(forceRender, TICK_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [isTicking]);
  return Date.now();
}
