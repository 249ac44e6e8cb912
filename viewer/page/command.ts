// Commands for the user to copy, in the words of a POSIX shell.

export type Flags = Record<string, string | boolean | undefined>;

function quoted(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export class Commands {
  /** `input` and `options` are as `trowel view` was given them; `root` is the input's own path. */
  constructor(private readonly input: string, private readonly root: string,
              private readonly options: string[]) {}

  /** A path of the session, as the shell that started it would have to write it. */
  onDisk(path: string): string {
    const rest = path.slice(this.root.length);
    const whole = rest ? this.input.replace(/\/+$/, "") + rest : this.input;
    return whole.startsWith("-") ? `./${whole}` : whole;
  }

  /** Of the viewer's own options, limits and those in `inherits` are passed on. */
  write(name: string, path: string, flags: Flags, inherits: string[]): string {
    const inherited = this.options.filter((option) => {
      const key = option.slice(2).replace(/=.*/s, "");
      return !flags[`--${key}`] && (inherits.includes(key) || key.startsWith("max-"));
    });
    const own = Object.entries(flags).flatMap(([flag, value]) =>
      typeof value === "string" ? [flag, value] : value ? [flag] : []);
    return ["trowel", name, this.onDisk(path), ...inherited, ...own].map(quoted).join(" ");
  }

  convert(path: string, flags: Flags = {}): string {
    const inherits = ["all-lods", "join-chunks", "plain-skins", "opaque", "palette", "with",
      "recipe", "no-scan", "as"];
    // --as applies to the input, which must therefore stay the same.
    if (path !== this.root && this.has("as"))
      return this.write("convert", this.root, { "--only": path, ...flags, "-o": "work" }, inherits);
    return this.write("convert", path, { ...flags, "-o": "work" }, inherits);
  }

  has(key: string): boolean {
    return this.options.some((option) => `${option}=`.startsWith(`--${key}=`));
  }
}
