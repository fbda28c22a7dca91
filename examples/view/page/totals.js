// Each log's run in a few figures, and how two runs compare.
import { button, tag } from "./dom.js";
import { mostOf, oldRegionsChosen, sumOf } from "./log.js";
import { duration, figure, rounded, size } from "./words.js";

/** @import { Log } from "./log.js" */
/** @typedef {(log: number, cycle: number) => void} Visitor */

export const RUN_LETTERS = ["A", "B"];

/** A total is a sum over the cycles, or else their greatest value. A linked one leads to the first
 * cycle that adds most to it.
 * @typedef {[
 *   name: string, how: typeof sumOf, measure: (cycle: Overview, log: Log) => number,
 *   write: (total: number) => string, linked?: boolean
 * ]} Total
 * @type {Total[]} */
const TOTALS = [
  ["Run time", mostOf, (c) => c.start_ms + c.pause_ms, duration],
  ["Allocated", mostOf, (c) => c.allocated_bytes, size],
  ["Pauses", sumOf, () => 1, figure],
  ["Paused", sumOf, (c) => c.pause_ms, duration],
  ["Longest", mostOf, (c) => c.pause_ms, duration, true],
  ["Work", sumOf, workOf, size],
  ["Copied", sumOf, (c) => c.copy_bytes, size],
  ["Marked", sumOf, (c) => c.scan_bytes, size],
  ["Cards", sumOf, (c) => c.cards_scanned, figure],
  ["Old regions", sumOf, oldRegionsChosen, figure, true],
  ["Marks", sumOf, (c) => Number(c.started), figure, true],
  ["Global", sumOf, (c) => Number(c.kind === "global"), figure, true],
  ["Aborts", sumOf, (c) => Number(c.aborted), figure, true],
  ["Overflows", sumOf, (c) => c.lists_overflowed, figure, true],
  ["Peak heap", mostOf, (c) => c.used_before_bytes, size, true],
];

/** Most runs have none, and then it is not shown. @type {Total} */
const PRETENURED = ["Pretenured", mostOf, (c) => c.pretenured_bytes ?? 0, size];

/** @param {Overview} cycle @param {Log} log */
function workOf(cycle, log) {
  return cycle.copy_bytes + cycle.scan_bytes + cycle.cards_scanned * log.start.card_bytes;
}

/** Whether the programs did so much different amounts that their sums say little.
 * @param {Log[]} logs */
function areUnequal([a, b]) {
  return Boolean(b) && (a.endsBefore(b.allocated) || b.endsBefore(a.allocated));
}

/** @param {Log[]} logs @param {Total} total @param {Visitor} visit */
function totalTile(logs, [name, how, measure, write, linked], visit) {
  const totals = logs.map((log) => how(log.finished, (cycle) => measure(cycle, log)));
  const lines = logs.map((log, i) => {
    const go = () => {
      const most = mostOf(log.finished, (cycle) => measure(cycle, log));
      visit(
        i,
        log.finished.findIndex((cycle) => measure(cycle, log) === most),
      );
    };
    const text = write(totals[i]);
    const value = linked && totals[i] ? button("link", go, text) : text;
    return tag("div.value", logs.length > 1 && tag("span.note", `${RUN_LETTERS[i]} `), value);
  });
  const grows = how === sumOf || name === "Run time" || name === "Pretenured";
  const scale = grows && areUnequal(logs) ? logs[0].allocated / logs[1].allocated : 1;
  const ratio = totals[0] ? `× ${rounded((totals[1] / totals[0]) * scale)}` : "–";
  const starred = totals[0] && scale !== 1 ? `${ratio}*` : ratio;
  return tag("div.total", tag("div.note", name), ...lines, logs[1] && tag("b.ratio", starred));
}

/** Times are left out, as they always differ. @param {Log[]} logs */
function firstDifference([a, b]) {
  /** @param {Overview} [c] */
  const deeds = (c) =>
    c && [c.kind, c.chosen, c.allocated_bytes, c.used_bytes, c.copy_bytes, c.scan_bytes].join();
  const longer = a.cycleCount > b.cycleCount ? a : b;
  return longer.overview.findIndex((_, i) => deeds(a.overview[i]) !== deeds(b.overview[i]));
}

/** @param {Log[]} logs @param {Visitor} visit */
function comparison(logs, visit) {
  const parting = firstDifference(logs);
  const [a, b] = logs.map((log) => size(log.allocated));
  const go = () => visit(parting < logs[0].cycleCount ? 0 : 1, parting);
  return tag(
    "p.comparison",
    ...(parting < 0
      ? ["The runs did the same work in every cycle."]
      : ["The runs part in ", button("link", go, `cycle ${figure(parting + 1)}`), "."]),
    " Each ratio is B over A, up to the last pause.",
    areUnequal(logs) &&
      tag("b.notice", ` A allocated ${a} and B ${b}, so ratios with * are per byte allocated.`),
  );
}

/** @param {Log[]} logs @param {Visitor} visit */
export function totalsOf(logs, visit) {
  const pretenures = logs.some((log) => log.finished.at(-1)?.pretenured_bytes);
  const totals = pretenures ? [...TOTALS, PRETENURED] : TOTALS;
  const tiles = tag("div.tiles", ...totals.map((total) => totalTile(logs, total, visit)));
  return [tiles, logs.length > 1 && comparison(logs, visit)];
}
