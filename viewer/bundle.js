// Bundles the page. Writes page_files.c, and the licences of what it holds, to the current folder.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};
const BUNDLED_PACKAGES = ["three", "client-zip", "@fontsource-variable/inter"];

const { outputFiles } = buildSync({
  absWorkingDir: fileURLToPath(new URL("page", import.meta.url)),
  entryPoints: ["index.html", "icon.svg", "style/page.css", "served/main.ts", "browse/thumbnail_worker.ts"],
  entryNames: "[name]",
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir: "bundle",
  write: false,
});

// Compilers take a long string many times as fast as a long list of numbers.
function literal(bytes) {
  const escape = (character) => "\\" + character.charCodeAt(0).toString(8).padStart(3, "0");
  return `"${Buffer.from(bytes).toString("latin1").replace(/[^ -~]|["?\\]/g, escape)}"`;
}

const rows = outputFiles.map(({ path, contents }) =>
  `{"${basename(path)}", "${TYPES[extname(path)]}", ${contents.length},\n${literal(contents)}},\n`);
writeFileSync("page_files.c",
  `#include "server/page_files.h"\nconst page_file page_files[] = {\n${rows.join("")}{0}};\n`);

const licenses = BUNDLED_PACKAGES.map((name) => {
  const folder = fileURLToPath(new URL(`../node_modules/${name}/`, import.meta.url));
  const file = readdirSync(folder).find((each) => each.startsWith("LICENSE"));
  return `${name}\n\n${readFileSync(folder + file, "utf8")}`;
});
writeFileSync("page-licenses.txt", licenses.join("\n\n"));
