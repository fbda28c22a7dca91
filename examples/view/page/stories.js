// Tells the life of one object, and holds what that shares with the story of a store.
import { figure, size } from "./words.js";

/** @import { HeapHistory } from "./history.js" */
/** @import { Log } from "./log.js" */

const MOST_CHAPTERS = 60;

/** @param {Log} log @param {Thing | undefined} thing */
export function thingName(log, thing) {
  if (!thing) return "an unknown object";
  return `${log.typeNames.get(thing.type) ?? "object"} #${thing.number}`;
}

/** @param {HeapHistory} history @param {number} address */
export function placeOf(history, address) {
  const region = history.regionOfObject(address);
  return `region ${region}, at byte ${address - region * history.log.start.region_bytes}`;
}

/** The last chapter of a story that the events leave open.
 * @param {HeapHistory} history @param {number} region @param {string} text @returns {Chapter} */
export function openEnd({ log, cycleCount }, region, text) {
  const place = { cycle: cycleCount, region, after: false };
  if (!log.data.detailsLeftOut) return { ...place, title: "Still there", text };
  const held = `The page holds objects only up to cycle ${figure(cycleCount)}`;
  return { ...place, title: "Cut short", text: `${held}, so what came later is unknown.` };
}

/** Leaves out the middle of a long story. @param {Chapter[]} chapters */
export function abridged(chapters) {
  if (chapters.length <= MOST_CHAPTERS) return chapters;
  const text = `${figure(chapters.length - MOST_CHAPTERS + 1)} more steps are left out.`;
  const gap = { ...chapters[MOST_CHAPTERS - 3], title: "…", text };
  return [...chapters.slice(0, MOST_CHAPTERS - 3), gap, ...chapters.slice(-2)];
}

/** @param {HeapHistory} history @param {Thing} thing @returns {Chapter[]} */
export function objectStory(history, thing) {
  const chapters = thing.events.map(({ event, cycle, object, to, slid }) => {
    const region = history.regionOfObject(object);
    /** @param {string} title @param {string} text */
    const here = (title, text) => ({ cycle, region, after: false, title, text });
    if (event === "allocate")
      return here("Allocated", `${size(thing.bytes)} in ${placeOf(history, object)}.`);
    if (event === "keep")
      return here("Kept", `It was reached, and is marked in place in region ${region}.`);
    if (event === "die") return here("Dead", `The collector did not reach it in region ${region}.`);
    const how = slid ? "compaction slides it" : "is copied";
    const text = `It was reached, and ${how} to ${placeOf(history, to)}.`;
    return { cycle, region: history.regionOfObject(to), after: true, title: "Moved", text };
  });
  if (thing.stay.last === Infinity) {
    const region = history.regionOfObject(thing.stay.address);
    chapters.push(openEnd(history, region, "No collection in this log found it dead."));
  }
  return abridged(chapters);
}
