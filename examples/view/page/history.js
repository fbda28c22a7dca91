// Replays the events of log_level=objects. The log names objects by address, and addresses are
// used again, so this gives each object an identity that lasts through its moves.

/** @import { Log } from "./log.js" */

export const WORD_BYTES = 8;
const MOST_CARDS_OF_AN_OBJECT = 1 << 16;

/** @template K, V @param {Map<K, V[]>} lists @param {K} key @param {V} item */
function appendAt(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Half a pause would leave objects in two places. @param {Detail[]} events */
function withoutUnfinishedPause(events) {
  const last = events.findLastIndex(({ event }) => event === "pause" || event === "cycle");
  return events[last]?.event === "pause" ? events.slice(0, last) : events;
}

/** What a pause did with an object, if it examined it.
 * @param {Thing} thing @param {number} cycle */
export function fateIn(thing, cycle) {
  return thing.events.findLast((event) => event.cycle === cycle && event.event !== "allocate");
}

export class HeapHistory {
  /** @param {Log} log */
  constructor(log) {
    this.log = log;
    /** @type {Detail[]} */
    this.events = withoutUnfinishedPause(log.events(log.data.details));
    /** @type {Thing[]} in the order of their allocation */
    this.things = [];
    /** @type {Detail[]} */
    this.stores = [];
    /** @type {Map<number, Detail[]>} by the pause that they come before */
    this.storesBefore = new Map();
    /** @type {Map<number, Stay[]>} by region */
    this.stays = new Map();
    /** @type {Map<number, Detail[]>} by region */
    this.listChanges = new Map();
    /** @type {{pause: number[], cycle: number[]}} the positions at which pauses begin and end */
    this.marks = { pause: [], cycle: [] };

    // The rest is the state of the replay.
    /** @type {Map<number, Thing>} by address; in a pause, as they lay at its start */
    this.present = new Map();
    /** @type {Map<number, Thing>} by the new address of what has moved in this pause */
    this.arrived = new Map();
    /** @type {Map<number, Thing>} by card: the last object that was placed over its first byte */
    this.covering = new Map();
    /** @type {Map<number, Detail>} by slot, since the last pause */
    this.lastStores = new Map();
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
    else if (event.event === "store") this.store(event);
    else if (event.event === "refer") this.refer(event);
    else if (["move", "keep", "die"].includes(event.event)) this.survivesOrDies(event);
    else if (["remember", "forget"].includes(event.event))
      appendAt(this.listChanges, event.region ?? -1, event);
    else if (event.event === "pause") this.marks.pause[event.cycle] = event.position;
    else if (event.event === "cycle") {
      for (const thing of this.arrived.values()) this.settle(thing);
      this.arrived.clear();
      this.lastStores.clear();
      this.marks.cycle[this.cycleCount++] = event.position;
    }
  }

  /** @param {Detail} event */
  allocate(event) {
    const { type, bytes } = event;
    const known = { number: this.things.length + 1, type, bytes, events: [event] };
    const thing = /** @type {Thing} */ ({ ...known, slots: /** @type {Detail[]} */ ([]) });
    event.thing = thing;
    this.things.push(thing);
    this.beginStay(thing, event.object, event.cycle);
    this.settle(thing);
  }

  /** @param {Detail} event */
  store(event) {
    event.number = this.stores.push(event);
    event.thing = this.present.get(event.target);
    event.holder = this.holderOf(event.slot);
    event.offset = event.slot - (event.holder?.stay.address ?? 0);
    event.holder?.slots.push(event);
    appendAt(this.storesBefore, event.cycle, event);
    const earlier = this.lastStores.get(event.slot);
    if (earlier) earlier.overwritten = true;
    this.lastStores.set(event.slot, event);
  }

  /** @param {Detail} event */
  refer(event) {
    [event.holder, event.thing] = [event.object, event.target].map(
      (address) => this.arrived.get(address) ?? this.present.get(address),
    );
    event.offset = event.slot - event.object;
    event.holder?.slots.push(event);
  }

  /** @param {Detail} event */
  survivesOrDies(event) {
    const thing = this.present.get(event.object);
    if (!thing) return;
    event.thing = thing;
    // A compaction first marks its objects in place, and then slides them: that is one fate.
    const last = thing.events[thing.events.length - 1];
    event.slid = last.event === "keep" && last.cycle === event.cycle;
    if (event.slid) thing.events.pop();
    thing.events.push(event);
    if (event.event === "keep") return;
    this.present.delete(event.object);
    thing.stay.last = event.cycle;
    if (event.event === "die") return;
    this.beginStay(thing, event.to, event.cycle + 1);
    this.arrived.set(event.to, thing);
  }

  /** @param {Thing} thing @param {number} address @param {number} first */
  beginStay(thing, address, first) {
    thing.stay = { thing, address, first, last: Infinity };
    appendAt(this.stays, this.regionOfObject(address), thing.stay);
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

  // ---- Questions ----

  /** @param {number} address of its first field, which follows its header */
  regionOfObject(address) {
    return this.log.regionAt(address - WORD_BYTES);
  }

  /** The objects that start in a region, at the start or the end of a pause.
   * @param {number} region @param {number} cycle @param {boolean} after */
  objectsIn(region, cycle, after) {
    const moment = cycle + Number(after);
    return (this.stays.get(region) ?? []).filter(
      (stay) => stay.first <= moment && moment <= stay.last && stay.thing.events[0].cycle <= cycle,
    );
  }

  /** Each copy that a pause made from a region, as its new region and its bytes.
   * @param {number} region @param {number} cycle */
  copiesFrom(region, cycle) {
    return this.objectsIn(region, cycle, false).flatMap(({ thing }) => {
      const fate = fateIn(thing, cycle);
      return fate?.event === "move" ? [[this.regionOfObject(fate.to), thing.bytes]] : [];
    });
  }

  /** What an object refers to during a pause. That is `sure` if the pause read its slots. Otherwise
   * it is what was last logged, and the program may have stored something else since, such as nil.
   * @param {Thing} thing @param {number} cycle */
  referencesOf(thing, cycle) {
    const read = thing.events.findLast(
      ({ event, cycle: when }) => when <= cycle && (event === "move" || event === "keep"),
    );
    const readIn = read && this.log.start.revision ? read.cycle : -1;
    const known = thing.slots.filter(({ event, cycle: when }) =>
      event === "refer" ? when === readIn : when > readIn && when <= cycle,
    );
    const targets = [...new Map(known.map((event) => [event.offset, event.thing])).values()];
    return {
      sure: readIn === cycle,
      targets: targets.flatMap((target) => (target && target.stay.last >= cycle ? [target] : [])),
    };
  }

  /** A region's card list at the start or the end of a pause. No event says that a list was
   * emptied, but the map gives its length, and what it holds is the entries that came last.
   * @param {number} region @param {number} cycle @param {boolean} after @param {number} length */
  cardList(region, cycle, after, length) {
    const end = this.marks[after ? "cycle" : "pause"][cycle] ?? Infinity;
    /** @type {number[]} */
    const cards = [];
    for (const change of this.listChanges.get(region) ?? []) {
      if (change.position > end) break;
      if (change.event === "remember") cards.push(change.card);
      else if (cards.includes(change.card)) cards.splice(cards.lastIndexOf(change.card), 1);
    }
    return length ? cards.slice(-length) : [];
  }
}
