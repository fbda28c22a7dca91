// Puts a program, its options and a policy into an address, and takes them out again. They follow
// the #, which a browser sends to no server.
import { unzipped, zipped } from "./files.js";
import { LANGUAGES } from "./samples.js";

const MOST_WORK_BYTES = 1024 * 1024;
const TOO_LONG = "A link holds at most 1 MiB of program, options and policy.";

/** @param {Work} work */
export async function linkTo(work) {
  const json = JSON.stringify(work);
  if (new Blob([json]).size > MOST_WORK_BYTES) throw new Error(TOO_LONG);
  const code = (await zipped(json)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${location.href.split("#")[0]}#work=${code}`;
}

/** @param {string} code @returns {Promise<Work>} */
export async function workIn(code) {
  const damaged = "This link is damaged or cut short, so nothing was taken from it.";
  let work;
  try {
    const base64 = code.replaceAll("-", "+").replaceAll("_", "/");
    work = JSON.parse(await (await unzipped(base64, MOST_WORK_BYTES)).text());
  } catch (cause) {
    throw new Error(cause instanceof RangeError ? TOO_LONG : damaged, { cause });
  }
  const texts = [work?.program, work?.options, work?.policy];
  if (!LANGUAGES.has(work?.language) || texts.some((text) => typeof text !== "string"))
    throw new Error(damaged);
  // What the editor shows must be what runs, and it has only one kind of line ending.
  const [program, options, policy] = texts.map((text) =>
    text.replace(/\r\n?|[\u2028\u2029]/g, "\n"),
  );
  return { language: work.language, program, options: options.replaceAll("\n", " "), policy };
}
