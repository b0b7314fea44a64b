import { z } from "zod";
import type { resources } from "./resources";

type Singular<Name> = Name extends `${infer Base}_${"one" | "other"}` ? Base : Name;
type Paths<Tree> = {
  [Name in keyof Tree & string]: Tree[Name] extends string ? Singular<Name> : `${Name}.${Paths<Tree[Name]>}`;
}[keyof Tree & string];

export type MessageKey = Paths<typeof resources.en>;
export type MessageValues = Record<string, string | number>;

/** A translation key with its values. The server sends and stores these, and each app translates them. */
export const localizedMessageSchema = z.object({
  key: z.custom<MessageKey>((key) => typeof key === "string"),
  values: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
});
export type LocalizedMessage = z.infer<typeof localizedMessageSchema>;

/** Translates a text that Paseo stores, such as an agent's title, to the language of the app that polled last. */
export type Translate = (key: MessageKey) => string;

export function createMessage(key: MessageKey, values?: MessageValues): LocalizedMessage {
  return { key, values };
}
