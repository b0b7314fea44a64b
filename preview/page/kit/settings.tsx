import { Children, useImperativeHandle, useRef, useState, type ReactNode, type Ref } from "react";
import { Switch, TextInput, View } from "react-native";
import { useTheme } from "../appearance.ts";
import { Button, Card, Divider, Label, Row } from "./controls.tsx";
import { Icon } from "./icon.tsx";
import { Popover } from "./overlay.tsx";

interface GroupProps {
  children?: ReactNode;
  testID?: string;
}
type RowProps = GroupProps & { label: string; hint?: string; error?: string | null; disabled?: boolean };
type ValueProps<Value> = RowProps & { value: Value; onValueChange: (value: Value) => void };

export function SettingsSection(
  props: GroupProps & { title: string; info?: ReactNode; trailing?: ReactNode },
): ReactNode {
  return (
    <View testID={props.testID} style={{ gap: 8, marginBottom: 24 }}>
      <Row style={{ justifyContent: "space-between" }}>
        <Label role="heading" aria-level={2} size={13} tone="foregroundMuted" style={{ flexShrink: 1 }}>
          {props.title}
        </Label>
        {props.trailing}
      </Row>
      {!!props.info && (
        <Label size={12} tone="foregroundMuted">
          {props.info}
        </Label>
      )}
      {props.children}
    </View>
  );
}

export function SettingsCard({ children, testID }: GroupProps): ReactNode {
  const rows = Children.toArray(children).flatMap((child, index) =>
    index ? [<Divider key={index} />, child] : [child],
  );
  return <Card testID={testID}>{rows}</Card>;
}

export function SettingsRow({ label, hint, error, children, testID }: RowProps): ReactNode {
  return (
    <Row testID={testID} style={{ paddingHorizontal: 16, paddingVertical: 12, gap: 12, flexWrap: "wrap" }}>
      <View style={{ flexGrow: 1, flexShrink: 1, flexBasis: 140 }}>
        <Label>{label}</Label>
        {!!hint && (
          <Label size={12} tone="foregroundMuted">
            {hint}
          </Label>
        )}
        {!!error && (
          <Label role="alert" size={12} tone="statusDanger">
            {error}
          </Label>
        )}
      </View>
      {children}
    </Row>
  );
}

export function SettingsSwitch({
  value,
  onValueChange,
  disabled,
  ...rowProps
}: ValueProps<boolean>): ReactNode {
  const { accent, accentForeground, foregroundMuted } = useTheme().colors;
  const thumbProps = { thumbColor: accentForeground, activeThumbColor: accentForeground };
  const trackColor = { true: accent, false: foregroundMuted };
  return (
    <SettingsRow {...rowProps}>
      <Switch
        aria-label={rowProps.label}
        value={value}
        onValueChange={onValueChange}
        disabled={disabled}
        trackColor={trackColor}
        {...thumbProps}
      />
    </SettingsRow>
  );
}

export function SettingsSelect(
  props: ValueProps<string> & { options: { label: string; value: string }[] },
): ReactNode {
  const { value, options, onValueChange, disabled, ...rowProps } = props;
  const [anchor, setAnchor] = useState<DOMRect>();
  const selectedLabel = options.find((option) => option.value === value)?.label ?? value;
  const closeMenu = (): void => setAnchor(undefined);
  return (
    <SettingsRow {...rowProps}>
      <Button
        variant="outline"
        label={selectedLabel}
        aria-label={`${rowProps.label}: ${selectedLabel}`}
        disabled={disabled}
        onPress={setAnchor}
        style={{ maxWidth: "100%" }}
      >
        <Icon name="ChevronDown" size={14} />
      </Button>
      {anchor && (
        <Popover title={rowProps.label} anchor={anchor} onClose={closeMenu}>
          {options.map((option) => (
            <Button
              key={option.value}
              label={option.label}
              isActive={option.value === value}
              aria-current={option.value === value}
              onPress={() => {
                closeMenu();
                onValueChange(option.value);
              }}
            />
          ))}
        </Popover>
      )}
    </SettingsRow>
  );
}

interface InputProps extends RowProps {
  onChangeText: (text: string) => void;
  initialValue?: string;
  placeholder?: string;
  secureTextEntry?: boolean;
  ref?: Ref<{ focus(): void; blur(): void; getText(): string; replaceText(text: string): void }>;
}

export function SettingsInput(props: InputProps): ReactNode {
  const { onChangeText, initialValue = "", placeholder, secureTextEntry, disabled, ref, ...rowProps } = props;
  const {
    foreground: color,
    foregroundMuted,
    surface0: backgroundColor,
    border: borderColor,
  } = useTheme().colors;
  const [text, setText] = useState(initialValue);
  const inputRef = useRef<TextInput>(null);
  useImperativeHandle(ref, () => ({
    focus: () => inputRef.current?.focus(),
    blur: () => inputRef.current?.blur(),
    getText: () => text,
    replaceText: setText,
  }));
  return (
    <SettingsRow {...rowProps}>
      <TextInput
        ref={inputRef}
        value={text}
        placeholder={placeholder}
        secureTextEntry={secureTextEntry}
        readOnly={disabled}
        aria-label={rowProps.label}
        placeholderTextColor={foregroundMuted}
        onChangeText={(nextText) => {
          setText(nextText);
          onChangeText(nextText);
        }}
        style={{
          color,
          backgroundColor,
          borderColor,
          borderWidth: 1,
          borderRadius: 8,
          padding: 8,
          width: 220,
          maxWidth: "100%",
        }}
      />
    </SettingsRow>
  );
}

export function SettingsAction(props: RowProps & { actionLabel: string; onPress: () => void }): ReactNode {
  const { actionLabel, onPress, disabled, ...rowProps } = props;
  return (
    <SettingsRow {...rowProps}>
      <Button variant="outline" label={actionLabel} disabled={disabled} onPress={() => onPress()} />
    </SettingsRow>
  );
}
