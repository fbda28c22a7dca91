// Says what came of a region in a pause, and where its survivors went.
import { sumOf } from "./log.js";
import { LOST_LISTS, counted, listed, percent, regionsListed, sentences, size } from "./words.js";

/** @import { Log } from "./log.js" */

/** With more events of objects than this, replaying them would delay the page's opening. */
const MOST_DETAILS_AT_ONCE = 100000;
/** A region of which this much survives would gain little by being emptied. */
const DENSE_SHARE = 0.75;

/** What stayed in an aborted region is all that it holds afterwards.
 * @param {Frame} frame @param {Member} member */
function bytesCopiedFrom(frame, member) {
  if (member.outcome === "evacuated") return member.survived_bytes;
  return member.outcome === "aborted" ? member.survived_bytes - frame.after[member.region].used : 0;
}

/** Where a region's survivors were copied, as pairs of region and bytes, most bytes first. A log
 * without objects tells that only for a whole group: then `company` counts its other regions that
 * were copied from.
 * @param {Log} log @param {Frame} frame @param {number} index */
export function destinationsOf(log, frame, index) {
  const member = frame.members.get(index);
  if (!member || bytesCopiedFrom(frame, member) <= 0) return { places: [], company: 0 };
  const { detailCount } = log.data;
  const exact = detailCount > 0 && detailCount <= MOST_DETAILS_AT_ONCE;
  const copies = exact
    ? log.history.copiesFrom(index, frame.index)
    : frame.cycle.transfers.filter(([group]) => group === member.group).map(([, ...copy]) => copy);
  /** @type {Map<number, number>} */
  const totals = new Map();
  for (const [region, bytes] of copies) totals.set(region, (totals.get(region) ?? 0) + bytes);
  const others = frame.cycle.collection_set.filter(
    (other) =>
      other !== member && other.group === member.group && bytesCopiedFrom(frame, other) > 0,
  );
  return { places: [...totals].sort((a, b) => b[1] - a[1]), company: exact ? 0 : others.length };
}

/** @param {Log} log @param {Frame} frame @param {Member} member */
function whereCopiesWent(log, frame, member) {
  const { places, company } = destinationsOf(log, frame, member.region);
  if (!places.length) return "";
  const regions = regionsListed(places.map(([to, bytes]) => `${to} (${size(bytes)})`));
  return company
    ? `The copies from it and ${counted(company, "other region")} of its group, taken together, ` +
        `went to ${regions}.`
    : `The copies went to ${regions}.`;
}

/** @param {Log} log @param {Frame} frame @param {Member} member */
function whyInPlace(log, frame, member) {
  const dense = member.survived_bytes >= DENSE_SHARE * log.start.region_bytes;
  const swept = "its survivors were marked in place and it was swept";
  if (frame.before[member.region].kind === "spine")
    return "A large object is marked in place, and never copied.";
  if (member.pinned) return `It holds a pinned object, so ${swept}.`;
  if (frame.cycle.compacted)
    return dense
      ? `It is too full to gain by compaction, so ${swept}.`
      : `The compaction left it out, so ${swept}.`;
  return sentences(
    `The collector expected it to be too full to be worth copying, so ${swept}.`,
    !dense && "That guess was wrong.",
  );
}

/** @param {Log} log @param {Frame} frame @param {Member} member */
function fateOfMember(log, frame, member) {
  const { used_bytes: used, survived_bytes: survived, projected_live_bytes: expected } = member;
  const found =
    `${survived ? size(survived) : "None"} of its ${size(used)} survived ` +
    `(${percent(survived, used)}; ${percent(expected, used)} was predicted).`;
  const freed = frame.after[member.region].kind === "free" && "The region is free again.";
  const copied = bytesCopiedFrom(frame, member);
  const went = whereCopiesWent(log, frame, member);
  if (member.outcome === "evacuated") return sentences(found, went, freed);
  if (member.outcome === "compacted")
    return sentences(found, survived > 0 && "Compaction slid the survivors together.", freed);
  if (member.outcome !== "aborted") return sentences(found, whyInPlace(log, frame, member));
  const abort =
    copied > 0
      ? `Space ran out after ${size(copied)} of it was copied; the rest was marked in place.`
      : "Space ran out before any of it was copied, so all its survivors were marked in place.";
  return sentences(found, abort, went);
}

/** What happened to a region outside the set.
 * @param {Log} log @param {Frame} frame @param {number} index */
function sideEffects(log, frame, index) {
  const before = frame.before[index];
  const after = frame.after[index];
  const arrivals = frame.cycle.transfers.filter(([, to]) => to === index);
  const sources = listed([...new Set(arrivals.map(([group]) => log.groupName(group)))]);
  if (arrivals.length)
    return `It received ${size(sumOf(arrivals, (t) => t[2]))} of survivors from ${sources}.`;
  if (before.kind === "free") return after.kind === "free" ? "" : "It now holds survivors.";
  if (after.kind === "free")
    return "The global mark found nothing alive in it, so it is free again.";
  if (after.used < before.used)
    return `The global mark found ${size(before.used - after.used)} of garbage in it.`;
  return "";
}

/** @param {Region} before @param {Region} after */
function changeOfList(before, after) {
  if (after.kind === "free" || after.list === before.list) return "";
  if (LOST_LISTS.has(after.list))
    return `In this pause its card list ${LOST_LISTS.get(after.list)}.`;
  return after.list === "rebuilding"
    ? "The global mark began to rebuild its card list."
    : "Its card list is accurate again.";
}

/** @param {Log} log @param {Frame} frame @param {number} index */
export function outcomeOf(log, frame, index) {
  const member = frame.members.get(index);
  const [before, after] = [frame.before[index], frame.after[index]];
  return sentences(
    member ? fateOfMember(log, frame, member) : sideEffects(log, frame, index),
    changeOfList(before, after),
    after.target && !before.target && "It is now a defragmentation target.",
  );
}
