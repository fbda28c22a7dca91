// Draws a stretch of one region as rows of cards, with its objects and their references over them.
import { button, colourKey, pager, signKey, styled, tag } from "./dom.js";
import { WORD_BYTES, fateIn } from "./history.js";
import { thingName } from "./stories.js";
import { counted, size } from "./words.js";

/** @import { HeapHistory } from "./history.js" */
/** @typedef {{x: number, y: number}} Point in cards, from the top left corner */

const CARDS_IN_A_ROW = 8;
const CARDS_IN_A_PAGE = 32;
/** With more objects than this, only the references of those in the story are drawn. */
const MOST_LINKED_OBJECTS = 64;
/** Where in the height of a row the objects lie; style.css agrees. */
const OBJECT_LEVEL = 0.68;

/** @param {string} name @param {Record<string, string>} attributes */
function svgTag(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/** A step to the neighbour in the next or the last row leaves at one edge, and enters at the other.
 * @param {Point} from @param {Point} to @param {boolean} sure */
function referenceArrow(from, to, sure) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const wraps = Math.abs(dy) > 0.9 && Math.abs(dx + Math.round(dy) * CARDS_IN_A_ROW) < 1;
  const [exit, entry] = dy > 0 ? [CARDS_IN_A_ROW, 0] : [0, CARDS_IN_A_ROW];
  const arches = !dy && Math.abs(dx) > 1;
  const bend = wraps
    ? { x: entry, y: to.y }
    : { x: from.x + dx / 2, y: from.y + dy / 2 - (arches ? 0.7 : 0) };
  const angle = Math.atan2(to.y - bend.y, to.x - bend.x);
  const barbs = [angle - 0.6, angle + 0.6].map(
    (turn) => `M${to.x} ${to.y}l${-0.14 * Math.cos(turn)} ${-0.14 * Math.sin(turn)}`,
  );
  const start = `M${from.x} ${from.y}${wraps ? `H${exit}M${entry} ${to.y}` : ""}`;
  const d = `${start}Q${bend.x} ${bend.y} ${to.x} ${to.y}${barbs.join("")}`;
  return svgTag("path", { d, class: sure ? "reference" : "reference unsure" });
}

export class CloseUp {
  /** @param {HeapHistory} history @param {Frame} frame @param {Picks} picks @param {Picker} pick
   * @param {(Thing | undefined)[]} cast the objects of the story */
  constructor(history, frame, picks, pick, cast) {
    this.history = history;
    this.picks = picks;
    this.pick = pick;
    this.cast = cast;
    this.region = picks.region ?? 0;
    this.after = Boolean(picks.after);
    const { card_bytes: cardBytes, region_bytes: regionBytes } = history.log.start;
    this.cardBytes = cardBytes;
    this.spine = (this.after ? frame.after : frame.before)[this.region]?.spine ?? this.region;
    this.stays = history.objectsIn(this.spine, picks.cycle, this.after);

    const pageBytes = Math.min(CARDS_IN_A_PAGE * cardBytes, regionBytes);
    const regionStart = this.region * regionBytes;
    const star = this.stays.find((stay) => cast.includes(stay.thing));
    const starPage = star ? Math.floor((star.address - WORD_BYTES - regionStart) / pageBytes) : 0;
    this.pageCount = regionBytes / pageBytes;
    this.page = Math.max(Math.min(picks.cardPage ?? starPage, this.pageCount - 1), 0);
    this.start = regionStart + this.page * pageBytes;
    this.end = this.start + pageBytes;
    this.shown = this.stays.filter(({ address, thing }) => {
      return address - WORD_BYTES < this.end && address - WORD_BYTES + thing.bytes > this.start;
    });
  }

  cardCells() {
    const { log, storesBefore } = this.history;
    const stores = this.after ? [] : (storesBefore.get(this.picks.cycle) ?? []);
    const dirty = new Set(stores.filter((s) => s.barrier).map((s) => log.cardAt(s.slot)));
    return Array.from({ length: (this.end - this.start) / this.cardBytes }, (_, i) => {
      const card = log.cardAt(this.start) + i;
      return tag(dirty.has(card) ? "span.dirty" : "span", String(card));
    });
  }

  /** One for each row that the object lies in. @param {Stay} stay */
  objectButtons({ address, thing }) {
    const rowBytes = CARDS_IN_A_ROW * this.cardBytes;
    const first = address - WORD_BYTES - this.start;
    const end = Math.min(first + thing.bytes, this.end - this.start);
    const fate = fateIn(thing, this.picks.cycle)?.event ?? "rest";
    const choose = () => this.pick({ object: thing.number, store: undefined, cardPage: this.page });
    const buttons = [];
    for (let at = Math.max(first, 0); at < end; at += rowBytes - (at % rowBytes)) {
      const element = button(`thing.${fate}`, choose);
      element.classList.toggle("picked", this.cast.includes(thing));
      element.title = `${thingName(this.history.log, thing)}, ${size(thing.bytes)}`;
      const box = {
        "--row": Math.floor(at / rowBytes),
        left: `${(100 * (at % rowBytes)) / rowBytes}%`,
        width: `${(100 * Math.min(end - at, rowBytes - (at % rowBytes))) / rowBytes}%`,
      };
      buttons.push(styled(element, box));
    }
    return buttons;
  }

  /** @param {Stay} stay @param {number} share of its first card's worth @returns {Point} */
  pointOn({ address, thing }, share) {
    const first = Math.max(address - WORD_BYTES - this.start, 0);
    const cards = (first + share * Math.min(thing.bytes, this.cardBytes)) / this.cardBytes;
    return { x: cards % CARDS_IN_A_ROW, y: Math.floor(cards / CARDS_IN_A_ROW) + OBJECT_LEVEL };
  }

  /** A reference to an object that is not in view is an arrow that leads up and away. */
  references() {
    const places = new Map(this.shown.map((stay) => [stay.thing, stay]));
    const all = this.shown.length <= MOST_LINKED_OBJECTS;
    const rows = (this.end - this.start) / this.cardBytes / CARDS_IN_A_ROW;
    const layer = svgTag("svg", {
      viewBox: `0 0 ${CARDS_IN_A_ROW} ${rows}`,
      preserveAspectRatio: "none",
    });
    for (const stay of this.shown.filter(({ thing }) => all || this.cast.includes(thing))) {
      const { sure, targets } = this.history.referencesOf(stay.thing, this.picks.cycle);
      for (const target of new Set(targets)) {
        const place = places.get(target);
        const leftwards = place && place.address < stay.address;
        const from = this.pointOn(stay, leftwards ? 0.25 : 0.75);
        const away = { x: from.x, y: from.y - 0.55 };
        const to = place ? this.pointOn(place, leftwards ? 0.7 : 0.3) : away;
        layer.append(referenceArrow(from, to, sure));
      }
    }
    return layer;
  }

  elements() {
    const { region, spine, after, pick } = this;
    /** @param {boolean} side @param {string} text */
    const switchTo = (side, text) => {
      const element = button("side", () => pick({ after: side }), text);
      element.setAttribute("aria-pressed", String(side === after));
      return element;
    };
    const contents =
      spine === region
        ? counted(this.stays.length, "object")
        : `part of ${thingName(this.history.log, this.stays[0]?.thing)}`;
    const layer = this.references();
    const objects = this.shown.flatMap((stay) => this.objectButtons(stay));
    return [
      tag(
        "h4",
        tag("span.contents", `Region ${region}: ${contents}`),
        tag("span.switch", switchTo(false, "Before"), switchTo(true, "After")),
      ),
      styled(tag("div.close-up", ...this.cardCells(), ...objects, layer), {
        "--cards": CARDS_IN_A_ROW,
      }),
      tag(
        "div.legend",
        colourKey("partial", "moved"),
        colourKey("mark_increment", "marked in place"),
        !after && tag("span.key", tag("i.swatch.die"), "dead"),
        colourKey("faint", "not collected"),
        !after && colourKey("eden", "dirty card"),
        layer.querySelector(":not(.unsure)") !== null && signKey("→", "reference"),
        layer.querySelector(".unsure") !== null &&
          tag("span.key", tag("b.sign.unsure", "→"), "as last logged"),
        pager("cards", this.page, this.pageCount, (cardPage) => pick({ cardPage })),
      ),
    ];
  }
}
