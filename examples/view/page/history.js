// Replays the events of log_level=objects. The log names objects by address, and addresses are
// used again, so this gives each object an identity that lasts through its moves.
import { firstIndex } from "./log.js";

/** @import { Log } from "./log.js" */

export const WORD_BYTES = 8;
const MOST_CARDS_OF_AN_OBJECT = 1 << 16;

/** @template K, V @param {Map<K, V[]>} lists @param {K} key @param {V} item */
function appendAt(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The collector logs a pause's moves only after the list entries that follow from them.
 * @param {Detail[]} events */
function inTellingOrder(events) {
  /** @type {Detail[]} */
  const waiting = [];
  return events.flatMap((event) => {
    if (event.event === "cycle") return [...waiting.splice(0), event];
    if (event.event !== "remember") return event;
    waiting.push(event);
    return [];
  });
}

export class HeapHistory {
  /** @param {Log} log */
  constructor(log) {
    this.log = log;
    /** @type {Detail[]} */
    this.events = inTellingOrder(log.events(log.data.details));
    /** @type {Map<number, Stay[]>} by region */
    this.stays = new Map();
    /** @type {Map<number, Detail[]>} by region */
    this.listChanges = new Map();
    /** @type {Map<number, Thing>} by address; in a pause, as they lay at its start */
    this.present = new Map();
    /** @type {Map<number, Thing>} by the new address of what has moved in this pause */
    this.arrived = new Map();
    /** @type {Map<number, Thing>} by card: the last object that was placed over its first byte */
    this.covering = new Map();
    this.thingCount = 0;
    this.cycleCount = 0;
    this.events.forEach((event, position) => {
      event.position = position;
      event.cycle = this.cycleCount;
      this.replay(event);
    });
  }

  /** @param {Detail} event */
  replay(event) {
    if (event.event === "allocate") this.allocate(event);
    else if (event.event === "store") {
      event.thing = this.present.get(event.target);
      event.holder = this.holderOf(event.slot);
      event.offset = event.slot - (event.holder?.stay.address ?? 0);
    } else if (["move", "keep", "die"].includes(event.event)) this.survivesOrDies(event);
    else if (["remember", "forget"].includes(event.event))
      appendAt(this.listChanges, event.region ?? -1, event);
    else if (event.event === "cycle") {
      for (const thing of this.arrived.values()) this.settle(thing);
      this.arrived.clear();
      this.cycleCount++;
    }
  }

  /** @param {Detail} event */
  allocate(event) {
    const { type, bytes } = event;
    const thing = /** @type {Thing} */ ({
      number: ++this.thingCount,
      type,
      bytes,
      events: [event],
    });
    event.thing = thing;
    this.beginStay(thing, event.object, event.cycle);
    this.settle(thing);
  }

  /** @param {Detail} event */
  survivesOrDies(event) {
    const places = this.present.has(event.object) ? this.present : this.arrived;
    const thing = places.get(event.object);
    if (!thing) return;
    event.thing = thing;
    thing.events.push(event);
    if (event.event === "keep") return;
    places.delete(event.object);
    thing.stay.last = event.cycle;
    if (event.event === "die") return;
    this.beginStay(thing, event.to, event.cycle + 1);
    this.arrived.set(event.to, thing);
  }

  /** @param {Thing} thing @param {number} address @param {number} first */
  beginStay(thing, address, first) {
    thing.stay = { thing, address, first, last: Infinity };
    appendAt(this.stays, this.log.regionAt(address - WORD_BYTES), thing.stay);
  }

  /** @param {Thing} thing */
  settle(thing) {
    const { address } = thing.stay;
    this.present.set(address, thing);
    const first = this.log.cardAt(address);
    const more = Math.min(this.log.cardAt(address + thing.bytes) - first, MOST_CARDS_OF_AN_OBJECT);
    for (let i = 1; i <= more; i++) this.covering.set(first + i, thing);
  }

  /** @param {number} slot */
  holderOf(slot) {
    const card = this.log.cardAt(slot);
    let thing;
    for (let at = slot; !thing && at >= card * this.log.start.card_bytes; at -= WORD_BYTES)
      thing = this.present.get(at);
    thing ??= this.covering.get(card);
    const offset = slot - (thing?.stay.address ?? 0);
    return thing && offset >= 0 && offset < thing.bytes ? thing : undefined;
  }

  /** The objects of a region at the start of a pause.
   * @param {number} region @param {number} cycle */
  objectsIn(region, cycle) {
    return (this.stays.get(region) ?? []).filter(
      (stay) => stay.first <= cycle && cycle <= stay.last,
    );
  }

  /** The stores between a pause and the one before. @param {number} cycle */
  storesBefore(cycle) {
    const [first, end] = [cycle, cycle + 1].map((wanted) =>
      firstIndex(this.events.length, (i) => this.events[i].cycle >= wanted),
    );
    return this.events.slice(first, end).filter((event) => event.event === "store");
  }

  /** A region's card list at the start of a pause. No event says that a list was emptied, but the
   * map gives its length, and what it holds is the entries that came last.
   * @param {number} region @param {number} cycle @param {number} length */
  cardList(region, cycle, length) {
    /** @type {number[]} */
    const cards = [];
    for (const change of this.listChanges.get(region) ?? []) {
      if (change.cycle >= cycle) break;
      if (change.event === "remember") cards.push(change.card);
      else if (cards.includes(change.card)) cards.splice(cards.lastIndexOf(change.card), 1);
    }
    return length ? cards.slice(-length) : [];
  }
}
