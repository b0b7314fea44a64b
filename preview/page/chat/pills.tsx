import { useState, type ReactNode } from "react";
import { View } from "react-native";
import { useTheme } from "../appearance.ts";
import { Button, Divider, Label, Row } from "../kit/controls.tsx";
import { Icon } from "../kit/icon.tsx";
import { Popover } from "../kit/overlay.tsx";
import { runUserAction } from "../kit/toast.tsx";
import type { ButtonBehavior, PluginButton, PluginComponent } from "../plugin/contributions.ts";
import { useContributions } from "../plugin/installation.ts";
import { PluginMount } from "../plugin/mount.tsx";
import { resolveText } from "../plugin/translations.ts";

interface PillTarget {
  workspaceId: string;
  agentId: string;
}

function ButtonContent({
  button,
  target,
  text,
}: {
  button: PluginButton;
  target: PillTarget;
  text: string;
}): ReactNode {
  const iconProps = { size: 14, color: useTheme().colors.foregroundMuted };
  return (
    <>
      {typeof button.icon === "function" ? (
        <PluginMount
          slot="button"
          Content={button.icon as PluginComponent}
          props={{ context: "agent", ...target, ...iconProps }}
        />
      ) : (
        <Icon icon={button.icon} {...iconProps} />
      )}
      <Label size={13} numberOfLines={1}>
        {text}
      </Label>
    </>
  );
}

/** Resolves a path of menu item ids on each render, so that an open menu shows the button's latest update. */
function findBehavior(
  behavior: ButtonBehavior | undefined,
  [id, ...remainingIds]: string[],
): ButtonBehavior | undefined {
  if (id === undefined) return behavior;
  const entry = behavior?.kind === "menu" ? behavior.items.find((item) => item.id === id) : undefined;
  return entry?.kind === "item" ? findBehavior(entry.behavior, remainingIds) : undefined;
}

function Pill({ button, target }: { button: PluginButton; target: PillTarget }): ReactNode {
  const [popup, setPopup] = useState<{ anchor: DOMRect; path: string[] }>();
  const [isBusy, setIsBusy] = useState(false);
  const closePopup = (): void => setPopup(undefined);
  function handlePress(anchor: DOMRect, path: string[]): void {
    const behavior = findBehavior(button.behavior, path);
    if (behavior?.kind !== "action") return setPopup({ anchor, path });
    closePopup();
    setIsBusy(true);
    runUserAction(() =>
      new Promise((resolve) => resolve(behavior.onPress())).finally(() => setIsBusy(false)),
    );
  }
  const title = resolveText(button.title);
  const activeBehavior = popup && findBehavior(button.behavior, popup.path);
  return (
    <>
      <Button
        variant="outline"
        aria-label={title}
        aria-busy={isBusy}
        disabled={button.disabled || isBusy}
        onPress={(anchor) => handlePress(anchor, [])}
        style={{ borderRadius: 16, minHeight: 28, paddingHorizontal: 10, gap: 6, maxWidth: "100%" }}
      >
        <ButtonContent button={button} target={target} text={resolveText(button.label) || title} />
      </Button>
      {activeBehavior?.kind === "popover" && popup && (
        <Popover title={title} anchor={popup.anchor} onClose={closePopup} width={360}>
          <View style={{ padding: 10 }}>
            <PluginMount
              slot="button"
              Content={activeBehavior.Content}
              props={{ context: "agent", ...target, close: closePopup }}
            />
          </View>
        </Popover>
      )}
      {activeBehavior?.kind === "menu" && popup && (
        <Popover title={title} anchor={popup.anchor} onClose={closePopup}>
          {activeBehavior.items.map((item) => {
            if (item.kind === "separator") return <Divider key={item.id} />;
            if (item.visible === false) return null;
            return (
              <Button
                key={item.id}
                disabled={item.disabled}
                onPress={() => handlePress(popup.anchor, [...popup.path, item.id])}
              >
                <ButtonContent button={item} target={target} text={resolveText(item.title)} />
              </Button>
            );
          })}
        </Popover>
      )}
    </>
  );
}

export function Pills(target: PillTarget): ReactNode {
  const pills = [...useContributions("pill").values()].filter(
    ({ workspaceId, agentId, button }) =>
      agentId === target.agentId && workspaceId === target.workspaceId && button.visible !== false,
  );
  if (pills.length === 0) return null;
  return (
    <Row testID="pills" style={{ flexWrap: "wrap", gap: 6 }}>
      {pills.map(({ id, button }) => (
        <Pill key={id} button={button} target={target} />
      ))}
    </Row>
  );
}
