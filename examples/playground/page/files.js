// The files that the build has put into the page, and gzip, in which it and links pack theirs.

/** Empty if there is none. @param {string} name */
export function embeddedText(name) {
  const element = document.querySelector(`script[data-file="${CSS.escape(name)}"]`);
  return element?.textContent ?? "";
}

export function embeddedNames() {
  const elements = [...document.querySelectorAll("script[data-file]")];
  return elements.map((element) => element.getAttribute("data-file") ?? "");
}

/** @param {string} base64 @param {number} mostBytes past which it throws a RangeError */
export async function unzipped(base64, mostBytes = Infinity) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const reader = new Blob([bytes])
    .stream()
    .pipeThrough(new DecompressionStream("gzip"))
    .getReader();
  const chunks = [];
  for (let read, total = 0; !(read = await reader.read()).done;) {
    chunks.push(read.value);
    if ((total += read.value.length) > mostBytes) throw new RangeError("too long");
  }
  return new Blob(chunks);
}

/** As base 64. @param {string} text */
export async function zipped(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
