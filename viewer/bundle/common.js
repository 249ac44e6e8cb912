import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const BUNDLED_PACKAGES = ["three", "client-zip", "@fontsource-variable/inter"];

export const PAGE_FOLDER = fileURLToPath(new URL("../page/", import.meta.url));

/** Gives the files that esbuild makes. */
export function bundle(options) {
  return buildSync({
    absWorkingDir: PAGE_FOLDER,
    entryNames: "[name]",
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    outdir: "bundle",
    write: false,
    ...options,
  }).outputFiles;
}

export function packageLicenses() {
  return BUNDLED_PACKAGES.map((name) => {
    const folder = fileURLToPath(new URL(`../../node_modules/${name}/`, import.meta.url));
    const file = readdirSync(folder).find((each) => each.startsWith("LICENSE"));
    return `${name}\n\n${readFileSync(folder + file, "utf8")}`;
  }).join("\n\n");
}
