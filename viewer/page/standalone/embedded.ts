// The files that bundle/standalone.js has put into trowel.html, gzipped and in base 64.

export async function embedded(name: string, type = ""): Promise<Blob> {
  const packed = await fetch(`data:;base64,${document.getElementById(name)?.textContent ?? ""}`);
  const unpacked = packed.body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked, { headers: { "Content-Type": type } }).blob();
}

export async function embeddedScript(name: string): Promise<string> {
  return URL.createObjectURL(await embedded(name, "text/javascript"));
}
