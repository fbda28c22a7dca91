// Draws the regions before and after a pause, side by side, and the paths of survivors.
import { startDrawing, styled, tag } from "./dom.js";
import { destinationsOf } from "./why.js";
import { REASONS, size } from "./words.js";

/** @import { Drawing } from "./dom.js" */
/** @import { Log } from "./log.js" */
/** @typedef {{x: number, y: number, side: number}} Cell */
/** @typedef {{bounds: number[], labels: string[], of(log: Log, r: Region): number}} Colouring */

/** What each colouring measures, and where the shades after the first begin.
 * @type {Record<string, Colouring>} */
const COLOURINGS = {
  age: {
    bounds: [2, 3, 5, 9, 17],
    labels: ["age 1", "2", "3", "5", "9", "17+"],
    of: (log, region) => log.ageOf(region.group),
  },
  occupancy: {
    bounds: [0.1, 0.25, 0.5, 0.75, 0.9],
    labels: ["0%", "10", "25", "50", "75", "90+"],
    of: (log, region) => region.used / log.start.region_bytes,
  },
  cards: {
    bounds: [1, 4, 16, 128, 1024],
    labels: ["0 cards", "1", "4", "16", "128", "1024+"],
    of: (_, region) => region.cards,
  },
};

/** Cells below these sizes, in pixels, leave out their fill level, signs and letters. */
const LEAST_FOR_LEVEL = 4;
const LEAST_FOR_SIGNS = 9;
const LEAST_FOR_LETTERS = 17;
/** So that a nearly empty region still shows its colour. */
const LEAST_FILL = 0.12;
/** Room for the outline of the selected region. */
const MARGIN = 4;
const MOST_ARROWS = 4;

/** @param {string} colouring @param {Frame} frame */
export function mapLegend(colouring, frame) {
  /** @param {HTMLElement} sign @param {string} text */
  const key = (sign, text) => tag("span.key", sign, text);
  /** @param {string} colour */
  const swatch = (colour) => styled(tag("i.swatch"), { background: `var(--${colour})` });
  const regions = [...frame.before, ...frame.after];
  const reasons = new Set(frame.cycle.collection_set.map((member) => member.reason));
  const shades = COLOURINGS[colouring].labels.map((text, i) => key(swatch(`shade${i}`), text));
  return [
    key(swatch("eden"), "eden"),
    tag("span.ramp", ...shades, colouring === "cards" && key(swatch("faint"), "dropped")),
    key(tag("i.swatch.filled"), "height: used; pale: expected garbage"),
    key(tag("i.swatch.listed"), "card list"),
    regions.some((r) => r.list === "overflowed") && key(tag("b.sign", "×"), "overflowed"),
    regions.some((r) => r.kind === "spine") && key(tag("b.sign", "━"), "large object"),
    regions.some((r) => r.pinned) && key(tag("b.sign", "●"), "pinned"),
    regions.some((r) => r.target) && key(tag("i.swatch.target"), "to defragment"),
    ...[...REASONS]
      .filter(([reason]) => reasons.has(reason))
      .map(([reason, { letter, name }]) => key(tag(`b.badge.${reason}`, letter), name)),
  ];
}

export class RegionMap {
  /** @param {HTMLElement} canvas @param {Log} log */
  constructor(canvas, log) {
    this.canvas = canvas;
    this.log = log;
    this.columns = 1;
    this.pitch = 1;
    this.top = 0;
    this.lefts = [0, 0];
  }

  /** Finds the largest cells with which both maps fit. @param {Drawing} drawing */
  layOut({ width, height, em }) {
    const count = this.log.data.regionCount;
    const half = (width - 2 * em) / 2 - MARGIN;
    this.top = 1.7 * em;
    this.pitch = 0;
    for (let columns = 1; columns <= Math.max(count, 8); columns++) {
      const pitch = Math.min(
        half / columns,
        (height - this.top - MARGIN) / Math.ceil(count / columns),
        6 * em,
      );
      if (pitch < this.pitch) break;
      [this.pitch, this.columns] = [pitch, columns];
    }
    if (this.pitch > 4) this.pitch = Math.floor(this.pitch);
    this.lefts = [MARGIN, Math.round(MARGIN + half + 2 * em)];
  }

  /** @param {number} half 0 before, 1 after @param {number} region @returns {Cell} */
  cell(half, region) {
    const gap = this.pitch > 4 ? Math.ceil(this.pitch / 9) : 0;
    return {
      x: this.lefts[half] + (region % this.columns) * this.pitch + Math.ceil(gap / 2),
      y: this.top + Math.floor(region / this.columns) * this.pitch + Math.ceil(gap / 2),
      side: this.pitch - gap,
    };
  }

  /** The region under the pointer, if any. @param {MouseEvent} event */
  regionUnder({ offsetX, offsetY }) {
    const column = Math.floor(
      (offsetX - this.lefts[Number(offsetX >= this.lefts[1])]) / this.pitch,
    );
    const region = Math.floor((offsetY - this.top) / this.pitch) * this.columns + column;
    const inside =
      column >= 0 && column < this.columns && region >= 0 && region < this.log.data.regionCount;
    return inside ? region : undefined;
  }

  /** @param {Frame} frame @param {string} colouring @param {number | undefined} selected */
  draw(frame, colouring, selected) {
    const drawing = startDrawing(this.canvas);
    const { pen, em, colour, font } = drawing;
    this.layOut(drawing);
    const totals = [frame.cycle.used_before_bytes, frame.cycle.global.used_bytes];
    [frame.before, frame.after].forEach((regions, half) => {
      pen.textAlign = "left";
      pen.fillStyle = colour("ink");
      pen.font = font(em, 700);
      pen.fillText(
        `${half ? "After" : "Before"}: ${size(totals[half])}`,
        this.lefts[half] + 2,
        0.7 * em,
      );
      regions.forEach((_, i) =>
        this.drawRegion(drawing, this.cell(half, i), regions, i, colouring),
      );
    });
    for (const member of frame.members.values())
      this.drawChoice(drawing, this.cell(0, member.region), member.reason);
    if (selected !== undefined) this.drawSelection(drawing, frame, selected);
  }

  /** @param {Drawing} drawing @param {Cell} cell @param {Region[]} regions @param {number} index
   * @param {string} colouring */
  drawRegion(drawing, cell, regions, index, colouring) {
    const { pen, colour } = drawing;
    const { x, y, side } = cell;
    const region = regions[regions[index].spine] ?? regions[index];
    pen.fillStyle = colour(region.kind === "free" ? "free" : "room");
    pen.fillRect(x, y, side, side);
    if (region.kind !== "free") {
      const { bounds, of } = COLOURINGS[colouring];
      const measure = of(this.log, region);
      const dropped = colouring === "cards" && region.list !== "accurate";
      const shade = dropped ? "faint" : `shade${bounds.filter((bound) => measure >= bound).length}`;
      const capacity = region.kind === "spine" ? region.used : this.log.start.region_bytes;
      /** @param {number} bytes */
      const fillTo = (bytes) => {
        const share = Math.min(Math.max(bytes / capacity, LEAST_FILL), 1);
        const level = side < LEAST_FOR_LEVEL ? side : Math.ceil(side * share);
        pen.fillRect(x, y + side - level, side, level);
      };
      pen.fillStyle = colour(region.eden ? "eden" : shade);
      pen.globalAlpha = 0.45;
      fillTo(region.used);
      pen.globalAlpha = 1;
      fillTo(region.eden ? region.used : Math.min(region.projected, region.used));
      if (side >= LEAST_FOR_SIGNS) this.drawSigns(drawing, cell, regions, index);
    }
    if (side < 2.2 * drawing.em) return;
    pen.font = drawing.font(Math.min(side / 3.4, drawing.em), 600);
    pen.textAlign = "left";
    const at = /** @type {const} */ ([String(index), x + side / 12, y + side / 5]);
    if (region.kind === "free") {
      pen.fillStyle = colour("faint");
      pen.fillText(...at);
    } else this.drawText(drawing, ...at);
  }

  /** Text that can be read on any shade.
   * @param {Drawing} drawing @param {string} text @param {number} x @param {number} y */
  drawText({ pen, colour }, text, x, y) {
    pen.lineWidth = 3;
    pen.lineJoin = "round";
    pen.strokeStyle = colour("card");
    pen.strokeText(text, x, y);
    pen.fillStyle = colour("ink");
    pen.fillText(text, x, y);
  }

  /** @param {Drawing} drawing @param {Cell} cell @param {Region[]} regions @param {number} index */
  drawSigns(drawing, { x, y, side }, regions, index) {
    const { pen, colour, font } = drawing;
    const region = regions[index];
    if (region.kind !== "small") {
      const from = region.kind === "spine" ? x + side / 2 : x;
      const to = regions[index + 1]?.kind === "leaf" ? x + this.pitch : x + side * 0.8;
      const thickness = Math.max(side * 0.08, 2);
      pen.fillStyle = colour("card");
      pen.fillRect(from, y + side * 0.46 - 1, to - from, thickness + 2);
      pen.fillStyle = colour("ink");
      pen.fillRect(from, y + side * 0.46, to - from, thickness);
    }
    if (region.cards) {
      const full = Math.log2(1 + this.log.start.region_bytes / this.log.start.card_bytes) + 2;
      const level = Math.ceil(side * Math.min(Math.log2(1 + region.cards) / full, 1));
      const width = Math.ceil(side / 8);
      pen.fillStyle = colour("card");
      pen.fillRect(x + side - width - 1, y + side - level - 1, width + 1, level + 1);
      pen.fillStyle = colour("list");
      pen.fillRect(x + side - width, y + side - level, width, level);
    }
    if (region.target) {
      const corner = new Path2D(`M${x} ${y + side}v${-side * 0.45}l${side * 0.45} ${side * 0.45}z`);
      pen.fillStyle = colour("target");
      pen.fill(corner);
    }
    const signs = [region.pinned && "●", region.list === "overflowed" && "×"].filter(Boolean);
    if (!signs.length) return;
    pen.font = font(Math.max(side / 2.6, 11), 700);
    pen.textAlign = "center";
    const level = side < LEAST_FOR_LETTERS ? 0.5 : 0.74;
    this.drawText(drawing, signs.join(""), x + side / 2, y + side * level);
  }

  /** @param {Drawing} drawing @param {Cell} cell @param {string} reason */
  drawChoice({ pen, colour, font, em }, { x, y, side }, reason) {
    const routine = reason === "nursery" || reason === "global";
    pen.strokeStyle = pen.fillStyle = colour(routine ? "ink" : "chosen");
    pen.lineWidth = Math.max(side / (routine ? 24 : 12), routine ? 0.75 : 2);
    pen.strokeRect(x, y, side, side);
    if (side < LEAST_FOR_LETTERS) return;
    const badge = Math.min(Math.max(side * 0.38, 12), 1.4 * em);
    pen.fillRect(x + side - badge, y, badge, badge);
    pen.fillStyle = colour("card");
    pen.font = font(badge * 0.85, 700);
    pen.textAlign = "center";
    pen.fillText(REASONS.get(reason)?.letter ?? "?", x + side - badge / 2, y + badge * 0.55);
  }

  /** @param {Drawing} drawing @param {Frame} frame @param {number} selected */
  drawSelection(drawing, frame, selected) {
    const { pen, colour } = drawing;
    const outline = new Path2D();
    for (const { x, y, side } of [this.cell(0, selected), this.cell(1, selected)])
      outline.roundRect(x - 3, y - 3, side + 6, side + 6, 4);
    const from = this.cell(0, selected);
    for (const [region] of destinationsOf(frame, selected).slice(0, MOST_ARROWS))
      outline.addPath(arrowPath(from, this.cell(1, region)));
    pen.lineJoin = pen.lineCap = "round";
    for (const [name, width] of /** @type {const} */ ([
      ["card", 6],
      ["ink", 2.5],
    ])) {
      pen.strokeStyle = colour(name);
      pen.lineWidth = width;
      pen.stroke(outline);
    }
  }
}

/** @param {Cell} from @param {Cell} to */
function arrowPath(from, to) {
  const [x0, y0, x1, y1] = [from, to].flatMap(({ x, y, side }) => [x + side / 2, y + side * 0.6]);
  const [bendX, bendY] = [(x0 + x1) / 2, (y0 + y1) / 2 + (x1 - x0) / 6];
  const angle = Math.atan2(y1 - bendY, x1 - bendX);
  const path = new Path2D();
  path.moveTo(x0, y0);
  path.quadraticCurveTo(bendX, bendY, x1, y1);
  for (const turn of [-0.45, 0.45]) {
    path.moveTo(x1, y1);
    path.lineTo(x1 - 11 * Math.cos(angle + turn), y1 - 11 * Math.sin(angle + turn));
  }
  return path;
}
