// Tells the life of one object, and what became of one store.
import { WORD_BYTES } from "./history.js";
import { size } from "./words.js";

/** @import { HeapHistory } from "./history.js" */
/** @import { Log } from "./log.js" */

const MOST_CHAPTERS = 60;

/** @param {Log} log @param {Thing | undefined} thing */
export function thingName(log, thing) {
  if (!thing) return "an unknown object";
  return `${log.typeNames.get(thing.type) ?? "object"} #${thing.number}`;
}

/** @param {Log} log @param {number} address */
function regionOfObject(log, address) {
  return log.regionAt(address - WORD_BYTES);
}

/** @param {Log} log @param {number} address */
function placeOf(log, address) {
  const region = regionOfObject(log, address);
  return `region ${region}, at byte ${address - region * log.start.region_bytes}`;
}

/** @param {Log} log @param {Thing} thing @returns {Chapter[]} */
export function objectStory(log, thing) {
  /** @type {Chapter[]} */
  const chapters = [];
  for (const { event, cycle, object, to } of thing.events) {
    const region = regionOfObject(log, object);
    /** @param {string} title @param {string} text */
    const tell = (title, text) => chapters.push({ cycle, region, title, text });
    if (event === "allocate") tell("Allocated", `${size(thing.bytes)} in ${placeOf(log, object)}.`);
    if (event === "move") tell("Moved", `It is reachable, and goes to ${placeOf(log, to)}.`);
    if (event === "keep")
      tell("Kept", `It is reachable, and is marked in place in region ${region}.`);
    if (event === "die") tell("Dead", `The collector did not reach it in region ${region}.`);
  }
  if (thing.stay.last === Infinity)
    chapters.push({
      cycle: log.cycleCount - 1,
      region: regionOfObject(log, thing.stay.address),
      title: "Still there",
      text: "No collection in this log found it dead.",
    });
  if (chapters.length <= MOST_CHAPTERS) return chapters;
  const text = `${chapters.length - MOST_CHAPTERS} more steps are left out.`;
  const gap = { ...chapters[MOST_CHAPTERS - 2], title: "…", text };
  return [...chapters.slice(0, MOST_CHAPTERS - 2), gap, ...chapters.slice(-2)];
}

/** Follows a slot and its target through the events after a store. */
class StoreFollower {
  /** @param {Log} log @param {Detail} store */
  constructor(log, store) {
    this.log = log;
    this.store = store;
    this.slot = store.slot;
    this.target = store.target;
    this.dirty = store.barrier > 0;
    this.ended = false;
    /** @type {Chapter[]} */
    this.chapters = [];
    const card = log.cardAt(store.slot);
    this.tell(
      store,
      "Store",
      `The program stores ${thingName(log, store.thing)} (region ${this.targetRegion()}) at byte ` +
        `${store.offset} of ${thingName(log, store.holder)} (region ${log.regionAt(store.slot)}).`,
    );
    const barrier = [
      "No card is needed: the slot is in eden, or nobody tracks references to the target’s region.",
      `The slot is old and references to that region matter, so the barrier dirties card ${card}.`,
      `Card ${card} is dirty already, so the barrier has nothing to do.`,
    ];
    this.tell(store, "Barrier", barrier[store.barrier]);
  }

  targetRegion() {
    return regionOfObject(this.log, this.target);
  }

  /** @param {Detail} event @param {string} title @param {string} text */
  tell({ cycle }, title, text, region = this.log.regionAt(this.slot)) {
    this.chapters.push({ cycle, region, title, text });
  }

  /** @param {Detail} event @param {string} title @param {string} text */
  end(event, title, text) {
    this.tell(event, title, text);
    this.ended = true;
  }

  /** @param {Detail} event an event of the slot's card */
  followCard(event) {
    const { card, region } = event;
    if (event.event === "scan_card" && region === undefined && this.dirty) {
      this.tell(event, "Dirty card", `The pause cleans card ${card}, and scans the slots on it.`);
      this.dirty = false;
    }
    if (region !== this.targetRegion()) return;
    const list = `the card list of region ${region}`;
    if (event.event === "scan_card")
      this.tell(
        event,
        "List read",
        `Region ${region} is collected; its list names card ${card}.`,
        region,
      );
    if (event.event === "remember")
      this.tell(event, "Card list", `Card ${card} joins ${list}, where the target is.`, region);
    if (event.event === "forget")
      this.tell(
        event,
        "List cleared",
        `Card ${card} leaves ${list}: it is scanned or moved now.`,
        region,
      );
  }

  /** @param {Detail} event a move or a death */
  followObject(event) {
    const { log, store } = this;
    const holder = event.thing === store.holder;
    const target = event.thing === store.thing;
    if (event.event === "die" && (holder || target))
      this.end(event, "End", `${thingName(log, event.thing)} is dead.`);
    if (event.event !== "move") return;
    const goes = `${thingName(log, event.thing)} goes to ${placeOf(log, event.to)}`;
    if (holder) {
      const slot = event.to + store.offset;
      this.tell(event, "Slot moved", `${goes}, so the slot is now on card ${log.cardAt(slot)}.`);
      this.slot = slot;
      this.dirty = false;
    }
    if (target) {
      this.tell(event, "Target moved", `${goes}.`, this.targetRegion());
      this.target = event.to;
    }
  }

  /** @param {Detail} event */
  follow(event) {
    if (event.card === this.log.cardAt(this.slot)) this.followCard(event);
    else if (event.slot === this.slot && event.event === "store")
      this.end(event, "End", "The program stores into this slot again.");
    else if (event.slot === this.slot && event.to === this.target)
      this.tell(event, "Slot updated", `The slot now points to ${placeOf(this.log, event.to)}.`);
    else if (event.thing) this.followObject(event);
  }
}

/** @param {HeapHistory} history @param {Detail} store */
export function storeStory({ log, events }, store) {
  const follower = new StoreFollower(log, store);
  for (let i = store.position + 1; i < events.length && !follower.ended; i++) {
    follower.follow(events[i]);
    if (follower.chapters.length >= MOST_CHAPTERS)
      follower.end(events[i], "…", "Later steps are left out.");
  }
  return follower.chapters;
}
