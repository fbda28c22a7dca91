// Draws the regions before and after a pause, side by side, and the paths of survivors.
import { colourKey, signKey, startDrawing, tag } from "./dom.js";
import { destinationsOf } from "./outcome.js";
import { REASONS, size } from "./words.js";

/** @import { Drawing } from "./dom.js" */
/** @import { Log } from "./log.js" */
/** @typedef {{x: number, y: number, side: number}} Cell */
/** @typedef {{bounds: number[], labels: string[], of(log: Log, r: Region): number}} Colouring */

/** What each colouring measures, and where the shades after the first begin.
 * @type {Record<string, Colouring>} */
export const COLOURINGS = {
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
/** In ems: the room for a map's title, for the numbers of its rows, and the largest cell. */
const TITLE_HEIGHT = 1.6;
const ROW_NUMBER_WIDTH = 2.4;
const LARGEST_CELL = 5;
/** In ems: cells of at least this size have their own numbers. */
const LEAST_FOR_NUMBERS = 2.2;

/** @param {string} colouring @param {Frame} frame */
export function mapLegend(colouring, frame) {
  /** @param {HTMLElement} sign @param {string} text */
  const key = (sign, text) => tag("span.key", sign, text);
  const regions = [...frame.before, ...frame.after];
  const reasons = new Set(frame.cycle.collection_set.map((member) => member.reason));
  const shades = COLOURINGS[colouring].labels.map((text, i) => colourKey(`shade${i}`, text));
  return [
    colourKey("eden", "eden"),
    tag("span.ramp", ...shades, colouring === "cards" && colourKey("faint", "dropped")),
    key(tag("i.swatch.filled"), "height: used; pale: expected garbage"),
    key(tag("i.swatch.listed"), "card list"),
    regions.some((r) => r.list === "overflowed") && signKey("×", "overflowed"),
    regions.some((r) => r.kind === "spine") && signKey("━", "large object"),
    regions.some((r) => r.pinned) && signKey("●", "pinned"),
    regions.some((r) => r.target) && key(tag("i.swatch.target"), "to defragment"),
    ...[...REASONS]
      .filter(([reason]) => reasons.has(reason))
      .map(([reason, { letter, name }]) => key(tag(`b.badge.${reason}`, letter), name)),
  ];
}

/** The largest cells with which so many fit a box.
 * @param {number} count @param {number} width @param {number} height @param {number} largest */
function gridFor(count, width, height, largest) {
  let best = { pitch: 0, columns: 1 };
  for (let columns = 1; columns <= Math.max(count, 8); columns++) {
    const pitch = Math.min(width / columns, height / Math.ceil(count / columns), largest);
    if (pitch < best.pitch) break;
    best = { pitch, columns };
  }
  return best;
}

export class RegionMap {
  /** @param {HTMLElement} canvas @param {Log} log
   * @param {number} bytes that it leaves room for, so that the maps of two logs share a scale */
  constructor(canvas, log, bytes) {
    this.canvas = canvas;
    this.log = log;
    this.places = Math.max(Math.ceil(bytes / log.start.region_bytes) || 0, log.data.regionCount);
    this.columns = 1;
    this.pitch = 1;
    this.numbered = true;
    /** The top left corners of the two maps. */
    this.corners = [0, 1].map(() => ({ x: 0, y: 0 }));
  }

  /** Sets the maps side by side, or one above the other if that gives much larger cells. Cells too
   * small for their numbers leave room for those of the rows. @param {Drawing} drawing */
  layOut({ width, height, em }) {
    /** @param {boolean} stacked @param {number} indent */
    const attempt = (stacked, indent) => {
      const across = stacked ? width : (width - em) / 2;
      const down = stacked ? height / 2 : height;
      const top = TITLE_HEIGHT * em;
      const room = /** @type {const} */ ([across - indent - 2 * MARGIN, down - top - MARGIN]);
      const corners = [0, 1].map((half) => ({
        x: Math.round(MARGIN + indent + (stacked ? 0 : half * (across + em))),
        y: Math.round(top + (stacked ? half * down : 0)),
      }));
      return { ...gridFor(this.places, ...room, LARGEST_CELL * em), corners };
    };
    /** @param {number} indent */
    const best = (indent) => {
      const [beside, stacked] = [attempt(false, indent), attempt(true, indent)];
      return width < height * 1.2 && stacked.pitch > 0.9 * beside.pitch ? stacked : beside;
    };
    this.numbered = best(0).pitch >= LEAST_FOR_NUMBERS * em;
    const { pitch, columns, corners } = best(this.numbered ? 0 : ROW_NUMBER_WIDTH * em);
    this.pitch = pitch > 4 ? Math.floor(pitch) : pitch;
    this.columns = columns;
    this.corners = corners;
  }

  /** @param {number} half 0 before, 1 after @param {number} region @returns {Cell} */
  cell(half, region) {
    const gap = this.pitch > 4 ? Math.ceil(this.pitch / 9) : 0;
    const { x, y } = this.corners[half];
    return {
      x: x + (region % this.columns) * this.pitch + Math.ceil(gap / 2),
      y: y + Math.floor(region / this.columns) * this.pitch + Math.ceil(gap / 2),
      side: this.pitch - gap,
    };
  }

  /** The region under the pointer, if any. @param {MouseEvent} event */
  regionUnder({ offsetX, offsetY }) {
    const corner = this.corners.findLast(({ x, y }) => offsetX >= x && offsetY >= y);
    if (!corner) return undefined;
    const column = Math.floor((offsetX - corner.x) / this.pitch);
    const region = Math.floor((offsetY - corner.y) / this.pitch) * this.columns + column;
    return column < this.columns && region < this.log.data.regionCount ? region : undefined;
  }

  /** @param {Frame} frame @param {string} colouring @param {number | undefined} selected */
  draw(frame, colouring, selected) {
    const drawing = startDrawing(this.canvas);
    const { pen, em, colour, font } = drawing;
    this.layOut(drawing);
    const { used_before_bytes: before, global, kind } = frame.cycle;
    const finished = kind !== "unfinished";
    const titles = finished
      ? [`Before: ${size(before)}`, `After: ${size(global.used_bytes)}`]
      : ["Before", "After: unknown"];
    [frame.before, finished ? frame.after : []].forEach((regions, half) => {
      const { x, y } = this.corners[half];
      pen.textAlign = "left";
      pen.fillStyle = colour("ink");
      pen.font = font(em, 700);
      pen.fillText(titles[half], x + 2, y - 0.8 * em);
      regions.forEach((_, i) =>
        this.drawRegion(drawing, this.cell(half, i), regions, i, colouring),
      );
      if (!this.numbered) this.drawRowNumbers(drawing, half, regions.length);
    });
    for (const member of frame.members.values())
      this.drawChoice(drawing, this.cell(0, member.region), member.reason);
    if (selected !== undefined) this.drawSelection(drawing, frame, selected);
  }

  /** The first region of each row, or of as many rows as there is room to name.
   * @param {Drawing} drawing @param {number} half @param {number} count */
  drawRowNumbers({ pen, em, colour, font }, half, count) {
    pen.font = font(0.78 * em);
    pen.textAlign = "right";
    pen.fillStyle = colour("soft");
    const stride = this.columns * Math.max(Math.ceil(em / this.pitch), 1);
    for (let region = 0; region < count; region += stride) {
      const { x, y, side } = this.cell(half, region);
      pen.fillText(String(region), x - MARGIN - 1, y + side / 2, ROW_NUMBER_WIDTH * em);
    }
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
    if (!this.numbered) return;
    pen.font = drawing.font(Math.min(Math.max(side / 3.4, 10), drawing.em), 600);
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
    const [from, itself] = [0, 1].map((half) => this.cell(half, selected));
    const outline = new Path2D();
    for (const { x, y, side } of [from, itself])
      outline.roundRect(x - 3, y - 3, side + 6, side + 6, 4);
    const { places, company } = destinationsOf(this.log, frame, selected);
    const arrows = new Path2D();
    for (const [region] of places.slice(0, MOST_ARROWS))
      arrows.addPath(arrowPath(from, this.cell(1, region), drawing.height));
    pen.lineJoin = pen.lineCap = "round";
    for (const [name, width] of /** @type {const} */ ([
      ["card", 6],
      ["ink", 2.5],
    ])) {
      pen.strokeStyle = colour(name);
      pen.lineWidth = width;
      pen.setLineDash([]);
      pen.stroke(outline);
      if (company && name === "ink") pen.setLineDash([5, 5]); // they are its whole group's
      pen.stroke(arrows);
    }
  }
}

/** It sags, or arches if there is more room above. A curve stays within its three points.
 * @param {Cell} from @param {Cell} to @param {number} height of the canvas */
function arrowPath(from, to, height) {
  const [x0, y0, x1, y1] = [from, to].flatMap(({ x, y, side }) => [x + side / 2, y + side * 0.6]);
  const middle = (y0 + y1) / 2;
  const sag = (Math.abs(x1 - x0) / 6) * (middle > height / 2 ? -1 : 1);
  const bendX = (x0 + x1) / 2;
  const bendY = Math.max(Math.min(middle + sag, height - MARGIN), MARGIN);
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
