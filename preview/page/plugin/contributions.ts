import type { FunctionComponent } from "react";
import { z } from "zod";
import { LUCIDE_ICONS, type PluginIcon } from "../kit/icon.tsx";
import { resolveText, type PluginText } from "./translations.ts";

export type PluginComponent = FunctionComponent<Record<string, unknown>>;
export type PanelLocation = "workspace" | "explorer";

const isFunction = (value: unknown): boolean => typeof value === "function";
const MAX_SVG_LENGTH = 65_536;
const UNSAFE_SVG_PATTERN = /<(script|style|foreignObject)\b|\son\w+\s*=|javascript:|href\s*=\s*["'](?!#)/i;

function isIcon(value: unknown): boolean {
  if (typeof value === "string") return LUCIDE_ICONS.has(value);
  const svg = z.object({ svg: z.string().max(MAX_SVG_LENGTH).includes("<svg") }).safeParse(value).data?.svg;
  return svg === undefined ? isFunction(value) : !UNSAFE_SVG_PATTERN.test(svg);
}

const idSchema = z.string().regex(/^[a-z][a-z0-9-]*$/);
const titleSchema = z.custom<PluginText>(
  (text) => resolveText(text).trim() !== "",
  "Must be a text that is not blank",
);
const iconSchema = z.custom<PluginIcon>(isIcon, {
  error: ({ input }) => `Unknown icon ${JSON.stringify(input)}`,
});
const componentSchema = z.custom<PluginComponent>(isFunction, "Must be a plain function component");
const callbackSchema = z.custom<(context?: object) => unknown>(isFunction, "Must be a function");
const locationsSchema = z
  .array(z.enum(["workspace", "explorer"]))
  .nonempty()
  .refine((locations) => new Set(locations).size === locations.length, "Has a duplicate")
  .default(["workspace"]);

export type ButtonBehavior =
  | { kind: "action"; onPress: () => unknown }
  | {
      kind: "menu";
      items: ({ kind: "separator"; id: string } | (PluginButton & { kind: "item"; id: string }))[];
    }
  | { kind: "popover"; Content: PluginComponent };

export interface PluginButton {
  title: PluginText;
  label?: PluginText;
  icon?: PluginIcon;
  visible?: boolean;
  disabled?: boolean;
  behavior: ButtonBehavior;
}

const buttonShape = {
  title: titleSchema,
  visible: z.boolean().optional(),
  disabled: z.boolean().optional(),
  behavior: z.lazy((): z.ZodType<ButtonBehavior> => behaviorSchema),
};
const menuEntrySchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("separator"), id: idSchema }),
  z.object({ kind: z.literal("item"), id: idSchema, icon: iconSchema.optional(), ...buttonShape }),
]);
const behaviorSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("action"), onPress: callbackSchema }),
  z.object({ kind: z.literal("popover"), Content: componentSchema }),
  z.object({
    kind: z.literal("menu"),
    items: z
      .array(menuEntrySchema)
      .refine((items) => new Set(items.map((item) => item.id)).size === items.length, "Has a duplicate id"),
  }),
]);

const CONTRIBUTION_SCHEMAS = {
  screen: z.object({
    id: idSchema,
    title: z.union([titleSchema, callbackSchema]),
    Component: componentSchema,
  }),
  sidebarHeader: z.object({ id: idSchema, title: titleSchema, Component: componentSchema }),
  sidebarFooter: z.object({ id: idSchema, title: titleSchema, Component: componentSchema }),
  panel: z.object({
    id: idSchema,
    title: titleSchema,
    icon: iconSchema,
    locations: locationsSchema,
    Component: componentSchema,
    scope: z.enum(["workspace", "agent"]),
  }),
  settings: z.object({ id: idSchema, title: titleSchema, icon: iconSchema, Component: componentSchema }),
  command: z.object({
    id: idSchema,
    title: titleSchema,
    icon: iconSchema,
    keywords: z.array(z.string()).default([]),
    context: z.enum(["global", "workspace", "agent"]),
    onSelect: callbackSchema,
  }),
  slash: z.object({
    name: idSchema,
    description: titleSchema,
    argumentHint: z.union([z.string(), titleSchema]),
    context: z.enum(["workspace", "agent"]),
    onSubmit: callbackSchema,
  }),
  pill: z.object({
    id: idSchema,
    workspaceId: z.string().min(1),
    agentId: z.string().min(1),
    button: z.object({ ...buttonShape, icon: iconSchema, label: titleSchema.optional() }),
  }),
  renderer: z.object({
    kind: idSchema,
    version: z.int().positive(),
    schema: z.instanceof(z.ZodType),
    Component: componentSchema,
  }),
};

export type ContributionKind = keyof typeof CONTRIBUTION_SCHEMAS;
export type Contribution<K extends ContributionKind> = z.output<(typeof CONTRIBUTION_SCHEMAS)[K]>;
export type Contributions = { [K in ContributionKind]: Map<string, Contribution<K>> };

export function createEmptyContributions(): Contributions {
  return Object.fromEntries(
    Object.keys(CONTRIBUTION_SCHEMAS).map((kind) => [kind, new Map()]),
  ) as Contributions;
}

export function parseContribution<K extends ContributionKind>(
  kind: K,
  key: string,
  input: unknown,
): Contribution<K> {
  const { data, error } = CONTRIBUTION_SCHEMAS[kind].safeParse(input);
  if (error) throw new Error(`Invalid ${kind} contribution "${key}": ${z.prettifyError(error)}`);
  return data as Contribution<K>;
}
