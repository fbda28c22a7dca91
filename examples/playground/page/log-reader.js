// Reads a log as it arrives, into the streams that examples/view/log.c describes, but unpacked. It
// is not that file as WebAssembly, because logs must open in a browser that cannot run any.
import { Log } from "../../view/page/log.js";
import { REASONS } from "../../view/page/words.js";

const MOST_REGIONS = 1 << 20;
/** Fewer than vlhgc-view keeps, so that replaying them is a short wait. */
const MOST_DETAILS = 300000;
const BLOCK_BYTES = 256 * 1024;
const BLOCK_BYTES_PER_REGION = 256;
const DETAIL_EVENTS = new Set(
  "allocate store scan_card remember forget move keep update die refer".split(" "),
);

/** @param {unknown} value */
function isRegionNumber(value) {
  return Number.isInteger(value) && Number(value) >= 0 && Number(value) < MOST_REGIONS;
}

/** @param {any} cycle */
function overviewOf(cycle) {
  const { global, copy_forward: work, remembered_set: lists, mark } = cycle;
  /** @type {Member[]} */
  const set = cycle.collection_set;
  /** @param {any} object @param {string[]} names */
  const some = (object, ...names) => Object.fromEntries(names.map((n) => [n, object?.[n]]));
  return {
    chosen: [...REASONS.keys()].map((reason) => set.filter((m) => m.reason === reason).length),
    ...some(cycle, "kind", "pause_ms", "start_ms", "used_before_bytes"),
    ...some(global, "used_bytes", "committed_bytes", "allocated_bytes", "pretenured_bytes"),
    ...some(work, "aborted", "copy_bytes", "scan_bytes", "cards_scanned"),
    ...some(lists, "lists_overflowed", "lists_made_stable"),
    ...some(mark, "phase", "started", "marked_bytes", "expected_bytes"),
  };
}

export class LogReader {
  constructor() {
    this.decoder = new TextDecoder();
    /** The start of a line whose end has not come. */
    this.pending = "";
    this.lineNumber = 0;
    /** A line that is not JSON. That is a fault only if another follows. */
    this.cutLine = 0;
    /** @type {Record<"head" | "overview" | "details", string[]>} */
    this.lines = { head: [], overview: [], details: [] };
    /** @type {string[][]} */
    this.blocks = [[]];
    this.blockStarts = [0];
    this.blockBytes = 0;
    /** @type {Map<number, number[]>} the last row of each region */
    this.rows = new Map();
    this.regionCount = 0;
    this.detailCount = 0;
    this.allocatedBytes = 0;
    this.inPause = false;
    this.ended = false;
  }

  get cycleCount() {
    return this.lines.overview.length;
  }

  /** @param {Uint8Array} bytes */
  add(bytes) {
    const lines = this.decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = this.pending + lines[0];
    this.pending = lines.pop() ?? "";
    for (const line of lines) this.readLine(line);
  }

  /** @param {string} name */
  finish(name) {
    this.readLine(this.pending);
    if (!this.lines.head.length) throw new Error("line 1: not an event log: the file is empty");
    const { head, overview, details } = this.lines;
    const { regionCount, cutLine, detailCount, inPause, ended, blockStarts } = this;
    return new Log({
      ...{ name, regionCount, cutLine, detailCount, inPause, ended, blockStarts },
      ...{ head: [head], overview: [overview], details: [details], cycles: this.blocks },
      detailsLeftOut: Math.max(detailCount - MOST_DETAILS, 0),
      phrases: [],
    });
  }

  /** @param {string} reason @returns {never} */
  refuse(reason, line = this.lineNumber) {
    throw new Error(`line ${line}: ${reason}`);
  }

  /** What editors add is dropped, and so are the zeros that a crash may leave.
   * @param {string} text */
  readLine(text) {
    this.lineNumber++;
    const zero = text.indexOf("\0");
    const line = (zero < 0 ? text : text.slice(0, zero)).trim();
    if (!line) return;
    if (this.cutLine) this.refuse("the line is not JSON, and yet more follows", this.cutLine);
    let event;
    try {
      event = JSON.parse(line);
    } catch {
      if (!this.lines.head.length)
        this.refuse("not an event log: the line is not JSON (the option log=PATH writes one)");
      if (!line.startsWith("{")) this.refuse("the line is not JSON");
      this.cutLine = this.lineNumber;
      return;
    }
    if (this.lines.head.length) this.readEvent(event, line);
    else this.readStart(event, line);
  }

  /** @param {any} event @param {string} line */
  readStart(event, line) {
    if (event?.event !== "start")
      this.refuse('not an event log: it does not begin with the event "start"');
    if (event.format !== 1)
      this.refuse('the log\'s "format" is not 1, the only one that this release reads');
    this.lines.head.push(line);
  }

  /** Events that a later release may add are left out. @param {any} event @param {string} line */
  readEvent(event, line) {
    const kind = event?.event;
    if (typeof kind !== "string") this.refuse('the line has no "event"');
    if (kind === "start") this.refuse("a second log starts here; give each in a file of its own");
    if (kind === "type") this.lines.head.push(line);
    if (kind === "end") this.ended = true;
    if (DETAIL_EVENTS.has(kind) && ++this.detailCount <= MOST_DETAILS)
      this.lines.details.push(line);
    if (kind !== "pause" && kind !== "cycle") return;

    this.updateMap(event.regions ?? []);
    if (kind === "cycle") this.addOverview(event);
    this.inPause = kind === "pause";
    this.blocks[this.blocks.length - 1].push(line);
    this.blockBytes += line.length;
    if (this.detailCount <= MOST_DETAILS) this.lines.details.push(`{"event":"${kind}"}`);
    if (kind === "cycle") this.endFullBlock();
  }

  /** @param {any} rows */
  updateMap(rows) {
    if (!Array.isArray(rows)) this.refuse('"regions" is not a list');
    for (const row of rows) {
      if (!Array.isArray(row) || !isRegionNumber(row[0]))
        this.refuse(`a row of "regions" does not start with a region below ${MOST_REGIONS}`);
      this.rows.set(row[0], row);
      this.regionCount = Math.max(this.regionCount, row[0] + 1);
    }
  }

  /** @param {any} cycle */
  addOverview(cycle) {
    if (typeof cycle.kind !== "string" || typeof cycle.pause_ms !== "number")
      this.refuse('the cycle lacks its "kind" or its "pause_ms"');
    if (!Array.isArray(cycle.collection_set)) this.refuse('the cycle has no list "collection_set"');
    for (const member of cycle.collection_set) {
      if (!isRegionNumber(member?.region))
        this.refuse(`a member of "collection_set" has no "region" below ${MOST_REGIONS}`);
      this.regionCount = Math.max(this.regionCount, member.region + 1);
    }
    this.lines.overview.push(JSON.stringify(overviewOf(cycle)));
    this.allocatedBytes = cycle.global?.allocated_bytes;
  }

  endFullBlock() {
    if (this.blockBytes < BLOCK_BYTES + this.regionCount * BLOCK_BYTES_PER_REGION) return;
    this.blocks.push([JSON.stringify({ event: "map", regions: [...this.rows.values()] })]);
    this.blockStarts.push(this.cycleCount);
    this.blockBytes = 0;
  }
}
