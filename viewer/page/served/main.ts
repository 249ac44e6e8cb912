// The viewer that `trowel view` serves.

import { startViewer } from "../app";
import { h } from "../dom";
import { diskBrowser, typedPath } from "./disk_browser";
import { http } from "./http";

startViewer({
  transport: http,
  followsFolders: true,
  startThumbnailWorker: () => new Worker("thumbnail_worker.js", { type: "module" }),
  gamePicker: diskBrowser,
  pathField(label) {
    const element = h("input", { type: "text", ariaLabel: label, placeholder: "path", spellcheck: false });
    return { element, value: () => typedPath(element) };
  },
});
