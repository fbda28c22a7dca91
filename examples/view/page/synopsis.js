// What is said of a whole pause, and of a whole log.
import { bytesPretenuredIn, indicesOf } from "./log.js";
import { CAUSES, counted, figure, listed, regionsListed, sentences, size } from "./words.js";

/** @import { Log } from "./log.js" */

/** The log calls a loan that is used up a full eden. @param {Frame} frame */
function causeOf({ cycle, pretenured }) {
  return pretenured && cycle.cause === "eden_full"
    ? `A collection was due: the program had pretenured ${size(pretenured)} since the last.`
    : CAUSES.get(cycle.cause);
}

/** The cycle in two sentences. @param {Frame} frame */
export function synopsis(frame) {
  const { cycle, before, after } = frame;
  if (cycle.kind === "unfinished")
    return "The log ends in this pause. The map shows the heap as the program left it.";
  const work = cycle.copy_forward;
  const collects = cycle.kind !== "mark_increment";
  const freed = after.filter((r, i) => r.kind === "free" && before[i].kind !== "free").length;
  /** @param {number} count @param {number} bytes */
  const objects = (count, bytes) => `${counted(count, "object")} (${size(bytes)})`;
  const cards = `${figure(work.dirty_cards)} dirty and ${figure(work.remembered_cards)} remembered`;
  const deeds = [
    collects && `took ${counted(cycle.collection_set.length, "region")}`,
    collects && work.dirty_cards + work.remembered_cards > 0 && `scanned ${cards} cards`,
    cycle.mark.started && "started a global mark",
    work.copy_bytes && `copied ${objects(work.copy_objects, work.copy_bytes)}`,
    work.scan_bytes &&
      (collects
        ? `marked ${objects(work.scan_objects, work.scan_bytes)} in place`
        : `brought the marked bytes to ${size(cycle.mark.marked_bytes)}`),
    cycle.mark.finished && "ended the global mark",
    cycle.mark.swept && "finished the sweep",
    cycle.compacted && "compacted",
    freed && `freed ${counted(freed, "region")}`,
  ].filter((deed) => typeof deed === "string");
  const routine = `went on with the ${cycle.mark.phase === "sweeping" ? "sweep" : "mark"}`;
  const done = deeds.length ? listed(deeds, deeds.length) : routine;
  return sentences(causeOf(frame), `The collector ${done}.`);
}

/** A list can also overflow beside the program, or again in the pause that began to rebuild it.
 * @param {Frame} frame @returns {Mishap} */
function overflowIn({ cycle, earlier, before, after }) {
  const count = cycle.remembered_set.lists_overflowed;
  const all = indicesOf(after, (region) => region.list === "overflowed");
  const fresh = all.filter((i) => [earlier, before].some((map) => map[i].list !== "overflowed"));
  const regions = fresh.length >= count ? fresh : all;
  const where = regions.length
    ? `${regions.length === count ? "that of" : "see"} ${regionsListed(regions)}`
    : "by the end of the pause no region in use was without one";
  const text = `${counted(count, "card list")} grew too long to keep: ${where}.`;
  return { title: "× Overflow", text, regions };
}

/** Aborts, overflows and refused choices. @param {Frame} frame */
export function mishaps(frame) {
  const { cycle } = frame;
  /** @type {Mishap[]} */
  const found = [];
  if (cycle.copy_forward.aborted) {
    const kept = cycle.collection_set.filter((member) => member.outcome === "aborted");
    const regions = kept.map((member) => member.region);
    const text =
      `Space ran out after ${size(cycle.copy_forward.copy_bytes)} of copies. Survivors were ` +
      `marked in place in ${regionsListed(regions)}.`;
    found.push({ title: "▲ Abort", text, regions });
  }
  if (cycle.remembered_set.lists_overflowed) found.push(overflowIn(frame));
  if (cycle.policy_faults) {
    const text =
      `The collector corrected ${counted(cycle.policy_faults, "choice")}: it adds any eden that ` +
      `was left out, and refuses a region that is named twice or is not eligible.`;
    found.push({ title: "Policy fault", text, regions: [] });
  }
  return found;
}

/** Whether a pause checked anything that is weak. @param {Cycle} cycle */
function checkedWeakThings({ copy_forward: work }) {
  const ignored = "double_mapped_arraylets_candidates"; // these are large objects
  return Object.entries(work).some(([name, value]) =>
    name.endsWith("_candidates") ? value && name !== ignored : Object(value).candidates,
  );
}

/** The parts of a pause that took time, named by what they hold in this kind of cycle and log.
 * @param {Log} log @param {Frame} frame @returns {[name: string, ms: number][]} */
export function phasesOf(log, frame) {
  const { cycle, before } = frame;
  const adopts = before.some((_, region) => bytesPretenuredIn(frame, region));
  const stopping = adopts ? "Stop threads, adopt objects" : "Wait for threads to stop";
  const copies = cycle.copy_forward.copy_bytes > 0;
  const tracing = copies ? (cycle.copy_forward.scan_bytes ? "copy and mark" : "copy") : "mark";
  const logging = log.start.log_level === "objects" && cycle.kind !== "mark_increment";
  const ending = checkedWeakThings(cycle) ? "Settle what is weak" : "End the trace";
  /** @type {Record<string, string>} */
  const names = {
    select: cycle.kind === "partial" ? "Choose the set, age" : "Prepare",
    cards: "Gather cards",
    roots: log.start.revision ? "Read roots" : `Read roots, ${tracing} from them`,
    trace: cycle.copy_forward.cards_scanned ? `Scan cards, ${tracing}` : `Trace: ${tracing}`,
    references: logging ? `${ending}, log objects` : ending,
    sweep: "Sweep",
    compact: "Compact",
    finish: "Learn and resize",
  };
  /** @type {[string, number][]} */
  const phases = Object.entries(cycle.phases_us).map(([key, us]) => [names[key] ?? key, us / 1000]);
  phases.unshift([stopping, cycle.stop_ms ?? 0]);
  return phases.filter(([, ms]) => ms > 0);
}

/** What the reader should know of a log that is not whole. @param {Log} log */
export function noticeOn({ data, start, cycleCount }) {
  const causes = "the program crashed, was stopped or is still running";
  const lacksEnd = Boolean(start.revision) && !data.ended;
  return sentences(
    data.cutLine > 0 && `The log is cut off in line ${data.cutLine}; this is what comes before.`,
    data.inPause
      ? `The log ends in the pause of cycle ${figure(cycleCount)}: ${causes}.`
      : lacksEnd && `The log has no end: ${causes}.`,
    !cycleCount && "The log holds no cycle. A smaller heap_limit or eden_size brings one sooner.",
  );
}
