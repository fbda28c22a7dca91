// The panel for log_level=objects: a region's objects and cards, the story of the object or store
// that the reader picks, and the stores before the pause.
import { CloseUp } from "./close-up.js";
import { button, pager, tag } from "./dom.js";
import { storeStory } from "./store-story.js";
import { objectStory, thingName } from "./stories.js";
import { LOST_LISTS, counted, figure, listed } from "./words.js";

/** @import { HeapHistory } from "./history.js" */
/** @import { Panel } from "./panels.js" */

const STORES_IN_A_PAGE = 12;
const MOST_LISTED_CARDS = 12;

/** @param {HeapHistory} history @param {Frame} frame @param {number} index
 * @param {boolean} after */
function cardListText(history, frame, index, after) {
  const { log } = history;
  const map = after ? frame.after : frame.before;
  const { spine } = map[index];
  const region = map[spine] ?? map[index];
  if (region.kind === "free") return "the region is free";
  if (LOST_LISTS.has(region.list)) return `none, as it ${LOST_LISTS.get(region.list)}`;
  const cards = history
    .cardList(spine, frame.index, after, region.cards)
    .map((card) => `${card} (region ${log.regionAt(card * log.start.card_bytes)})`);
  const named = `${cards.length === 1 ? "card" : "cards"} ${listed(cards, MOST_LISTED_CARDS)}`;
  const entries = cards.length ? `${counted(cards.length, "entry", "entries")}, ${named}` : "empty";
  return region.list === "rebuilding" ? `being rebuilt; so far ${entries}` : entries;
}

/** @param {HeapHistory} history @param {Frame} frame @param {number} region */
function cardListLines(history, frame, region) {
  const [before, after] = [false, true].map((side) => cardListText(history, frame, region, side));
  const lines =
    before === after
      ? [`Card list: ${before}.`]
      : [`Card list before: ${before}.`, `After: ${after}.`];
  return tag("div.card-list", ...lines.map((line) => tag("p", line)));
}

/** Stores with most to tell come first: those that last until the pause, on a card that it scans.
 * @param {HeapHistory} history @param {Frame} frame @param {number} cycle that they come before
 * @param {Picks} picks @param {Picker} pick */
function storeList(history, frame, cycle, picks, pick) {
  const { log } = history;
  const last = cycle > frame.index;
  /** @param {Detail} store */
  const collected = ({ slot }) =>
    !last && frame.members.has(frame.before[log.regionAt(slot)]?.spine);
  /** @param {Detail} store */
  const interest = (store) =>
    (store.overwritten ? 0 : 8) +
    (store.barrier ? (collected(store) ? 1 : 4) : 0) +
    ([store.slot, store.target].some((address) => log.regionAt(address) === picks.region) ? 2 : 0);
  /** @param {Detail} store */
  const remark = (store) => {
    if (store.overwritten) return "overwritten";
    if (!store.barrier) return "no card";
    return collected(store) ? "holder collected" : `card ${log.cardAt(store.slot)}`;
  };
  const stores = (history.storesBefore.get(cycle) ?? [])
    .map((store) => ({ store, rank: interest(store) }))
    .sort((a, b) => b.rank - a.rank);
  if (last && !stores.length) return [];
  const pageCount = Math.ceil(stores.length / STORES_IN_A_PAGE);
  const page = Math.max(Math.min(picks.storePage ?? 0, pageCount - 1), 0);
  const shown = stores.slice(page * STORES_IN_A_PAGE, (page + 1) * STORES_IN_A_PAGE);
  return [
    tag(
      "h4",
      `${counted(stores.length, "store")} ${last ? "after the last" : "before the"} pause`,
      pager("stores", page, pageCount, (storePage) => pick({ storePage })),
    ),
    ...shown.map(({ store }) =>
      button(
        store.number === picks.store ? "store.now" : "store",
        () => pick({ store: store.number, object: undefined, cardPage: undefined }),
        `${thingName(log, store.holder)} → ${thingName(log, store.thing)}`,
        tag("span.note", remark(store)),
      ),
    ),
  ];
}

/** @param {HeapHistory} history @param {Thing} thing @param {number} cycle @param {Picker} pick */
function referencesLine(history, thing, cycle, pick) {
  const { sure, targets } = history.referencesOf(thing, cycle);
  const links = [...new Set(targets)].slice(0, MOST_LISTED_CARDS).flatMap((target, i) => {
    const follow = () => pick({ object: target.number, cardPage: undefined });
    return [i > 0 && ", ", button("link", follow, thingName(history.log, target))];
  });
  const lead = sure ? "In this pause it refers to " : "As last logged, it refers to ";
  return links.length > 0 && tag("p.refers", lead, ...links, ".");
}

/** @param {HeapHistory} history @param {string} title @param {Chapter[]} chapters
 * @param {Picks} picks @param {Picker} pick */
function storyList({ log }, title, chapters, picks, pick) {
  const items = chapters.map(({ cycle, region, after, title: heading, text }) => {
    const atEnd = cycle >= log.cycleCount;
    const step = button(
      "chapter",
      () => pick({ cycle, region, after: after || atEnd, cardPage: undefined }),
      tag("span.note", atEnd ? "At the end" : `Cycle ${figure(cycle + 1)}`),
      tag("span", tag("b", `${heading}. `), text),
    );
    return tag(cycle === picks.cycle ? "li.now" : "li", step);
  });
  const close = button("link", () => pick({ store: undefined, object: undefined }), "Close");
  return [tag("h4", title, close), tag("ol.story", ...items)];
}

/** @param {HeapHistory} history @param {Thing | undefined} thing @param {Detail | undefined} store
 * @param {Picks} picks @param {Picker} pick */
function storyOfPick(history, thing, store, picks, pick) {
  if (store) return storyList(history, "One store", storeStory(history, store), picks, pick);
  if (!thing) return [tag("p.note", "Pick an object or a store to follow it.")];
  const title = `The life of ${thingName(history.log, thing)}`;
  return [
    ...storyList(history, title, objectStory(history, thing), picks, pick),
    referencesLine(history, thing, picks.cycle, pick),
  ];
}

/** @type {Panel} */
export function objectsPanel(log, frame, picks, pick) {
  if (log.start.log_level !== "objects")
    return [tag("p.note", "To follow objects and stores, log a tiny heap with log_level=objects.")];
  const { history } = log;
  const thing = history.things[(picks.object ?? 0) - 1];
  const store = history.stores[(picks.store ?? 0) - 1];
  const story = storyOfPick(history, thing, store, picks, pick);
  if (log.data.detailsLeftOut && frame.index >= history.cycleCount) {
    const limit = `The page holds objects only up to cycle ${figure(history.cycleCount)}.`;
    return [tag("p.note", limit), ...(thing || store ? story : [])];
  }
  if (!frame.before.length) return [tag("p.note", "The heap has no region in use.")];
  const cast = store ? [store.holder, store.thing] : [thing];
  const isLast = frame.index === log.cycleCount - 1;
  return [
    ...new CloseUp(history, frame, picks, pick, cast).elements(),
    cardListLines(history, frame, picks.region ?? 0),
    ...story,
    ...storeList(history, frame, frame.index, picks, pick),
    ...(isLast ? storeList(history, frame, frame.index + 1, picks, pick) : []),
  ];
}
