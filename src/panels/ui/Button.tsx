import type { ReactNode } from "react";
import { DecorativeIcon } from "./DecorativeIcon";
import { GuardedPressable } from "./GuardedPressable";
import { SpinnerIcon } from "./Spinner";
import { createBorderStyle, useSurface, type Surface } from "./surface";
import { Text, type Tone } from "./Text";
import { useAction } from "./useAction";

/** Use `accent` once per view, and `danger` only in a confirmation. */
export type ButtonKind = "accent" | "plain" | "quiet" | "danger";

export interface ButtonProps {
  label: string;
  /** If this returns a promise, the button is pending until it settles. An error is shown as a toast. */
  onPress: () => unknown;
  kind?: ButtonKind;
  icon?: string;
  /** Exposes `label` to screen readers only, and makes `quiet` the default kind. */
  isIconOnly?: boolean;
  /** Shown as a toast when `onPress` succeeds. */
  successMessage?: string;
  isPending?: boolean;
  isDisabled?: boolean;
}

interface ButtonColors {
  tone: Tone;
  backgroundColor?: string;
  borderColor?: string;
}

function getButtonColors(kind: ButtonKind, colors: Surface["theme"]["colors"]): ButtonColors {
  switch (kind) {
    case "accent":
      return { tone: "onAccent", backgroundColor: colors.accent };
    case "plain":
      return { tone: "plain", backgroundColor: colors.surface2, borderColor: colors.border };
    case "quiet":
      return { tone: "plain" };
    case "danger":
      return { tone: "danger", borderColor: colors.statusDanger };
  }
}

export function Button(props: ButtonProps): ReactNode {
  const { label, icon, isIconOnly, successMessage } = props;
  const { theme, layout } = useSurface();
  const action = useAction(props.onPress, { successMessage });
  const isPending = props.isPending || action.isPending;
  const kind = props.kind ?? (isIconOnly ? "quiet" : "plain");
  const { tone, backgroundColor, borderColor = "transparent" } = getButtonColors(kind, theme.colors);
  const minSize = layout.compact ? 40 : 32;

  function handlePress(): void {
    if (!isPending) action.run();
  }

  return (
    <GuardedPressable
      aria-label={label}
      aria-busy={isPending}
      disabled={props.isDisabled}
      onPress={handlePress}
      hoverStyle={backgroundColor ? { opacity: 0.85 } : undefined}
      style={[
        { flexDirection: "row", alignItems: "center", justifyContent: "center", gap: 6, maxWidth: "100%" },
        { minHeight: minSize, minWidth: minSize, paddingHorizontal: isIconOnly ? 0 : 12 },
        createBorderStyle(borderColor, 8, backgroundColor),
      ]}
    >
      {isPending && <SpinnerIcon size={14} tone={tone} />}
      {!isPending && icon && (
        <DecorativeIcon name={icon} size={isIconOnly ? 16 : 14} tone={kind === "quiet" ? "muted" : tone} />
      )}
      {!isIconOnly && (
        <Text variant="label" tone={tone}>
          {label}
        </Text>
      )}
    </GuardedPressable>
  );
}
