import { useEffect, type ReactNode } from "react";
import { createPortal } from "react-dom";
import { useTheme } from "../appearance.ts";
import { createStore, useStore } from "../store.ts";
import { Card, Label, Row } from "./controls.tsx";
import { Icon } from "./icon.tsx";

const VARIANTS = {
  default: ["", "foreground"],
  info: ["Info", "foregroundMuted"],
  success: ["CircleCheck", "statusSuccess"],
  warning: ["TriangleAlert", "statusWarning"],
  error: ["CircleAlert", "statusDanger"],
} as const;

interface ToastOptions {
  variant?: keyof typeof VARIANTS;
  durationMs?: number;
}

const DEFAULT_DURATION_MS = 2200;
const ERROR_DURATION_MS = 3200;

const toastStore = createStore<(ToastOptions & { message: string }) | null>(null);

export const toast = {
  show: (message: string, options?: ToastOptions): void => toastStore.set({ message, ...options }),
  error: (message: string): void =>
    toastStore.set({ message, variant: "error", durationMs: ERROR_DURATION_MS }),
};

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Starts `action` without awaiting it. If it fails, shows the error as a toast. */
export function runUserAction(action: () => unknown): void {
  new Promise((resolve) => resolve(action())).catch((error: unknown) => toast.error(getErrorMessage(error)));
}

export function Toasts(): ReactNode {
  const currentToast = useStore(toastStore);
  const { colors } = useTheme();
  useEffect(() => {
    const timer = setTimeout(() => toastStore.set(null), currentToast?.durationMs ?? DEFAULT_DURATION_MS);
    return () => clearTimeout(timer);
  }, [currentToast]);
  const [icon, tone] = VARIANTS[currentToast?.variant ?? "default"];
  // A portal to the body renders the toast above modals.
  return createPortal(
    <div
      role="status"
      style={{ position: "fixed", inset: "56px 16px auto", zIndex: 10000, pointerEvents: "none" }}
    >
      {currentToast && (
        <Card testID="toast" style={{ margin: "auto", maxWidth: 480, boxShadow: "0 4px 16px #0002" }}>
          <Row style={{ paddingVertical: 10, paddingHorizontal: 14 }}>
            <Icon name={icon} size={16} color={colors[tone]} />
            <Label style={{ flexShrink: 1 }}>{currentToast.message}</Label>
          </Row>
        </Card>
      )}
    </div>,
    document.body,
  );
}
