import type { ReactNode } from "react";
import { View } from "react-native";
import type { LocalizedMessage } from "../../i18n/message";
import { translateMessage } from "../runtime/translation";
import { Card } from "./Card";
import { DecorativeIcon } from "./DecorativeIcon";
import { Fill, Inline } from "./layout";
import { Text } from "./Text";

const TONE_ICONS = { muted: "Info", warning: "TriangleAlert", danger: "CircleAlert" };

interface BannerProps {
  text: string;
  tone?: keyof typeof TONE_ICONS;
  /** The banner's buttons. */
  children?: ReactNode;
}

export function Banner({ text, tone = "muted", children }: BannerProps): ReactNode {
  return (
    <Card isPadded role={tone === "danger" ? "alert" : "status"} style={{ paddingVertical: 12 }}>
      <Inline gap={10}>
        <Fill basis={220}>
          <View style={{ flexDirection: "row", gap: 10 }}>
            <View style={{ paddingTop: 2 }}>
              <DecorativeIcon name={TONE_ICONS[tone]} tone={tone} />
            </View>
            <Text selectable>{text}</Text>
          </View>
        </Fill>
        {children}
      </Inline>
    </Card>
  );
}

export function WarningsBanner({ warnings = [] }: { warnings?: LocalizedMessage[] }): ReactNode {
  if (warnings.length === 0) return null;
  return <Banner tone="warning" text={warnings.map(translateMessage).join("\n")} />;
}
