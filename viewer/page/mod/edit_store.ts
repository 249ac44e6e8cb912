// The edits of each game, in the browser's database, so that they outlast a reload.

import { type Edit, keyOf } from "./edit";

const DATABASE = "trowel";
const TABLE = "edits";

function outcomeOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => { resolve(request.result); };
    request.onerror = () => { reject(request.error ?? new Error("the browser's database failed")); };
  });
}

async function withTable<T>(mode: IDBTransactionMode,
                            act: (table: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const opening = indexedDB.open(DATABASE);
  opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
  const database = await outcomeOf(opening);
  const transaction = database.transaction(TABLE, mode);
  const request = act(transaction.objectStore(TABLE));
  database.close(); // once the transaction has ended
  // A lack of room shows only then.
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => { reject(transaction.error ?? new Error("the browser's database failed")); };
  });
  return request.result;
}

/** One row for each edit, so that two tabs never write over each other's. */
export class EditStore {
  private otherTabs?: BroadcastChannel;

  /** `changedElsewhere` hears of what other tabs store. */
  constructor(private readonly game: string, private readonly changedElsewhere: () => void) {}

  /** Like `set`, it fails where the browser allows the page no storage. */
  async load(): Promise<Edit[]> {
    this.otherTabs ??= new BroadcastChannel(`trowel edits of ${this.game}`);
    this.otherTabs.onmessage = this.changedElsewhere;
    const rows = IDBKeyRange.bound([this.game], [this.game, []]); // an array sorts after every text
    return withTable("readonly", (table) => table.getAll(rows) as IDBRequest<Edit[]>);
  }

  /** With no edit, the row of that name goes. */
  async set(name: string, edit: Edit | undefined): Promise<void> {
    const key = [this.game, keyOf({ name })];
    if (edit)
      await withTable("readwrite", (table) => table.put(edit, key));
    else
      await withTable("readwrite", (table) => table.delete(key));
    this.otherTabs?.postMessage(null);
  }
}
