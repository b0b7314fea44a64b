import type { PluginClientContext } from "@getpaseo/plugin/client";
import { watchAgents } from "./panels/api/agent-list";
import { startChangeFeed } from "./panels/api/change-feed";
import { registerChatContributions } from "./panels/chat/registration";
import { registerPanel, registerScreen } from "./panels/components/registration";
import { DashboardPanel, DashboardScreen, useAttentionBadge } from "./panels/dashboard/Dashboard";
import { combineDisposers, type Disposer } from "./panels/runtime/callbacks";
import { setClient } from "./panels/runtime/client";
import { TeamPanel } from "./panels/team-editor/TeamPage";
import { TeamsScreen } from "./panels/team-list/TeamsScreen";
import { registerOneOffLead } from "./panels/teammates/one-off-lead/registration";
import { TeammatesScreen } from "./panels/teammates/TeammatesScreen";

export default function registerContributions(context: PluginClientContext): Disposer {
  setClient(context);
  return combineDisposers(
    startChangeFeed(),
    watchAgents(context.paseo),
    registerPanel("team", "editor.panel", TeamPanel),
    registerScreen("teams", "editor.screen", TeamsScreen),
    registerPanel("dashboard", "dashboard.title", DashboardPanel),
    registerScreen("dashboard", "dashboard.title", DashboardScreen, useAttentionBadge),
    registerScreen("teammates", "teammates.title", TeammatesScreen),
    registerOneOffLead(),
    registerChatContributions(),
  );
}
