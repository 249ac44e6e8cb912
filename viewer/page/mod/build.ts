// Build mod: the files that `trowel pack` would write, or its patches.

import { makeZip } from "client-zip";
import { button, h, save, section, showDialog, toast } from "../dom";
import { type Job, readAsBlob, runJob } from "../job";
import { counted } from "../text";
import { bodyOf } from "./draft";
import { type NamedFile, receiveFiles } from "./files";
import type { Mod } from "./mod";
import { asQuery } from "./options";

/** Several files come as a zip, and so does one whose folder matters. */
async function build(mod: Mod, isPatch: boolean, job: Job): Promise<NamedFile> {
  const query = { ...asQuery(mod.options), patch: Number(isPatch) };
  const files = await receiveFiles("build", query, bodyOf(mod.edits), job);
  const [first] = files;
  if (!first)
    throw new Error("Nothing differs from the original, so there is nothing to build.");
  if (files.length === 1 && !first.name.includes("/"))
    return first;
  const members = files.map(({ name, data }) => ({ name, input: data }));
  const zip = makeZip(members).pipeThrough(new TransformStream<Uint8Array, Uint8Array>(), job);
  return { name: `${mod.topName}-${isPatch ? "patch" : "mod"}.zip`, data: await readAsBlob(zip) };
}

export function showBuildDialog(mod: Mod): void {
  const start = (label: string, isPatch: boolean): HTMLElement => {
    const starter = button(label, () => {
      dialog.close();
      void runJob(isPatch ? "Building the patch" : "Building the game's files",
        (job) => build(mod, isPatch, job)).then((file) => {
        if (file) {
          save(file.name, file.data);
          toast(`${file.name} goes to your downloads`);
        }
      });
    }, "download");
    starter.classList.add("primary");
    return starter;
  };
  const refused = mod.refusedEdits.length;
  const choices = refused > 0
    ? [h("p", { className: "lead", role: "alert" }, `The game cannot take ${counted(refused, "change")}. ` +
      "A mod holds every change, so first mend or undo those that are marked in the list.")]
    : [h("p", "lead", "Your original stays as it is."),
      section("To play", h("p", {}, "A copy of each of the game's files that changes, with your changes " +
        "in it. For a disc, that is the whole image, ready for an emulator."), start("Build files", false)),
      section("To share", h("p", {}, "A small xdelta patch that holds only your changes. Players apply " +
        "it to their own copy of the game, with xdelta3 or a tool built on it."),
          start("Build patch", true))];
  const dialog = showDialog("Build mod", "build", h("h3", {}, "Build mod"), ...choices);
}
