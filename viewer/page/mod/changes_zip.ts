// The changes as a zip, which `trowel pack` takes as EDITS.

import { makeZip } from "client-zip";
import { save, toast } from "../dom";
import { readAsBlob, runJob } from "../job";
import { counted } from "../text";
import { receiveFiles } from "./files";
import type { Mod } from "./mod";
import { optionsIn } from "./options";

/** `pack` passes over it, and loading the zip takes the options from it. */
const NOTE_NAME = "README.txt";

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
  const name = `${mod.name}-changes.zip`;
  const members = [
    ...mod.edits.flatMap((edit) => edit.data ? [{ name: edit.name, input: edit.data }] : []),
    { name: NOTE_NAME, input: noteFor(mod, name) },
  ];
  const zip = await runJob(name, () => readAsBlob(makeZip(members)));
  if (zip)
    save(name, zip);
}

/** They join the changes that there are. Of a whole work folder, only the edited files are taken. */
export async function loadChanges(mod: Mod, zip: File): Promise<void> {
  const files = await runJob(zip.name, (job) => receiveFiles("unzip", { name: zip.name }, zip, job));
  if (!files)
    return;
  const note = files.find(({ name }) => name === NOTE_NAME);
  const edits = files.filter((file) => file !== note);
  if (note)
    mod.setOptions([...mod.options, ...optionsIn(await note.data.text())]);
  mod.add(...edits);
  toast(edits.length > 0 ? `Loaded ${counted(edits.length, "change")}` : `${zip.name} holds no edited file`);
}
