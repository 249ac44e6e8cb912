// standalone.js LIBRARY_JS SAMPLE_FOLDER LICENSE_FILE...: writes trowel.html to the current folder.

import { createHash } from "node:crypto";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { bundle, packageLicenses, PAGE_FOLDER } from "./common.js";

const [library, samples, ...licenseFiles] = process.argv.slice(2);

function textOf(entryPoint, options) {
  return bundle({ entryPoints: [entryPoint], ...options })[0].text;
}

// Emscripten writes CommonJS, which package.json would have esbuild take for a module.
const commonJs = resolve("library.cjs");
copyFileSync(library, commonJs);

// A page that is opened from disk cannot start a module as a worker.
function workerScript(entryPoint) {
  return textOf(entryPoint, { format: "iife", alias: { "trowel-library": commonJs } });
}

function hashOf(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

const script = textOf("standalone/main.ts");
const style = textOf("style/page.css", { loader: { ".woff2": "dataurl" } });
const icon = readFileSync(join(PAGE_FOLDER, "icon.svg"), "base64");
const licenses = [...licenseFiles.map((file) => readFileSync(file, "utf8")), packageLicenses()];

// For standalone/embedded.ts.
const embedded = Object.entries({
  "library.wasm": readFileSync(library.replace(/js$/, "wasm")),
  "library_worker.js": workerScript("standalone/library_worker.ts"),
  "thumbnail_worker.js": workerScript("browse/thumbnail_worker.ts"),
  "demo.cue": readFileSync(join(samples, "demo.cue")),
  "demo.bin": readFileSync(join(samples, "demo.bin")),
  "licences": licenses.join("\n\n"),
}).map(([name, content]) =>
  `<script type="text/plain" id="${name}">${gzipSync(content, { level: 9 }).toString("base64")}</script>`);

// The browser itself then sees to it that nothing of a game can leave the page.
const policy = [
  "default-src 'none'", `script-src ${hashOf(script)} 'wasm-unsafe-eval'`, `style-src ${hashOf(style)}`,
  "worker-src blob:", "connect-src blob: data:", "img-src blob: data:", "font-src data:",
  "base-uri 'none'", "form-action 'none'",
];

// Code is put in by functions, since a "$" in a replacing string would be a pattern.
writeFileSync("trowel.html", readFileSync(join(PAGE_FOLDER, "index.html"), "utf8")
  .replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">\n  $&`)
  .replace("icon.svg", `data:image/svg+xml;base64,${icon}`)
  .replace(/<script .*<\/script>/, () => [...embedded, `<script type="module">${script}</script>`].join("\n"))
  .replace(/<link rel="stylesheet".*>/, () => `<style>${style}</style>`));
