import { createRoot } from "react-dom/client";
import { connectToHost } from "./connection.ts";
import { loadEntities, workspaces } from "./entities.ts";
import { openWorkspace, routeStore } from "./navigation.ts";
import { runPlugin } from "./plugin/installation.ts";
import { App } from "./shell/app.tsx";

async function startPage(): Promise<void> {
  await loadEntities();
  await runPlugin();
  const { workspace = "", screen, settings } = routeStore.get();
  // A URL from an earlier run may name a workspace that no longer exists.
  const firstWorkspace = [...workspaces.values()].find(({ background }) => !background);
  if (firstWorkspace && !screen && !settings && !workspaces.has(workspace)) openWorkspace(firstWorkspace.id);
  createRoot(document.getElementById("root") as HTMLElement).render(<App />);
}

connectToHost(() => {
  startPage().catch(reportError);
});
