// The panel for log_level=objects: a region's objects and cards, the stores before a pause, and
// the story of the one that the reader picks.
import { button, styled, tag } from "./dom.js";
import { HeapHistory, WORD_BYTES } from "./history.js";
import { objectStory, storeStory, thingName } from "./stories.js";
import { counted, listed, size } from "./words.js";

/** @import { Log } from "./log.js" */
/** @import { Panel } from "./panels.js" */

const MOST_OBJECTS = 1500;
const MOST_STORES = 30;
const MOST_CARDS = 256;
const CARDS_IN_A_ROW = 8;

/** @type {Map<Log, HeapHistory>} */
const histories = new Map();

/** @param {Log} log @param {Stay} stay @param {number} cycle
 * @param {Picks} picks @param {Picker} pick */
function objectButton(log, { thing }, cycle, picks, pick) {
  const fate = thing.events.findLast(
    (event) => event.cycle === cycle && event.event !== "allocate",
  );
  const picked = [picks.thing, picks.store?.holder, picks.store?.thing].includes(thing);
  const element = button(`thing.${fate?.event ?? "rest"}`, () => pick({ thing, store: undefined }));
  element.classList.toggle("picked", picked);
  element.title = `${thingName(log, thing)}, ${size(thing.bytes)}`;
  return element;
}

/** The region as rows of cards, with its objects over them.
 * @param {HeapHistory} history @param {number} region @param {Picks} picks @param {Picker} pick */
function regionCloseUp(history, region, picks, pick) {
  const { log } = history;
  const { card_bytes: cardBytes, region_bytes: regionBytes } = log.start;
  const start = region * regionBytes;
  const cardCount = Math.min(regionBytes / cardBytes, MOST_CARDS);
  const dirtied = history.storesBefore(picks.cycle).filter((store) => store.barrier);
  const dirty = new Set(dirtied.map((store) => log.cardAt(store.slot)));
  const cards = Array.from({ length: cardCount }, (_, i) => {
    const card = log.cardAt(start) + i;
    return tag(dirty.has(card) ? "span.dirty" : "span", String(card));
  });
  const closeUp = styled(tag("div.close-up", ...cards), { "--cards": CARDS_IN_A_ROW });
  const rowBytes = CARDS_IN_A_ROW * cardBytes;
  const shownBytes = cardCount * cardBytes;
  const stays = history.objectsIn(region, picks.cycle);
  for (const stay of stays.slice(0, MOST_OBJECTS)) {
    const first = stay.address - WORD_BYTES - start;
    const end = Math.min(first + stay.thing.bytes, shownBytes);
    for (let at = first; at < end; at += rowBytes - (at % rowBytes)) {
      const box = {
        "--row": Math.floor(at / rowBytes),
        left: `${(100 * (at % rowBytes)) / rowBytes}%`,
        width: `${(100 * Math.min(end - at, rowBytes - (at % rowBytes))) / rowBytes}%`,
      };
      closeUp.append(styled(objectButton(log, stay, picks.cycle, picks, pick), box));
    }
  }
  /** @param {string} kind @param {string} text */
  const key = (kind, text) => tag("span.key", tag(`i.swatch.${kind}`), text);
  const partly = shownBytes < regionBytes || stays.length > MOST_OBJECTS;
  return [
    tag("h4", `Region ${region} before the pause: ${counted(stays.length, "object")}`),
    closeUp,
    tag(
      "div.legend",
      ...[key("move", "moves"), key("keep", "is kept"), key("die", "dies")],
      ...[key("rest", "not collected"), key("dirty", "dirty card")],
      partly && "Only the start of the region is drawn.",
    ),
  ];
}

/** Stores that touch the region come first, and then those that dirtied a card.
 * @param {HeapHistory} history @param {number} region @param {Picks} picks @param {Picker} pick */
function storeButtons(history, region, picks, pick) {
  const { log } = history;
  const stores = history.storesBefore(picks.cycle).filter((store) => store.thing);
  /** @param {Detail} store */
  const interest = (store) =>
    ([0, 3, 1][store.barrier] ?? 0) +
    ([store.slot, store.target].some((address) => log.regionAt(address) === region) ? 1.5 : 0);
  const shown = stores.sort((a, b) => interest(b) - interest(a)).slice(0, MOST_STORES);
  const buttons = shown.map((store) =>
    button(
      "store",
      () => pick({ store, thing: undefined }),
      `${thingName(log, store.holder)} → ${thingName(log, store.thing)}`,
      tag("span.note", store.barrier ? `card ${log.cardAt(store.slot)}` : "no card"),
    ),
  );
  const more = stores.length > shown.length ? `; ${shown.length} are shown` : "";
  return [tag("h4", `${counted(stores.length, "store")} before the pause${more}`), ...buttons];
}

/** @param {HeapHistory} history @param {Picks} picks @param {Picker} pick */
function storyOfPick(history, picks, pick) {
  const { log } = history;
  const { store, thing } = picks;
  const chapters = store ? storeStory(history, store) : thing ? objectStory(log, thing) : [];
  if (!chapters.length) return [tag("p.note", "Pick an object or a store to follow it.")];
  const items = chapters.map(({ cycle, region, title, text }) => {
    const when = cycle < log.cycleCount ? `Cycle ${cycle + 1}` : "At the end";
    const words = tag("span", tag("b", `${title}. `), text);
    const step = button("chapter", () => pick({ cycle, region }), tag("span.note", when), words);
    return tag(cycle === picks.cycle ? "li.now" : "li", step);
  });
  const close = button("link", () => pick({ store: undefined, thing: undefined }), "Close");
  const title = store ? "One store" : `The life of ${thingName(log, thing)}`;
  return [tag("h4", title, close), tag("ol.story", ...items)];
}

/** @type {Panel} */
export function objectsPanel(log, frame, picks, pick) {
  if (log.start.log_level !== "objects")
    return [tag("p.note", "To follow objects and stores, log a tiny heap with log_level=objects.")];
  const history = histories.get(log) ?? new HeapHistory(log);
  histories.set(log, history);
  const region = picks.region ?? 0;
  if (log.data.detailsLeftOut && frame.index >= history.cycleCount)
    return [tag("p.note", `The page holds objects only up to cycle ${history.cycleCount}.`)];
  const cards = history.cardList(region, frame.index, frame.before[region]?.cards);
  const sources = cards.map(
    (card) => `${card} (region ${log.regionAt(card * log.start.card_bytes)})`,
  );
  return [
    ...storyOfPick(history, picks, pick),
    ...regionCloseUp(history, region, picks, pick),
    tag(
      "p.card-list",
      cards.length ? `Its card list: ${listed(sources, 24)}.` : "Its card list is empty.",
    ),
    ...storeButtons(history, region, picks, pick),
  ];
}
