import { defineRpc } from "@getpaseo/plugin";
import { z } from "zod";

export const greet = defineRpc({
  name: "greet",
  input: z.object({ name: z.string(), agentId: z.string().optional() }),
  output: z.object({ text: z.string() }),
});
