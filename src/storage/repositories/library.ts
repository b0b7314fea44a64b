import { throwError } from "../../base/errors";
import { isSameName } from "../../base/names";
import { libraryEntrySchema, type LibraryEntry } from "../../domain/teammate";
import { Collection, type Store } from "../collection";

/** The teammates that are stored on this host. */
export class LibraryRepository extends Collection<LibraryEntry> {
  constructor(store: Store) {
    super(store, {
      directory: "library",
      schema: libraryEntrySchema,
      isCached: true,
      topics: { library: true },
    });
  }

  get(id: string): LibraryEntry {
    return this.find(id) ?? throwError("teammateNotFound");
  }

  findByName(name: string): LibraryEntry | undefined {
    return this.list().find(({ teammate }) => isSameName(teammate.name, name));
  }

  listNames(): string[] {
    return this.list().map(({ teammate }) => teammate.name);
  }
}
