// Writes the served page as page_files.c, and the licences of what it holds, to the current folder.

import { writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { bundle, packageLicenses } from "./common.js";

const TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

const outputFiles = bundle({
  entryPoints: ["index.html", "icon.svg", "style/page.css", "served/main.ts", "browse/thumbnail_worker.ts"],
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  splitting: true,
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
writeFileSync("page-licenses.txt", packageLicenses());
