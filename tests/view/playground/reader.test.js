// The playground's reader of logs agrees with that of vlhgc-view. This needs no browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { LogReader } from "../../../examples/playground/page/log-reader.js";
import { noticeOn } from "../../../examples/view/page/synopsis.js";
import { loadLog, runLesson, runSubject, stored, writeText } from "../logs.js";

/** @import { Log } from "../../../examples/view/page/log.js" */

/** Odd, so that pieces end anywhere in a line. */
const PIECE_BYTES = 4099;

/** @param {string} path */
function read(path) {
  const bytes = readFileSync(path);
  const reader = new LogReader();
  for (let at = 0; at < bytes.length; at += PIECE_BYTES)
    reader.add(bytes.subarray(at, at + PIECE_BYTES));
  return reader.finish("");
}

/** @param {Log} log */
function contentsOf(log) {
  const { start, typeNames, overview, data } = log;
  const frames = overview.map((_, i) => log.frame(i));
  return { start, typeNames, overview, frames, details: log.events(data.details) };
}

const text = readFileSync(stored, "utf8");
const [start, ...lines] = text.split(/^/m);

test("whole, cut and edited logs read the same", () => {
  for (const path of [
    stored,
    runSubject(),
    runLesson("choosing", ""),
    writeText(text.slice(0, -20)),
    writeText(text.slice(0, text.lastIndexOf('{"event":"cycle"'))),
    writeText(`\ufeff${text.replaceAll("\n", "\r\n\n")}\0\0\0`),
    writeText(`${start}{"event":"of a later release"}\n${lines.join("")}`),
  ]) {
    const [ours, theirs] = [read(path), loadLog(path)];
    assert.deepEqual(contentsOf(ours), contentsOf(theirs));
    assert.equal(noticeOn(ours), noticeOn(theirs));
  }
});

test("what is no log is refused by both, at the same line", () => {
  const cycle = '{"event":"cycle","kind":"partial","pause_ms":1';
  for (const [line, bad] of /** @type {const} */ ([
    [1, ""],
    [1, "print 1;\n"],
    [1, lines.join("")],
    [1, start.replace('"format":1', '"format":2')],
    [2, start + start],
    [2, `${start}words\n`],
    [2, `${start}null\n`],
    [2, `${start}{"event":\n${lines[0]}`],
    [2, `${start}{"event":"cycle"}\n`],
    [2, `${start}${cycle}}\n`],
    [2, `${start}${cycle},"collection_set":[{"region":-1}]}\n`],
    [2, `${start}{"event":"pause","regions":[[1048576]]}\n`],
  ])) {
    const path = writeText(bad);
    assert.throws(() => read(path), RegExp(`line ${line}: `), bad);
    assert.throws(() => loadLog(path), RegExp(`(line |:)${line}: `), bad);
  }
});
