// Discards a pointer press that cannot have been aimed at the control that receives it. Keyboard and screen reader
// activation has no pointer position, and is never discarded.
import { useLayoutEffect, useRef, useState, type RefObject } from "react";
import type { GestureResponderEvent, View } from "react-native";

/** The default double-click interval of Windows and macOS. */
const GUARD_INTERVAL_MS = 500;
/** Positions at most this far apart count as equal. It is less than half the height of a button. */
const TOLERANCE_PX = 12;

interface Point {
  x: number;
  y: number;
}

interface Control {
  viewRef: RefObject<View | null>;
  /** In window coordinates, as last measured. */
  position?: Point;
  /** When the control was mounted or its label changed. */
  shownAt: number;
  movedAt: number;
  /** Disables pointer events for `GUARD_INTERVAL_MS`. */
  suspend: () => void;
}

interface PointerPress extends Point {
  control: Control;
  startedAt: number;
}

const controls = new Set<Control>();
let currentPress: PointerPress | undefined;
let lastAcceptedPress: PointerPress | undefined;
let layoutRevision = 0;
let isMeasurementScheduled = false;

const isWithinInterval = (first: number, second: number): boolean =>
  Math.abs(first - second) < GUARD_INTERVAL_MS;

const isSamePosition = (first: Point, second: Point): boolean =>
  Math.hypot(first.x - second.x, first.y - second.y) <= TOLERANCE_PX;

function getCurrentPress(control: Control): PointerPress | undefined {
  // A cancelled press never reaches `acceptPress`, so it expires.
  const isCurrent = currentPress?.control === control && isWithinInterval(currentPress.startedAt, Date.now());
  return isCurrent ? currentPress : undefined;
}

function detectMovement(control: Control, changedAt: number): void {
  control.viewRef.current?.measureInWindow((x, y) => {
    control.position ??= { x, y };
    if (isSamePosition(control.position, { x, y })) return;
    control.position = { x, y };
    // A press that started before the movement was aimed at this control.
    const press = getCurrentPress(control);
    if (press && press.startedAt <= changedAt) return;
    control.movedAt = changedAt;
    control.suspend();
  });
}

/** Stores a position that scrolling or the host's animation changed, so that it does not count as movement later. */
function refreshPosition(control: Control): void {
  const revision = layoutRevision;
  control.viewRef.current?.measureInWindow((x, y) => {
    if (revision === layoutRevision) control.position = { x, y };
  });
}

function measureControls(changedAt: number): void {
  isMeasurementScheduled = false;
  controls.forEach((control) => detectMovement(control, changedAt));
}

/** Measures all controls once after a render or resize. `onLayout` does not report that an ancestor has moved. */
export function reportLayoutChange(): void {
  layoutRevision++;
  if (isMeasurementScheduled) return;
  isMeasurementScheduled = true;
  Promise.resolve(Date.now()).then(measureControls).catch(console.error);
}

/** Also covers what no measurement shows, such as a control that a closing dialog uncovers. */
function repeatsPressOnOtherControl(press: PointerPress): boolean {
  if (!lastAcceptedPress || lastAcceptedPress.control === press.control) return false;
  return (
    isWithinInterval(lastAcceptedPress.startedAt, press.startedAt) && isSamePosition(lastAcceptedPress, press)
  );
}

function startPress(control: Control, { nativeEvent }: GestureResponderEvent): void {
  currentPress = { control, startedAt: Date.now(), x: nativeEvent.pageX, y: nativeEvent.pageY };
  controls.forEach(refreshPosition);
}

function acceptPress(control: Control): boolean {
  const press = getCurrentPress(control);
  currentPress = undefined;
  if (!press) return true;
  const hasChanged = [control.shownAt, control.movedAt].some((changedAt) =>
    isWithinInterval(changedAt, press.startedAt),
  );
  if (hasChanged || repeatsPressOnOtherControl(press)) return false;
  lastAcceptedPress = press;
  return true;
}

interface PressGuard {
  viewRef: RefObject<View | null>;
  /** While true, the control must take no pointer events. */
  isSuspended: boolean;
  startPress: (event: GestureResponderEvent) => void;
  /** Ends the current press, and returns whether the control may act on it. */
  acceptPress: () => boolean;
}

/** A control with a new `label` counts as a different control. A new `content` means that its parent has rendered. */
export function usePressGuard(label: string | undefined, content: unknown): PressGuard {
  const viewRef = useRef<View>(null);
  const timerRef = useRef<ReturnType<typeof setTimeout>>(undefined);
  const [isSuspended, setIsSuspended] = useState(true);
  const [control] = useState<Control>(() => ({ viewRef, shownAt: 0, movedAt: 0, suspend }));

  function suspend(): void {
    setIsSuspended(true);
    clearTimeout(timerRef.current);
    timerRef.current = setTimeout(() => {
      setIsSuspended(false);
      refreshPosition(control);
    }, GUARD_INTERVAL_MS);
  }

  useLayoutEffect(() => {
    control.shownAt = Date.now();
    control.suspend();
    controls.add(control);
    return () => {
      clearTimeout(timerRef.current);
      controls.delete(control);
      reportLayoutChange();
    };
  }, [control, label]);
  useLayoutEffect(reportLayoutChange, [content]);

  return {
    viewRef,
    isSuspended,
    startPress: (event) => startPress(control, event),
    acceptPress: () => acceptPress(control),
  };
}
