// Commands for the user to copy.

import type { System } from "./api";
import type { Item } from "./catalog";

export type Flags = Record<string, string | boolean | undefined>;

/** As each shell that the user may have would need it, by the shell's name. */
export type Command = Record<string, string>;

type Quoter = (word: string) => string;

function forPosix(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Most words can be written so that both shells of Windows take them. `escape` is for the rest. */
function forWindows(escape: Quoter): Quoter {
  return (typed) => {
    if (/^[\w+=:./\\-]+$/.test(typed))
      return typed;
    const word = typed.replace(/\\$/, "/"); // a backslash would escape the closing quote
    return /[%$`"“”„]/.test(word) ? escape(word) : `"${word}"`;
  };
}

const SHELLS: Record<System, Record<string, Quoter>> = {
  posix: { sh: forPosix },
  windows: {
    "PowerShell": forWindows((word) => `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`),
    "Command Prompt": forWindows((word) =>
      `"${word.replaceAll('"', '""').replace(/(\\*)%/g, '$1$1"^%"')}"`),
  },
};

export class Commands {
  /** `input` and `options` are as `trowel view` was given them; `root` is the input's own path. */
  constructor(private readonly input: string, private readonly root: string,
              private readonly options: string[], private readonly system: System) {}

  /** A path of the session, as the shell that started it would have to write it. */
  onDisk(path: string): string {
    const rest = path.slice(this.root.length);
    const lastSlashes = this.system === "windows" ? /[/\\]+$/ : /\/+$/;
    const whole = rest ? this.input.replace(lastSlashes, "") + rest : this.input;
    return whole.startsWith("-") ? `./${whole}` : whole;
  }

  /** Of the viewer's own options, limits and those in `inherits` are passed on. */
  write(name: string, path: string, flags: Flags, inherits: string[]): Command {
    const inherited = this.options.filter((option) => {
      const key = option.slice(2).replace(/=.*/s, "");
      return !flags[`--${key}`] && (inherits.includes(key) || key.startsWith("max-"));
    });
    const own = Object.entries(flags).flatMap(([flag, value]) =>
      typeof value === "string" ? [flag, value] : value ? [flag] : []);
    const words = ["trowel", name, this.onDisk(path), ...inherited, ...own];
    return Object.fromEntries(Object.entries(SHELLS[this.system])
      .map(([shell, quote]) => [shell, words.map(quote).join(" ")]));
  }

  convert({ path, asset }: Pick<Item, "path" | "asset">, flags: Flags = {}): Command {
    const inherits = ["all-lods", "join-chunks", "plain-skins", "opaque", "palette", "with",
      "recipe", "no-scan", "as", "frames"];
    // A model's textures, motions and props are sought in the whole input, and --as applies to that.
    if (path !== this.root && (asset?.kind !== "picture" || this.has("as")))
      return this.write("convert", this.root, { "--only": path, ...flags, "-o": "work" }, inherits);
    return this.write("convert", path, { ...flags, "-o": "work" }, inherits);
  }

  has(key: string): boolean {
    return this.options.some((option) => `${option}=`.startsWith(`--${key}=`));
  }
}
