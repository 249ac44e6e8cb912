// Prints the errors of each GLB. The validator is a library, with no command of its own.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import validator from "gltf-validator";

function glbsIn(path) {
  if (!statSync(path).isDirectory()) return path.endsWith(".glb") ? [path] : [];
  return readdirSync(path).flatMap((name) => glbsIn(join(path, name)));
}

const files = process.argv.slice(2).flatMap(glbsIn);
let failed = 0;
for (const file of files) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(file)));
  const errors = issues.messages.filter((message) => message.severity === 0);
  for (const { code, pointer, message } of errors.slice(0, 5)) {
    console.log(`${file}: ${code} ${pointer ?? ""}: ${message}`);
  }
  if (issues.numErrors > 0) failed++;
}
console.log(`${files.length - failed} valid, ${failed} not`);
process.exitCode = failed > 0 || files.length === 0 ? 1 : 0;
