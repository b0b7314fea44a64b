import { useEffect, useId, type ReactNode } from "react";
import {
  Modal as NativeModal,
  ScrollView,
  useWindowDimensions,
  View,
  type StyleProp,
  type ViewStyle,
} from "react-native";
import { useIsCompact, useTheme } from "../appearance.ts";
import { createStore, useStore } from "../store.ts";
import { useTranslate } from "../translations.ts";
import { Button, Card, Divider, Label, Row } from "./controls.tsx";

interface OverlayProps {
  title: string;
  onClose: () => void;
  /** The position in a wide window. A compact window defaults to a bottom sheet. */
  position: ViewStyle;
  compactPosition?: ViewStyle;
  shouldDimBackground?: boolean;
  children: ReactNode;
}

const BOTTOM_SHEET_STYLE: ViewStyle = {
  marginTop: "auto",
  maxHeight: "90%",
  borderBottomLeftRadius: 0,
  borderBottomRightRadius: 0,
};

const overlayStackStore = createStore<string[]>([]);

/** A covered modal loses its dialog role, so it has to be hidden from screen readers as well. */
function useIsCovered(): boolean {
  const id = useId();
  useEffect(() => {
    overlayStackStore.set([...overlayStackStore.get(), id]);
    return () => overlayStackStore.set(overlayStackStore.get().filter((overlayId) => overlayId !== id));
  }, [id]);
  return useStore(overlayStackStore).slice(0, -1).includes(id);
}

/** React Native Web's modal traps the focus, restores it on close, and closes on Escape. */
export function Overlay(props: OverlayProps): ReactNode {
  const {
    title,
    onClose,
    position,
    compactPosition = BOTTOM_SHEET_STYLE,
    shouldDimBackground = true,
    children,
  } = props;
  const isCompact = useIsCompact();
  const isCovered = useIsCovered();
  const backgroundColor = useTheme().colors.surface0;
  const boxStyle = {
    backgroundColor,
    borderRadius: 12,
    overflow: "hidden",
    boxShadow: "0 8px 32px #0003",
  } as const;
  return (
    <NativeModal transparent aria-label={title} aria-hidden={isCovered} onRequestClose={onClose}>
      <div
        onClick={onClose}
        style={{ position: "fixed", inset: 0, background: shouldDimBackground || isCompact ? "#0006" : "" }}
      />
      <Card style={[boxStyle, isCompact ? compactPosition : position]}>{children}</Card>
    </NativeModal>
  );
}

const VIEWPORT_MARGIN = 8;
const ANCHOR_GAP = 6;

type PopoverProps = Pick<OverlayProps, "title" | "onClose" | "children"> & {
  anchor: DOMRect;
  width?: number;
};

export function Popover({ anchor, width = 280, children, ...overlayProps }: PopoverProps): ReactNode {
  const viewport = useWindowDimensions();
  const left = Math.max(VIEWPORT_MARGIN, Math.min(anchor.left, viewport.width - width - VIEWPORT_MARGIN));
  const verticalPosition =
    anchor.top > viewport.height / 2
      ? {
          bottom: viewport.height - anchor.top + ANCHOR_GAP,
          maxHeight: anchor.top - ANCHOR_GAP - VIEWPORT_MARGIN,
        }
      : {
          top: anchor.bottom + ANCHOR_GAP,
          maxHeight: viewport.height - anchor.bottom - ANCHOR_GAP - VIEWPORT_MARGIN,
        };
  return (
    <Overlay
      {...overlayProps}
      shouldDimBackground={false}
      position={{ position: "absolute", width, left, ...verticalPosition }}
    >
      <ScrollView contentContainerStyle={{ padding: 6 }}>{children}</ScrollView>
    </Overlay>
  );
}

interface ModalProps {
  title: string;
  open: boolean;
  onOpenChange: (open: boolean) => void;
  icon?: ReactNode;
  children: ReactNode;
}

export function Modal({ title, open, onOpenChange, icon, children }: ModalProps): ReactNode {
  const translate = useTranslate();
  const onClose = (): void => onOpenChange(false);
  if (!open) return null;
  return (
    <Overlay title={title} onClose={onClose} position={{ margin: "auto", width: 560, maxHeight: "85%" }}>
      <Row style={{ padding: 12, paddingLeft: 24 }}>
        {icon}
        <Label role="heading" aria-level={2} isStrong size={15} style={{ flex: 1 }}>
          {title}
        </Label>
        <Button icon="X" aria-label={translate("close")} onPress={onClose} />
      </Row>
      <Divider />
      {children}
    </Overlay>
  );
}

interface ContentProps {
  children: ReactNode;
  style?: StyleProp<ViewStyle>;
  contentContainerStyle?: StyleProp<ViewStyle>;
  scrollable?: boolean;
}

Modal.Content = function Content(props: ContentProps): ReactNode {
  const { children, style, contentContainerStyle, scrollable = true } = props;
  const contentStyle = [{ padding: 24, gap: 16 }, contentContainerStyle];
  if (!scrollable) return <View style={[{ flexShrink: 1 }, style, contentStyle]}>{children}</View>;
  return (
    <ScrollView tabIndex={0} style={style} contentContainerStyle={contentStyle}>
      {children}
    </ScrollView>
  );
};
