import { useRef, useState, type ReactNode } from "react";
import { TextInput, type TextInputKeyPressEvent } from "react-native";
import { useTheme } from "../appearance.ts";
import { useProviders } from "../entities.ts";
import { Button, Card, Label, Row } from "../kit/controls.tsx";
import { runUserAction } from "../kit/toast.tsx";
import { useTranslate } from "../translations.ts";

export interface SlashCommand {
  name: string;
  hint: string;
  description: string;
  run: (args: string) => unknown;
}

interface ComposerProps {
  /** The key under which unsent text is kept while another tab is active. */
  id: string;
  /** In "provider/model" format. */
  model: string;
  commands: SlashCommand[];
  onSend: (text: string) => Promise<void>;
  onStop?: () => Promise<void>;
}

const unsentTexts = new Map<string, string>();

function ModelLabel({ model }: { model: string }): ReactNode {
  const translate = useTranslate();
  const provider = useProviders().find((entry) => model.startsWith(`${entry.provider}/`));
  return (
    <Row style={{ flex: 1, flexWrap: "wrap", rowGap: 0 }}>
      <Label size={12} tone="foregroundMuted" numberOfLines={1}>
        {model}
      </Label>
      {provider?.description?.startsWith("Scripted") && (
        <Label size={12} tone="statusWarning">
          {translate("scripted")}
        </Label>
      )}
    </Row>
  );
}

export function Composer({ id, model, commands, onSend, onStop }: ComposerProps): ReactNode {
  const translate = useTranslate();
  const { colors } = useTheme();
  const inputRef = useRef<TextInput>(null);
  const [text, setText] = useState(unsentTexts.get(id) ?? "");
  const suggestions = commands.filter(({ name }) => text !== "" && `/${name}`.startsWith(text));
  function updateText(nextText: string): void {
    unsentTexts.set(id, nextText);
    setText(nextText);
    inputRef.current?.focus();
  }
  function submitText(): void {
    const [, name, args = ""] = /^\/(\S+)(.*)$/s.exec(text.trim()) ?? [];
    const command = commands.find((candidate) => candidate.name === name);
    if (!command && suggestions[0]) return updateText(`/${suggestions[0].name} `);
    if (text.trim() === "") return;
    updateText("");
    if (command) return runUserAction(() => command.run(args.trim()));
    runUserAction(() =>
      onSend(text.trim()).catch((error: unknown) => {
        updateText(text);
        throw error;
      }),
    );
  }
  function onKeyPress(event: TextInputKeyPressEvent): void {
    const { key, shiftKey, isComposing } = event.nativeEvent as KeyboardEvent;
    if (key !== "Enter" || shiftKey || isComposing) return;
    event.preventDefault();
    submitText();
  }
  return (
    <Card testID="composer" style={{ borderRadius: 14, padding: 8 }}>
      {suggestions.map(({ name, hint, description }) => (
        <Button key={name} label={`/${name} ${hint}`} onPress={() => updateText(`/${name} `)}>
          <Label size={12} numberOfLines={1} style={{ flex: 1, opacity: 0.7 }}>
            {description}
          </Label>
        </Button>
      ))}
      <TextInput
        ref={inputRef}
        value={text}
        onChangeText={updateText}
        onKeyPress={onKeyPress}
        multiline
        aria-label={translate("message")}
        placeholder={translate("placeholder")}
        placeholderTextColor={colors.foregroundMuted}
        style={{ color: colors.foreground, padding: 8, outlineWidth: 0, outlineStyle: "solid" }}
      />
      <Row style={{ paddingLeft: 8 }}>
        <ModelLabel model={model} />
        {onStop && (
          <Button
            variant="outline"
            icon="CircleStop"
            aria-label={translate("stop")}
            onPress={() => runUserAction(onStop)}
          />
        )}
        <Button
          variant={text ? "accent" : "outline"}
          icon="ArrowUp"
          aria-label={translate("send")}
          onPress={submitText}
        />
      </Row>
    </Card>
  );
}
