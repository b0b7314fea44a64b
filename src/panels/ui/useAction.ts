import { useToast } from "@getpaseo/plugin/client/ui";
import { useEffect, useRef, useState } from "react";
import { formatError } from "../runtime/translation";

const ERROR_TOAST_DURATION_MS = 8000;

export interface AsyncAction<Args extends unknown[]> {
  /** Never throws, and does nothing while a call is pending. */
  run: (...args: Args) => void;
  isPending: boolean;
  errorMessage: string | null;
}

interface ActionOptions {
  /** Shown as a toast on success. */
  successMessage?: string;
  /** The caller renders `errorMessage`, so an error is shown as a toast only after the caller has unmounted. */
  isErrorInline?: boolean;
}

/**
 * Tracks the pending and error state of `callback`. React Query's `useMutation` does not fit: it calls the callback
 * asynchronously, allows concurrent calls, and reports even a synchronous callback as pending until a timer fires.
 */
export function useAction<Args extends unknown[]>(
  callback: (...args: Args) => unknown,
  { successMessage, isErrorInline }: ActionOptions = {},
): AsyncAction<Args> {
  const toast = useToast();
  const isRunningRef = useRef(false);
  const isMountedRef = useRef(true);
  const [isPending, setIsPending] = useState(false);
  const [errorMessage, setErrorMessage] = useState<string | null>(null);
  useEffect(() => {
    isMountedRef.current = true;
    return () => {
      isMountedRef.current = false;
    };
  }, []);

  function setIsRunning(isRunning: boolean): void {
    isRunningRef.current = isRunning;
    setIsPending(isRunning);
  }

  function handleSuccess(): void {
    setIsRunning(false);
    if (successMessage) toast.show(successMessage, { variant: "success" });
  }

  function handleError(error: unknown): void {
    const message = formatError(error);
    setIsRunning(false);
    setErrorMessage(message);
    if (isErrorInline && isMountedRef.current) return;
    toast.show(message, { variant: "error", durationMs: ERROR_TOAST_DURATION_MS });
  }

  function run(...args: Args): void {
    if (isRunningRef.current) return;
    setIsRunning(true);
    setErrorMessage(null);
    // The executor turns a synchronous exception into a rejection.
    new Promise((resolve) => resolve(callback(...args))).then(handleSuccess, handleError);
  }

  return { run, isPending, errorMessage };
}
