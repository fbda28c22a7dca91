// Draws the whole run, one column for each cycle. Where cycles share a pixel, it shows their worst.
import { startDrawing } from "./dom.js";
import { mostOf, sumOf } from "./log.js";
import { duration, size } from "./words.js";

/** @import { Drawing } from "./dom.js" */
/** @import { Log } from "./log.js" */
/** @typedef {{x: number, width: number, spaced: boolean, cycles: Overview[]}} Column */
/** @typedef {{pause: number, heap: number}} Scales */

/** @param {Overview} cycle */
export function oldRegionsChosen(cycle) {
  return sumOf(cycle.chosen.slice(1, -1), (count) => count);
}

/** Logs side by side share their scales. A few very long pauses are cut off, so that they do not
 * flatten the rest. @param {Log[]} logs @returns {Scales} */
export function scalesFor(logs) {
  const cycles = logs.flatMap((log) => log.overview);
  const pauses = Float64Array.from(cycles, (cycle) => cycle.pause_ms).sort();
  const longest = pauses.at(-1) ?? 0;
  return {
    pause: Math.min(longest, 4 * pauses[Math.floor(pauses.length * 0.95)]) || longest || 1,
    heap: mostOf(cycles, (cycle) => Math.max(cycle.used_before_bytes, cycle.used_bytes)) || 1,
  };
}

/** @param {Log} log @param {number} width @returns {Column[]} */
function columnsOf(log, width) {
  const count = Math.min(log.cycleCount, Math.floor(width));
  /** @param {number} column */
  const first = (column) => Math.floor((column * log.cycleCount) / count);
  /** @param {number} column */
  const left = (column) => Math.round((column * width) / count);
  return Array.from({ length: count }, (_, i) => ({
    x: left(i),
    width: left(i + 1) - left(i),
    spaced: width / count >= 7,
    cycles: log.overview.slice(first(i), first(i + 1)),
  }));
}

/** One strip of the timeline, with bars that rise from its floor. */
class Lane {
  /** @param {Drawing} drawing @param {number} from @param {number} to as shares of the height */
  constructor(drawing, from, to) {
    this.drawing = drawing;
    this.floor = Math.round(to * drawing.height);
    this.height = this.floor - Math.round(from * drawing.height);
    drawing.pen.fillStyle = drawing.colour("free");
    drawing.pen.fillRect(0, this.floor - this.height, drawing.width, this.height);
  }

  /** @param {Column} column @param {number} share @param {string} colour */
  bar({ x, width, spaced }, share, colour) {
    const height = Math.ceil(Math.min(share, 1) * this.height);
    const gap = spaced ? Math.ceil(width / 12) : 0;
    this.drawing.pen.fillStyle = this.drawing.colour(colour);
    this.drawing.pen.fillRect(x + gap / 2, this.floor - height, width - gap, height);
  }

  /** @param {Column} column @param {string} sign @param {number} row @param {string} colour */
  sign({ x, width }, sign, row, colour) {
    const { pen, em } = this.drawing;
    pen.font = this.drawing.font(0.8 * em, 700);
    pen.textAlign = "center";
    pen.fillStyle = this.drawing.colour(colour);
    pen.fillText(sign, x + width / 2, this.floor - this.height + (row * 0.8 + 0.5) * em);
  }
}

/** Returns the captions of the lanes, which style.css sets beside them.
 * @param {HTMLElement} canvas @param {Log} log @param {Scales} scales */
export function drawTimeline(canvas, log, scales) {
  const drawing = startDrawing(canvas);
  const pauses = new Lane(drawing, 0, 0.42);
  const heap = new Lane(drawing, 0.44, 0.72);
  const old = new Lane(drawing, 0.74, 0.86);
  const mark = new Lane(drawing, 0.88, 1);
  const mostOld = mostOf(log.overview, oldRegionsChosen);
  const columns = columnsOf(log, drawing.width);
  for (const column of columns) {
    /** @param {(cycle: Overview) => number} measure */
    const most = (measure) => mostOf(column.cycles, measure);
    for (const kind of ["partial", "mark_increment", "global"])
      pauses.bar(column, most((c) => (c.kind === kind ? c.pause_ms : 0)) / scales.pause, kind);
    heap.bar(column, most((c) => c.used_before_bytes) / scales.heap, "room");
    heap.bar(column, most((c) => c.used_bytes) / scales.heap, "faint");
    old.bar(column, most(oldRegionsChosen) / mostOld, "chosen");
    const marking = column.cycles.filter(
      (c) => c.kind === "mark_increment" || c.phase === "marking" || c.phase === "sweeping",
    );
    const progress = mostOf(marking, (c) => Math.max(c.marked_bytes / c.expected_bytes || 0, 0.15));
    mark.bar(column, progress, "mark_increment");
  }
  for (const column of columns) {
    if (column.cycles.some((c) => c.aborted)) pauses.sign(column, "▲", 0, "ink");
    if (column.cycles.some((c) => c.lists_overflowed)) pauses.sign(column, "×", 1, "ink");
    if (column.cycles.some((c) => c.kind === "global")) heap.sign(column, "G", 0, "ink");
  }
  const cut = log.overview.some((cycle) => cycle.pause_ms > scales.pause);
  return [
    ["Pause", `${cut ? "cut at" : "to"} ${duration(scales.pause)}`],
    ["Heap used", `to ${size(scales.heap)}`],
    ["Old regions"],
    ["Global mark"],
  ];
}
