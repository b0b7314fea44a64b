import { useState, type ReactNode } from "react";
import { Pressable, type PressableProps, type StyleProp, type ViewStyle } from "react-native";
import { useColors } from "./surface";
import { HighlightContext } from "./Text";
import { usePressGuard } from "./usePressGuard";

interface GuardedPressableProps extends Omit<PressableProps, "style" | "onPress" | "children"> {
  children?: ReactNode;
  onPress: () => void;
  style?: StyleProp<ViewStyle>;
  /** The style while hovered or pressed. Defaults to a background color. */
  hoverStyle?: ViewStyle;
}

/** React Native for Web adds `hovered`. */
function isHoveredOrPressed(state: { pressed: boolean; hovered?: boolean }): boolean {
  return state.hovered || state.pressed;
}

/** Only DOM elements have `matches`. */
function isFocusVisible(target: unknown): boolean {
  const element = target as { matches?(selector: string): boolean };
  return element.matches?.(":focus-visible") ?? false;
}

/** A `Pressable` with a hover style, a keyboard focus ring and the press guard. */
export function GuardedPressable({
  style,
  hoverStyle,
  role = "button",
  children,
  onPress,
  ...pressableProps
}: GuardedPressableProps): ReactNode {
  const colors = useColors();
  const guard = usePressGuard(pressableProps["aria-label"], children);
  const [hasFocusRing, setHasFocusRing] = useState(false);
  const focusRingStyle: ViewStyle = {
    outlineWidth: 2,
    outlineStyle: "solid",
    outlineColor: colors.foregroundMuted,
    outlineOffset: -2,
  };

  /** On the web, the space bar activates only the `button` role by default. */
  function onKeyDown(event: { key: string; preventDefault(): void }): void {
    if (event.key !== " " || role === "button" || pressableProps.disabled) return;
    event.preventDefault();
    onPress();
  }

  return (
    <Pressable
      ref={guard.viewRef}
      role={role}
      // Unlike `onPressIn`, this has no delay and does not fire for the keyboard.
      onStartShouldSetResponderCapture={(event) => {
        guard.startPress(event);
        return false;
      }}
      onPress={() => {
        const isAccepted = guard.acceptPress();
        if (isAccepted) onPress();
      }}
      onFocus={({ target }) => setHasFocusRing(isFocusVisible(target))}
      onBlur={() => setHasFocusRing(false)}
      style={(state) => [
        style,
        isHoveredOrPressed(state) && (hoverStyle ?? { backgroundColor: colors.surface2 }),
        hasFocusRing && focusRingStyle,
        pressableProps.disabled && { opacity: 0.45 },
        guard.isSuspended && { pointerEvents: "none" },
      ]}
      // React Native's types lack `onKeyDown`, and a spread is not checked for unknown props.
      {...{ onKeyDown, ...pressableProps }}
    >
      {(state) => (
        <HighlightContext.Provider value={!hoverStyle && isHoveredOrPressed(state)}>
          {children}
        </HighlightContext.Provider>
      )}
    </Pressable>
  );
}
