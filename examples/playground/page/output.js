// Shows what a run has written, how far it has come, and how it ended.
import { button, fill, part, styled, tag } from "../../view/page/dom.js";
import { mostOf, sumOf } from "../../view/page/log.js";
import { counted, duration, sentences, size } from "../../view/page/words.js";
import { MOST_LOG_BYTES } from "./runner.js";

/** @import { Run } from "./runner.js" */

/** The line that the program's last error names: Lox writes [line 3], and Scheme program.scm:3.
 * @param {Run} run */
export function errorLineOf({ output, ending }) {
  const errors = output.findLast((piece) => piece.error)?.text ?? "";
  const line = /\[line (\d+)\]|program\.scm:(\d+)/.exec(errors);
  return ending?.status && line ? Number(line[1] ?? line[2]) : undefined;
}

/** Counts are given only while the log has all of them. @param {Run} run */
export function progressOf({ readers, startedAt, ending, tookMs, logFull }) {
  const reader = logFull ? undefined : readers.get("");
  const cycles = reader ? `: ${counted(reader.cycleCount, "cycle")}` : "";
  if (ending) {
    const verb = ending.stopped ? "Stopped" : ending.status === 0 ? "Finished" : "Failed";
    return `${verb} after ${duration(tookMs)}${cycles}`;
  }
  const allocated = reader?.cycleCount ? `, ${size(reader.allocatedBytes)} allocated` : "";
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  return `Running for ${seconds} s${cycles}${allocated}`;
}

/** @param {string} crash what the engine threw */
function crashInWords(crash) {
  if (/call stack|recursion/i.test(crash))
    return "The program nests deeper than this browser’s stack allows.";
  return /abort/i.test(crash) ? "The program aborted." : `The program crashed: ${crash}`;
}

/** @param {Run} run @param {(editor: "program" | "policy", line: number) => void} goToLine */
export function remarksOn(run, goToLine) {
  const { fault, ending, logFull } = run;
  /** @param {"program" | "policy"} editor @param {number | undefined} line */
  const where = (editor, line) =>
    line
      ? button("link", () => goToLine(editor, line), `line ${line} of the ${editor}`)
      : `the ${editor}`;
  const line = errorLineOf(run);
  const opening = run.job.program === "scheme" ? "Error in the form that starts in " : "Error in ";
  const wentOn = run.readers.size > 0 && "Where it failed, the collector took eden by itself.";
  return [
    line !== undefined && tag("p.notice", opening, where("program", line), "."),
    fault &&
      tag(
        "p.notice",
        "Error in ",
        where("policy", fault.line),
        sentences(`: ${fault.text}.`, wentOn),
      ),
    ending?.crash && tag("p.notice", crashInWords(ending.crash)),
    logFull && tag("p.note", `The viewer has only the first ${size(MOST_LOG_BYTES)} of the log.`),
  ];
}

/** Tells the style how long the lines of a listing are.
 * @param {HTMLElement} listing @param {string[]} lines those that should fit */
export function fitted(listing, lines) {
  return styled(listing, { "--columns": mostOf(lines, (line) => line.length) || 1 });
}

/** @param {HTMLElement} root @param {Run} run */
export function showOutput(root, { output }) {
  const text = part(root, "pre");
  const length = sumOf(output, (piece) => piece.text.length);
  if (length && length === text.textContent?.length) return;
  const following = text.scrollTop + text.clientHeight >= text.scrollHeight - 4;
  fill(text, ...output.map((piece) => tag(piece.error ? "span.error" : "span", piece.text)));
  const unwrapped = output.flatMap((piece) => (piece.error ? [] : piece.text.split("\n")));
  fitted(text, unwrapped);
  if (following) text.scrollTo(0, text.scrollHeight);
}
