// Draws the run, one column for each cycle. Where cycles share a pixel, it shows their worst.
import { colourKey, signKey, startDrawing } from "./dom.js";
import { mostOf, oldRegionsChosen } from "./log.js";
import { duration, figure, size } from "./words.js";

/** @import { Drawing } from "./dom.js" */
/** @import { Log } from "./log.js" */
/** @typedef {{x: number, width: number, spaced: boolean, cycles: Overview[]}} Column */
/** @typedef {ReturnType<typeof scalesFor>} Scales */

/** A click this many pixels from a spike means the spike: a pause of so many times the length. */
const SPIKE_REACH = 3;
const SPIKE_FACTOR = 2;

/** Logs side by side share their scales. If a few pauses would flatten the rest, heights go by the
 * square root. @param {Log[]} logs */
export function scalesFor(logs) {
  const cycles = logs.flatMap((log) => log.finished);
  const pauses = Float64Array.from(cycles, (cycle) => cycle.pause_ms).sort();
  const longest = pauses.at(-1) || 1;
  return {
    pause: longest,
    rooted: longest > 4 * pauses[Math.floor(pauses.length * 0.95)],
    heap: mostOf(cycles, (cycle) => Math.max(cycle.used_before_bytes, cycle.used_bytes)) || 1,
    old: mostOf(cycles, oldRegionsChosen),
    mapBytes: mostOf(logs, (log) => log.data.regionCount * log.start.region_bytes),
  };
}

export function timelineLegend() {
  return [
    colourKey("partial", "partial"),
    colourKey("mark_increment", "mark"),
    colourKey("global", "global (G)"),
    colourKey("room", "heap before"),
    colourKey("faint", "after"),
    colourKey("chosen", "old regions"),
    signKey("▲", "abort"),
    signKey("×", "overflow"),
  ];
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
    this.drawing.pen.fillRect(x + Math.floor(gap / 2), this.floor - height, width - gap, height);
  }

  /** @param {Column} column @param {string} sign @param {number} row */
  sign({ x, width }, sign, row) {
    const { pen, em } = this.drawing;
    pen.font = this.drawing.font(0.8 * em, 700);
    pen.textAlign = "center";
    pen.fillStyle = this.drawing.colour("ink");
    pen.fillText(sign, x + width / 2, this.floor - this.height + (row * 0.8 + 0.5) * em);
  }
}

/** Shows `count` cycles from `first` on. */
export class Timeline {
  /** @param {HTMLElement} canvas @param {Log} log @param {Scales} scales */
  constructor(canvas, log, scales) {
    this.canvas = canvas;
    this.log = log;
    this.scales = scales;
    this.first = 0;
    this.count = log.cycleCount;
  }

  /** Moves only as far as it must to show the cycle. Tells whether it has moved.
   * @param {number} cycle @param {number} count */
  reveal(cycle, count) {
    const shown = count === this.count && cycle >= this.first && cycle < this.first + count;
    if (shown) return false;
    this.count = count;
    this.first = Math.max(Math.min(cycle - Math.floor(count / 2), this.log.cycleCount - count), 0);
    return true;
  }

  /** @param {number} x in pixels from the left edge */
  cycleAt(x) {
    const { overview } = this.log;
    /** @param {number} at */
    const under = (at) => {
      const offset = Math.floor((at / this.canvas.clientWidth) * this.count);
      return this.first + Math.max(Math.min(offset, this.count - 1), 0);
    };
    /** @param {number} from @param {number} to */
    const worst = (from, to) => {
      let found = under(from);
      for (let i = found; i <= under(to); i++)
        if (overview[i].pause_ms > overview[found].pause_ms) found = i;
      return found;
    };
    const columnWidth = this.canvas.clientWidth / this.count;
    if (columnWidth > 2 * SPIKE_REACH) return under(x);
    const here = columnWidth < 1 ? worst(Math.floor(x), Math.floor(x) + 1) : under(x);
    const near = worst(x - SPIKE_REACH, x + SPIKE_REACH);
    return overview[near].pause_ms > SPIKE_FACTOR * overview[here].pause_ms ? near : here;
  }

  /** @param {number} width @returns {Column[]} */
  columns(width) {
    const count = Math.min(this.count, Math.floor(width));
    /** @param {number} column */
    const first = (column) => this.first + Math.floor((column * this.count) / count);
    /** @param {number} column */
    const left = (column) => Math.round((column * width) / count);
    return Array.from({ length: count }, (_, i) => ({
      x: left(i),
      width: left(i + 1) - left(i),
      spaced: width / count >= 7,
      cycles: this.log.overview.slice(first(i), first(i + 1)),
    }));
  }

  draw() {
    const { scales } = this;
    const drawing = startDrawing(this.canvas);
    const pauses = new Lane(drawing, 0, 0.4);
    const heap = new Lane(drawing, 0.42, 0.7);
    const old = new Lane(drawing, 0.72, 0.85);
    const mark = new Lane(drawing, 0.87, 1);
    const columns = this.columns(drawing.width);
    for (const column of columns) {
      /** @param {(cycle: Overview) => number} measure */
      const most = (measure) => mostOf(column.cycles, measure);
      for (const kind of ["partial", "mark_increment", "global"]) {
        const share = most((c) => (c.kind === kind ? c.pause_ms : 0)) / scales.pause;
        pauses.bar(column, scales.rooted ? Math.sqrt(share) : share, kind);
      }
      heap.bar(column, most((c) => c.used_before_bytes) / scales.heap, "room");
      heap.bar(column, most((c) => c.used_bytes) / scales.heap, "faint");
      old.bar(column, most(oldRegionsChosen) / (scales.old || 1), "chosen");
      mark.bar(column, most(markProgress), "mark_increment");
    }
    for (const column of columns) {
      if (column.cycles.some((c) => c.aborted)) pauses.sign(column, "▲", 0);
      if (column.cycles.some((c) => c.lists_overflowed)) pauses.sign(column, "×", 1);
      if (column.cycles.some((c) => c.kind === "global")) heap.sign(column, "G", 0);
    }
  }

  /** The name and the scale of each lane, which style.css sets beside it. */
  captions() {
    const { pause, rooted, heap, old } = this.scales;
    return [
      [rooted ? "Pause, √ scale" : "Pause", `to ${duration(pause)}`],
      ["Heap used", `to ${size(heap)}`],
      [old ? `Old: to ${figure(old)}` : "Old regions"],
      ["Global mark"],
    ];
  }
}

/** A mark that has only begun still shows. @param {Overview} cycle */
function markProgress({ kind, phase, marked_bytes: marked, expected_bytes: expected }) {
  const running = kind === "mark_increment" || phase === "marking" || phase === "sweeping";
  return running ? Math.max(marked / expected || 0, 0.15) : 0;
}
