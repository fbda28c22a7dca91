// Each log's run in a few figures, for comparing two.
import { table } from "./dom.js";
import { mostOf, sumOf } from "./log.js";
import { oldRegionsChosen } from "./timeline.js";
import { duration, figure, size } from "./words.js";

/** @import { Log } from "./log.js" */

/** @type {[string, (cycles: Overview[]) => string][]} */
const TOTALS = [
  ["Pauses", (cycles) => figure(cycles.length)],
  ["Paused", (cycles) => duration(sumOf(cycles, (c) => c.pause_ms))],
  ["Longest", (cycles) => duration(mostOf(cycles, (c) => c.pause_ms))],
  ["Copied", (cycles) => size(sumOf(cycles, (c) => c.copy_bytes))],
  ["Cards scanned", (cycles) => figure(sumOf(cycles, (c) => c.cards_scanned))],
  ["Old regions", (cycles) => figure(sumOf(cycles, oldRegionsChosen))],
  ["Marks", (cycles) => figure(sumOf(cycles, (c) => Number(c.started)))],
  ["Global", (cycles) => figure(sumOf(cycles, (c) => Number(c.kind === "global")))],
  ["Aborts", (cycles) => figure(sumOf(cycles, (c) => Number(c.aborted)))],
  ["Overflows", (cycles) => figure(sumOf(cycles, (c) => c.lists_overflowed))],
  ["Peak heap", (cycles) => size(mostOf(cycles, (c) => c.used_before_bytes))],
];

/** @param {Log[]} logs */
export function totalsTable(logs) {
  return table(
    ["Whole run", ...TOTALS.map(([name]) => name)],
    logs.map((log) => [log.data.name, ...TOTALS.map(([, total]) => total(log.overview))]),
  );
}
