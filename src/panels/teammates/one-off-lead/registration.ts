import { buildCommandItem } from "../../components/registration";
import { withSurface } from "../../components/withSurface";
import { combineDisposers, type Disposer } from "../../runtime/callbacks";
import { client } from "../../runtime/client";
import { createHostLabel } from "../../runtime/translation";
import { LeadDefaultsScreen } from "./LeadDefaultsScreen";
import { OneOffLeadScreen } from "./OneOffLeadScreen";

/** Registers the screen that starts a one-off lead, its command and its settings screen. */
export function registerOneOffLead(): Disposer {
  const commandItem = buildCommandItem("lead", "teammates.leadCommand");
  const { id, icon } = commandItem;
  return combineDisposers(
    client.addScreen({
      id,
      title: createHostLabel("teammates.lead"),
      Component: withSurface(OneOffLeadScreen),
    }),
    client.addSettingsScreen({
      id,
      icon,
      title: createHostLabel("teammates.defaults"),
      Component: withSurface(LeadDefaultsScreen),
    }),
    client.addCommandCenterItem({
      ...commandItem,
      context: "workspace",
      onSelect({ workspace }) {
        const params = {
          workspaceId: workspace.id,
          directory: workspace.directory,
          name: workspace.title ?? workspace.name,
        };
        client.openScreen({ screenId: id, params });
      },
    }),
  );
}
