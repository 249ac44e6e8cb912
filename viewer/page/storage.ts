// What the browser keeps for the page. If its storage is blocked or full, values last until a reload.

/** Values by key. Beyond the limit, those that were set longest ago are dropped. */
export class Store<T> {
  private loaded?: Map<string, T>;

  /** `sessionStorage` outlasts a reload, and `localStorage` the browser's tab too. */
  constructor(private readonly storage: "localStorage" | "sessionStorage", private readonly name: string,
              private readonly limit = 200) {}

  get(key: string): T | undefined {
    return this.values.get(key);
  }

  set(key: string, value: T | undefined): void {
    const { values } = this;
    values.delete(key);
    if (value !== undefined)
      values.set(key, value);
    for (const oldest of [...values.keys()].slice(0, -this.limit))
      values.delete(oldest);
    try {
      window[this.storage].setItem(this.name, JSON.stringify([...values]));
    } catch { /* blocked or full */ }
  }

  private get values(): Map<string, T> {
    try {
      this.loaded ??= new Map(JSON.parse(window[this.storage].getItem(this.name) ?? "[]") as [string, T][]);
    } catch {
      this.loaded = new Map();
    }
    return this.loaded;
  }
}
