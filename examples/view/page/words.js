// How numbers and the log's names are written for a reader.

/** In the order of count_reasons in log.c, each with its letter on the map. */
export const REASONS = new Map([
  ["nursery", { letter: "N", name: "nursery" }],
  ["rate_of_return", { letter: "R", name: "rate of return" }],
  ["core_sample", { letter: "S", name: "core sample" }],
  ["defragment", { letter: "D", name: "defragment" }],
  ["projected_survival", { letter: "P", name: "projected survival" }],
  ["global", { letter: "G", name: "whole heap" }],
]);

export const KINDS = new Map([
  ["partial", "Partial collection"],
  ["mark_increment", "Mark increment"],
  ["global", "Global collection"],
  ["unfinished", "Unfinished pause"],
]);

export const CAUSES = new Map([
  ["eden_full", "Eden was full."],
  ["mark_due", "The global mark was due."],
  ["heap_full", "The heap was full."],
  ["outside_memory", "Eden was full, counting new memory outside the heap."],
  ["requested", "The program asked for it."],
  ["idle", "The program offered idle time."],
  ["stress", "The option stress asked for it."],
  ["dirty_cards", "The program had dirtied as many cards as one pause can scan."],
]);

const NUMBER_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });

/** @param {number} number */
export function figure(number) {
  return Number.isFinite(number) ? NUMBER_FORMAT.format(number) : "?";
}

/** Three digits, or the whole part if that is longer. @param {number} number */
export function rounded(number) {
  return figure(number >= 100 ? Math.round(number) : Number(Number(number).toPrecision(3)));
}

/** What would round to 1,024 takes the next unit. @param {number} bytes */
export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(
    Math.floor(Math.log2(Math.max(bytes * 1.0005, 1)) / 10) || 0,
    units.length - 1,
  );
  return `${rounded(bytes / 1024 ** power)}\u00a0${units[power]}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1) return `${rounded(ms * 1000)}\u00a0µs`;
  return ms < 1000 ? `${rounded(ms)}\u00a0ms` : `${rounded(ms / 1000)}\u00a0s`;
}

/** Says 0% and 100% only where they are exact. @param {number} part */
export function percent(part, whole = 1) {
  const share = whole ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.5) return "<1%";
  return share >= 99.5 && share < 100 ? ">99%" : `${figure(Math.round(share))}%`;
}

/** @param {number} count @param {string} one */
export function counted(count, one, many = `${one}s`) {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

/** "a, b and c", cut short after `most`. @param {(string | number)[]} items */
export function listed(items, most = 6) {
  const shown =
    items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return [shown.slice(0, -1).join(", "), `${shown.at(-1)}`].filter(Boolean).join(" and ");
}

/** @param {(string | number)[]} regions */
export function regionsListed(regions) {
  return `${regions.length === 1 ? "region" : "regions"} ${listed(regions)}`;
}

/** @param {string} reason */
export function reasonName(reason) {
  return REASONS.get(reason)?.name ?? String(reason);
}

/** Joins those of the sentences that there are. @param {(string | false | undefined)[]} parts */
export function sentences(...parts) {
  return parts.filter(Boolean).join(" ");
}

/** Why the references into a region are unknown, by the state of its card list. */
export const LOST_LISTS = new Map([
  ["overflowed", "overflowed and was dropped"],
  ["stable", "was dropped as stable, not being worth its upkeep"],
]);

/** @param {Region} region */
export function listState(region) {
  const entries = counted(region.cards, "entry", "entries");
  if (LOST_LISTS.has(region.list)) return `card list ${region.list}`;
  return region.list === "accurate"
    ? `card list of ${entries}`
    : `card list rebuilding, ${entries}`;
}
