// Has Trowel pack edits without writing anything, and finds out which of them it refuses.

import { getLines, type Line, type Message, ofType } from "../api";
import { isWithin } from "../catalog";
import { type Edit, keyOf, namedPath, type Verdict } from "./edit";
import { asQuery } from "./options";

export interface Draft {
  /** What `export` knows it by. There is none if no edit changes anything. */
  id?: string;
  verdicts: Map<Edit, Verdict>;
}

/** The body of `draft` and `build`. The server adds the work folder's files that are not left out. */
export function bodyOf(edits: Edit[], leftOut: Edit[] = []): Blob {
  const line = (fields: Record<string, string>): string => `${new URLSearchParams(fields).toString()}\n`;
  return new Blob([
    ...edits.flatMap(({ name, data }) => data ? [line({ name, size: String(data.size) }), data] : []),
    ...leftOut.map(({ name }) => line({ name })),
  ]);
}

/** A file of the work folder is named with the folder before it. */
function isCalled(file: string, { name }: Edit): boolean {
  return `/${file}`.endsWith(`/${name}`);
}

/** Whether the text names the edit's asset, or something that holds it, by its path below `top`. */
function isMentioned(edit: Edit, top: string, text: string): boolean {
  const names = namedPath(edit).slice(top.length + 1).split("/");
  return names.some((_, last) => ` ${text} `.includes(` ${names.slice(0, last + 1).join("/")} `));
}

/** The edits that a message is about, by the best sign that it gives. */
function concernedBy({ path, text }: Message, edits: Edit[]): Edit[] {
  const near = edits.filter((edit) => isWithin(namedPath(edit), path) || isWithin(path, namedPath(edit)));
  return [
    edits.filter((edit) => isCalled(path, edit) || text.includes(edit.name)),
    near.filter((edit) => isMentioned(edit, path, text)),
  ].find((found) => found.length > 0) ?? near;
}

/** Where edits clash, or are too much together, the latest gives way. `edits` are oldest first. */
function refusedBy(error: Message, edits: Edit[]): Edit[] {
  const latest = concernedBy(error, edits).at(-1);
  return latest ? [latest] : edits;
}

/** The page shows it beside its edit, so the file's whole name would only be in the way. */
function wordedFor(edit: Edit, { text }: Message, folder = ""): string {
  const names = [`${folder.replace(/[/\\]+$/, "").replaceAll("\\", "/")}/${edit.name}`, edit.name];
  const short = names.reduce((words, name) => words.replaceAll(name, "this file"), text)
    .replace(/^this file: /, "");
  return `${short.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())}.`;
}

export class Drafting {
  constructor(private readonly options: string[], private readonly folderEdits: Edit[],
              private readonly folder: string | undefined, private readonly signal: AbortSignal) {}

  /** One refusal spoils a whole draft, so the others are tried again without the refused. */
  async make(edits: Edit[]): Promise<Draft> {
    const verdicts = new Map(edits.map((edit): [Edit, Verdict] =>
      [edit, { changes: [], refusals: [], warnings: [] }]));
    for (let left = edits; left.length > 0;) {
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      const lines = await this.send(id, left);
      const errors = ofType(lines, "error");
      if (errors.length === 0) {
        this.noteResults(lines, left, verdicts);
        return { id: ofType(lines, "change").length > 0 ? id : undefined, verdicts };
      }
      for (const error of errors) {
        for (const edit of refusedBy(error, left))
          verdicts.get(edit)?.refusals.push(wordedFor(edit, error, this.folder));
      }
      left = left.filter((edit) => verdicts.get(edit)?.refusals.length === 0);
    }
    return { verdicts };
  }

  private send(draft: string, edits: Edit[]): Promise<Line[]> {
    const sent = new Set(edits.map(keyOf));
    const body = bodyOf(edits, this.folderEdits.filter((edit) => !sent.has(keyOf(edit))));
    return getLines("draft", { draft, ...asQuery(this.options) }, { body, signal: this.signal });
  }

  private noteResults(lines: Line[], edits: Edit[], verdicts: Map<Edit, Verdict>): void {
    for (const change of ofType(lines, "change")) {
      for (const edit of edits.filter((each) => isCalled(change.file, each)))
        verdicts.get(edit)?.changes.push(change);
    }
    for (const warning of ofType(lines, "warning")) {
      for (const edit of concernedBy(warning, edits))
        verdicts.get(edit)?.warnings.push(wordedFor(edit, warning, this.folder));
    }
  }
}
