// The changes as a zip, which `trowel pack` takes as EDITS.

import { makeZip } from "client-zip";
import { save, toast } from "../dom";
import { type Job, readAsBlob, runJob } from "../job";
import { counted } from "../text";
import { type NamedFile, receiveFiles } from "./files";
import type { Mod } from "./mod";
import { optionsIn } from "./options";

/** `pack` passes over it, and loading the zip takes the options from it. */
const NOTE_NAME = "README.txt";
const MAX_ZIP_SIZE = 1 << 30;

/** The zip may be given away, so it holds no path of this computer. */
function noteFor(mod: Mod, zipName: string): string {
  const shaping = mod.viewerOptions.filter((option) => !option.startsWith("--edits="))
    .map((option) => option.replace(/^(--(?:palette|recipe|with))=.*/s, "$1 PATH"));
  const options = [...shaping, ...mod.options];
  return ["These are changes to a game, made with Trowel. To go on with them, open the game in",
    "Trowel and choose Load under Changes. Or build the mod in a terminal:", "",
    `    ${["trowel pack GAME", `"${zipName}"`, "-o mod", ...options].join(" ")}`, ""].join("\r\n");
}

export async function saveChanges(mod: Mod): Promise<void> {
  const name = `${mod.topName}-changes.zip`;
  const members = [
    ...mod.edits.flatMap((edit) => edit.data ? [{ name: edit.name, input: edit.data }] : []),
    { name: NOTE_NAME, input: noteFor(mod, name) },
  ];
  const zip = await runJob(name, () => readAsBlob(makeZip(members)));
  if (zip)
    save(name, zip);
}

/** Editors drop extensions, so "pl1010.glb" may be for pl1010.wmb. */
function isForGame({ name }: NamedFile, mod: Mod): boolean {
  return name.toLowerCase().startsWith(mod.topName.toLowerCase().replace(/(?<=.)\.[^.]*$/, ""));
}

async function unzip(mod: Mod, zip: File, job: Job): Promise<{ edits: NamedFile[]; note?: NamedFile }> {
  if (zip.size > MAX_ZIP_SIZE)
    throw new Error("A zip of changes may be as large as 1 GiB. Leave out the files that you did not edit.");
  const files = await receiveFiles("unzip", { name: zip.name }, zip, job);
  const note = files.find(({ name }) => name === NOTE_NAME);
  const edits = files.filter((file) => isForGame(file, mod));
  for (const { name } of files.filter((file) => file !== note && !isForGame(file, mod)))
    job.report({ type: "warning", path: name, text: `it is left out, as it is not for ${mod.topName}` });
  if (edits.length === 0)
    throw new Error(`It holds no edited file of ${mod.topName}.`);
  return { edits, note };
}

/** They join the changes that there are. Of a whole work folder, only the edited files are taken. */
export async function loadChanges(mod: Mod, zip: File): Promise<void> {
  const { edits, note } = await runJob(zip.name, (job) => unzip(mod, zip, job)) ?? {};
  if (!edits)
    return;
  if (note)
    mod.setOptions([...mod.options, ...optionsIn(await note.data.text())]);
  mod.add(...edits);
  toast(`Loaded ${counted(edits.length, "change")}`);
}
