import { greet } from "./shared/greet";

export default function contribute(server) {
  server.handle(greet, async ({ name, agentId }, { paseo }) => {
    const card = { type: "plugin", id: "card", kind: "card", version: 1, data: { name } };
    if (agentId) await paseo.agents.ref(agentId).timeline.append(card);
    return { text: `Hello, ${name}` };
  });
  return () => {};
}
