import { lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { Fragment, useMemo, type ReactNode } from "react";
import { Text, View } from "react-native";
import { MONOSPACE_FONT, useTheme } from "../appearance.ts";
import { Card, Divider, Label, Row } from "./controls.tsx";
import { runUserAction } from "./toast.tsx";

export function openExternalUrl(url: string): Promise<void> {
  if (/^https?:\/\//i.test(url)) window.open(url, "_blank", "noopener,noreferrer");
  return Promise.resolve();
}

export function CodeBlock({ children }: { children: string }): ReactNode {
  return (
    <Card style={{ padding: 12 }}>
      <Label size={12} style={{ fontFamily: MONOSPACE_FONT }}>
        {children}
      </Label>
    </Card>
  );
}

const INLINE_STYLES = {
  strong: { fontWeight: "600" },
  em: { fontStyle: "italic" },
  del: { textDecorationLine: "line-through" },
} as const;

function renderTokens(
  tokens: Token[],
  TokenComponent: (props: { token: MarkedToken }) => ReactNode,
): ReactNode {
  return tokens.map((token, key) => <TokenComponent key={key} token={token as MarkedToken} />);
}

/** Renders HTML and images as their source text. */
function InlineToken({ token }: { token: MarkedToken }): ReactNode {
  const backgroundColor = useTheme().colors.surface2;
  switch (token.type) {
    case "strong":
    case "em":
    case "del":
      return <Text style={INLINE_STYLES[token.type]}>{renderTokens(token.tokens, InlineToken)}</Text>;
    case "codespan":
      return (
        <Text style={{ fontFamily: MONOSPACE_FONT, fontSize: 12.5, backgroundColor }}>{token.text}</Text>
      );
    case "link":
      return (
        <Text
          role="link"
          onPress={() => runUserAction(() => openExternalUrl(token.href))}
          style={{ textDecorationLine: "underline" }}
        >
          {renderTokens(token.tokens, InlineToken)}
        </Text>
      );
    case "br":
      return "\n";
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

function getListMarker(list: Tokens.List, item: Tokens.ListItem, index: number): string {
  if (item.task) return item.checked ? "☑" : "☐";
  return list.ordered ? `${Number(list.start) + index}.` : "•";
}

function BlockToken({ token }: { token: MarkedToken }): ReactNode {
  const borderColor = useTheme().colors.border;
  switch (token.type) {
    case "space":
    case "def":
    case "checkbox":
      return null;
    case "hr":
      return <Divider />;
    case "code":
      return <CodeBlock>{token.text}</CodeBlock>;
    case "heading":
    case "paragraph":
    case "text":
      return (
        <Label
          isStrong={token.type === "heading"}
          size={token.type === "heading" && token.depth < 3 ? 16 : 14}
        >
          {renderTokens(token.tokens ?? [], InlineToken)}
        </Label>
      );
    case "blockquote":
      return (
        <View style={{ borderLeftWidth: 3, borderColor, paddingLeft: 12, gap: 8 }}>
          {renderTokens(token.tokens, BlockToken)}
        </View>
      );
    case "list":
      return token.items.map((item, index) => (
        <Row key={index} style={{ alignItems: "flex-start" }}>
          <Label tone="foregroundMuted">{getListMarker(token, item, index)}</Label>
          <View style={{ flex: 1, gap: 4 }}>{renderTokens(item.tokens, BlockToken)}</View>
        </Row>
      ));
    case "table":
      return [token.header, ...token.rows].map((cells, rowIndex) => (
        <Fragment key={rowIndex}>
          <Row style={{ alignItems: "flex-start" }}>
            {cells.map((cell, columnIndex) => (
              <Label key={columnIndex} isStrong={cell.header} style={{ flex: 1 }}>
                {renderTokens(cell.tokens, InlineToken)}
              </Label>
            ))}
          </Row>
          <Divider />
        </Fragment>
      ));
    default:
      return <Label>{token.raw.trimEnd()}</Label>;
  }
}

export function Markdown({ children }: { children: string }): ReactNode {
  return useMemo(
    () => <View style={{ gap: 8 }}>{renderTokens(lexer(children), BlockToken)}</View>,
    [children],
  );
}
