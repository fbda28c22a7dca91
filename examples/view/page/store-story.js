// Tells what became of one store. The log has a pause's events in the order of the collector's
// bookkeeping, so they are first gathered, and then told in the order of cause and effect.
import { abridged, openEnd, placeOf, thingName } from "./stories.js";
import { LOST_LISTS, sentences } from "./words.js";

/** @import { HeapHistory } from "./history.js" */

/** What one pause did that concerns the store.
 * @typedef {object} Findings
 * @property {Detail} [holder] its fate
 * @property {Detail} [target] its fate
 * @property {Detail} [scan] of the slot's card
 * @property {boolean} [forgotten] the card left the list of the target's region
 * @property {boolean} [updated] the slot followed the target
 * @property {boolean} [referred] the surviving holder still had the target in the slot
 * @property {Detail[]} remembered entries for any list
 */

const UNLOGGED = "The program has put something there that the log does not show, such as nil.";

class StoreTeller {
  /** @param {HeapHistory} history @param {Detail} store */
  constructor(history, store) {
    this.history = history;
    this.log = history.log;
    this.store = store;
    this.holderName = thingName(this.log, store.holder);
    this.targetName = thingName(this.log, store.thing);
    this.cycle = store.cycle;
    this.slot = store.slot;
    this.target = store.target;
    this.dirty = store.barrier > 0;
    this.listLost = false;
    this.ended = false;
    /** @type {Findings} */
    this.found = { remembered: [] };
    /** @type {Chapter[]} */
    this.chapters = [];
    this.tell(
      "Store",
      `The program stores ${this.targetName} (region ${this.targetRegion}) at byte ` +
        `${store.offset} of ${this.holderName} (region ${this.slotRegion}).`,
    );
    this.tell("Barrier", this.barrierText());
  }

  get card() {
    return this.log.cardAt(this.slot);
  }

  get slotRegion() {
    return this.log.regionAt(this.slot);
  }

  get targetRegion() {
    return this.history.regionOfObject(this.target);
  }

  /** @param {string} title @param {string} text */
  tell(title, text, region = this.slotRegion, after = false) {
    this.chapters.push({ cycle: this.cycle, region, after, title, text });
  }

  /** @param {string} title @param {string} text */
  end(title, text, region = this.slotRegion) {
    this.tell(title, text, region);
    this.ended = true;
  }

  barrierText() {
    const { log, store, card } = this;
    if (store.barrier === 1)
      return `The slot is outside eden, so the barrier dirties card ${card}.`;
    if (store.barrier) return `Card ${card} is dirty already, so the barrier has nothing to do.`;
    const map = store.cycle < log.cycleCount ? log.frame(store.cycle).before : [];
    if (map[map[this.slotRegion]?.spine]?.eden)
      return "No card is needed: the slot is in eden, which every collection takes.";
    return LOST_LISTS.has(map[this.targetRegion]?.list)
      ? `No card is needed: region ${this.targetRegion} has no card list to note it in.`
      : "No card is needed: the slot is in eden, or the target’s region keeps no card list.";
  }

  /** @param {Detail} event */
  follow(event) {
    const { found, store } = this;
    const kind = event.event;
    if (kind === "cycle") this.tellPause();
    else if (kind === "store" && event.slot === this.slot) this.tellOverwritten(event);
    else if (kind === "remember") found.remembered.push(event);
    else if (kind === "scan_card" && event.card === this.card) found.scan = event;
    else if (kind === "forget" && event.card === this.card)
      found.forgotten ||= event.region === this.targetRegion;
    else if (kind === "update" && event.slot === this.slot)
      found.updated = event.from === this.target;
    else if (kind === "refer" && event.holder === store.holder && event.offset === store.offset)
      found.referred = event.thing === store.thing;
    else if (["move", "keep", "die"].includes(kind) && event.thing) {
      if (event.thing === store.holder) found.holder = event;
      if (event.thing === store.thing) found.target = event;
    }
  }

  /** @param {Detail} later */
  tellOverwritten(later) {
    this.end(
      "Overwritten",
      sentences(
        `The program stores ${thingName(this.log, later.thing)} into the same slot.`,
        later.cycle === this.store.cycle && "No pause came between, so none saw this reference.",
      ),
    );
  }

  tellPause() {
    const { holder, target, scan } = this.found;
    if (holder) this.tellHolder(holder);
    else this.tellCard();
    if (target && !this.ended) this.tellTarget(target);
    if (!this.ended) this.tellList(Boolean(holder || target || scan));
    this.found = { remembered: [] };
    this.cycle++;
  }

  /** @param {Detail} fate */
  tellHolder(fate) {
    const collected = this.log.overview[this.cycle].kind !== "mark_increment";
    const unscanned = this.dirty && collected && `So dirty card ${this.card} needs no scan.`;
    const inSet = sentences(
      collected && "The holder’s region is in the collection set.",
      unscanned,
    );
    if (fate.event === "die")
      return this.end("Holder dead", sentences(inSet, `Nothing reaches ${this.holderName}.`));
    this.dirty = false;
    this.tell("Holder reached", `${inSet} The collector reaches the holder, and reads its slots.`);
    if (this.log.start.revision && !this.found.referred)
      return this.end("Overwritten", `The slot no longer holds ${this.targetName}. ${UNLOGGED}`);
    if (fate.event !== "move") return;
    this.slot = fate.to + this.store.offset;
    const goes = `${this.holderName} goes to ${placeOf(this.history, fate.to)}`;
    this.tell("Slot moved", `${goes}, so the slot is on card ${this.card}.`, this.slotRegion, true);
  }

  tellCard() {
    const { scan, target, forgotten } = this.found;
    const { card, targetRegion } = this;
    if (scan && scan.region === undefined && (this.dirty || target)) {
      this.tell("Dirty card", `The pause cleans card ${card}, and scans the slots on it.`);
      this.dirty = false;
    } else if (scan && target) {
      const text = `Region ${scan.region} is collected, so its remembered card ${card} is scanned.`;
      this.tell("List read", text, scan.region);
    }
    if (forgotten) {
      const text = `Card ${card} is scanned anew, so it leaves the list of region ${targetRegion}.`;
      this.tell("List cleared", text, targetRegion);
    }
  }

  /** @param {Detail} fate */
  tellTarget(fate) {
    const { holder, updated, referred } = this.found;
    const name = this.targetName;
    if (fate.event === "die") {
      const text = `Nothing reaches ${name}, so the slot no longer holds it. ${UNLOGGED}`;
      return this.end("Target dead", text, this.targetRegion);
    }
    if (fate.event === "keep") {
      const text = `${name} is marked in place, so the slot needs no update.`;
      return this.tell("Target kept", text, this.targetRegion);
    }
    this.target = fate.to;
    const place = placeOf(this.history, fate.to);
    this.tell("Target moved", `${name} goes to ${place}.`, this.targetRegion, true);
    const unlisted = fate.slid ? "a compaction updates" : "are updated in the collection set";
    const [title, text] =
      updated || referred
        ? ["Slot updated", `The slot now points to ${place}.`]
        : [
            "Slot follows",
            `If it still held the target: this log lists no slots that ${unlisted}.`,
          ];
    if (updated || holder || fate.slid) this.tell(title, text, this.slotRegion, true);
    else
      this.end("Overwritten", `The slot was not updated, as it held ${name} no more. ${UNLOGGED}`);
  }

  /** @param {boolean} read the pause read the slot, or examined the target */
  tellList(read) {
    const { card, targetRegion: region, log } = this;
    const list = `card list of region ${region}`;
    /** @param {string} title @param {string} text */
    const tell = (title, text) => this.tell(title, text, region, true);
    if (this.found.remembered.some((entry) => entry.card === card && entry.region === region)) {
      tell("Card list", `Card ${card} joins the ${list}, where the target is.`);
      this.listLost = false;
    }
    if (region === this.slotRegion) {
      if (read)
        tell("No entry", "The slot and the target share a region, so no list needs the card.");
      return;
    }
    const { lists_overflowed: overflowed, lists_made_stable: stable } = log.overview[this.cycle];
    if (!read && !overflowed && !stable) return;
    const loss = LOST_LISTS.get(log.frame(this.cycle).after[region]?.list);
    if (loss && !this.listLost)
      tell("List dropped", `The ${list} ${loss}. No partial collection can take the target now.`);
    this.listLost = Boolean(loss);
  }
}

/** @param {HeapHistory} history @param {Detail} store */
export function storeStory(history, store) {
  const teller = new StoreTeller(history, store);
  const { events } = history;
  for (let i = store.position + 1; i < events.length && !teller.ended; i++)
    teller.follow(events[i]);
  if (!teller.ended)
    teller.chapters.push(openEnd(history, teller.slotRegion, "The log shows no later change."));
  return abridged(teller.chapters);
}
