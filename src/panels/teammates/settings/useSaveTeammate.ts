import type { z } from "zod";
import { saveTeammateRpc } from "../../../contracts/library";
import type { LibraryEntry } from "../../../domain/teammate";
import { createMessage } from "../../../i18n/message";
import { useTeammatesQuery } from "../../api/queries";
import { callRpc } from "../../api/rpc";
import { createLocalizedError } from "../../runtime/translation";

type SaveTeammate = (input: z.input<typeof saveTeammateRpc.input>) => Promise<LibraryEntry>;

/** The returned function resolves once the list of teammates includes the saved entry, and rejects on a conflict. */
export function useSaveTeammate(): SaveTeammate {
  const { refetch } = useTeammatesQuery();
  return async (input) => {
    const { hasConflict, entry } = await callRpc(saveTeammateRpc, input);
    await refetch();
    if (hasConflict) throw createLocalizedError(createMessage("teammates.stale"));
    return entry;
  };
}
