// Holds each sentence of the page against a log that it reads by itself. A sentence for which there
// is no rule here is a failure too, so nothing is said that is not checked.
import assert from "node:assert/strict";
import { storeStory } from "../../examples/view/page/store-story.js";
import { objectStory } from "../../examples/view/page/stories.js";
import { mishaps, synopsis } from "../../examples/view/page/synopsis.js";
import { explain } from "../../examples/view/page/why.js";
import { percent, size } from "../../examples/view/page/words.js";
import { loadLog, plain, readEvents } from "./logs.js";

/** @typedef {ReturnType<typeof pausesOf>[number]} Pause */
/** @typedef {[RegExp, (...found: string[]) => unknown]} Rule a sentence, and whether it is true */

const [FREE, SPINE, LEAF] = [0, 2, 3];
const [ACCURATE, OVERFLOWED, STABLE, REBUILDING] = [0, 1, 2, 3];

/** @param {number} bytes */
const bytesText = (bytes) => plain(size(bytes));
/** @param {string} text */
const numberIn = (text) => Number(text.replaceAll(",", ""));

/** @param {number[]} row */
function rowOf([, kind = 0, group = 0, used = 0, , flags = 0, cards = 0, list = 0] = []) {
  return { kind, group, used, cards, list, eden: flags & 1, pinned: flags & 2, target: flags & 4 };
}

/** Each cycle, with the map on either side and the events of objects that lead up to it.
 * @param {string} path */
export function pausesOf(path) {
  const [start, ...events] = readEvents(path);
  /** @type {number[][]} */
  const rows = [];
  /** @type {any[]} */
  let details = [];
  let before = rows;
  /** @type {number[][]} */
  let left = [];
  let collected = 0;
  return events.flatMap((event) => {
    for (const row of event.regions ?? []) rows[row[0]] = row;
    if (event.event === "pause") before = [...rows];
    if (event.event !== "cycle") {
      details.push(event);
      return [];
    }
    const [earlier, first, last] = [left, before, [...rows]];
    const pretenured = event.global.pretenured_bytes ?? 0;
    const pause = {
      start: /** @type {Start} */ (start),
      cycle: /** @type {Cycle} */ (event),
      details,
      pretenured: pretenured - collected,
      earlier: (/** @type {number} */ region) => rowOf(earlier[region]),
      before: (/** @type {number} */ region) => rowOf(first[region]),
      after: (/** @type {number} */ region) => rowOf(last[region]),
      regions: [...last.keys()],
    };
    [details, left] = [[], last];
    if (event.kind !== "mark_increment") collected = pretenured;
    return [pause];
  });
}

/** @param {string} text @param {Rule[]} rules @param {string} where */
function check(text, rules, where) {
  for (const sentence of text ? plain(text).split(/(?<=\.) (?=[A-Z\d])/) : []) {
    const rule = rules.find(([pattern]) => pattern.test(sentence));
    assert.ok(rule, `${where}: no rule for "${sentence}"`);
    const [, ...found] = rule[0].exec(sentence) ?? [];
    assert.ok(rule[1](...found), `${where}: it is not so that "${sentence}"`);
  }
}

/** @param {Pause} pause @param {number} region @returns {Rule[]} */
function rulesOfChoice({ start, cycle, pretenured, earlier, before, after, regions }, region) {
  const row = before(region);
  const choice = /** @type {Choice} */ (cycle.selection);
  const member = cycle.collection_set.find((other) => other.region === region);
  const age = row.group % (start.max_age + 1);
  /** @param {string} pass */
  const step = (pass) => choice?.steps.find((s) => s[0] === pass && s[1] === row.group) ?? [];
  const [, , count, rate = NaN, left, granted] = step("rate_of_return");
  const [, , sampled, , samplesLeft, samples] = step("core_sample");
  /** @param {number} other */
  const isCandidate = (other) => {
    const { kind, list, eden, pinned, group } = before(other);
    const old = group > choice.nursery_age && group < start.max_age;
    return kind !== FREE && kind !== LEAF && list === ACCURATE && !eden && !pinned && old;
  };
  const hasEden = cycle.collection_set.some((other) => other.eden);
  const always = () => true;
  return [
    [/^It holds no objects\.$/, () => row.kind === FREE && after(region).kind === FREE],
    [/^It was free when the pause began/, () => row.kind === FREE && after(region).kind !== FREE],
    [/^A mark increment only marks/, () => cycle.kind === "mark_increment" && !member],
    [/^A global collection takes every region/, () => cycle.kind === "global" && member],
    [/^It is eden, .* and holds (.*)\.$/, (used) => row.eden && used === bytesText(row.used)],
    [/^Every partial collection takes all of eden/, () => member],
    [
      /^Its age is (\d+), and this cycle’s nursery is every region up to age (\d+)/,
      (a, end) => +a === age && +end === choice.nursery_age && age <= +end,
    ],
    [/^The nursery is always taken/, () => member?.reason === "nursery"],
    [
      /^At age (\d+) it is past the nursery, which ends at age (\d+)/,
      (a, end) => +a === age && +end === choice.nursery_age && age > +end,
    ],
    [/^It has reached the greatest age, (\d+)/, (a) => +a === age && age === start.max_age],
    [/^Only a global mark finds its garbage/, () => age === start.max_age],
    [/^Its group had a rate of return of (\S+) before/, (said) => said === percent(rate)],
    [
      /^The remaining budget of (\d+) × .* buys (\d+) of the group’s (\d+)/,
      (...said) => said.join() === [left, granted, count].join(),
    ],
    [/^Its group has a rate of return of 0%/, () => !count && choice.return_budget_left],
    [
      /^The return budget of (\d+) went to groups/,
      (budget) => +budget === choice.return_budget && !choice.return_budget_left && !count,
    ],
    [/^The return budget was 0: no old/, () => !choice.return_budget && !regions.some(isCandidate)],
    [
      /^The return budget was 0: nothing had been allocated/,
      () => !choice.return_budget && !hasEden && !pretenured,
    ],
    [
      /^The return budget was 0: eden was empty, as all new objects were pretenured/,
      () => !choice.return_budget && !hasEden && pretenured,
    ],
    [
      /^Since the last pause the program has pretenured (.*) in it/,
      (bytes) => pretenured && !row.eden && bytes === bytesText(row.used - earlier(region).used),
    ],
    [/^A region that is lent for that keeps no card list/, () => row.list === STABLE && !member],
    [/^The return budget was 0: by default/, () => !choice.return_budget && !choice.return_share],
    [
      /^The return budget was 0: (\S+) of the nursery’s/,
      (share) => share === percent(choice.return_share) && !choice.return_budget,
    ],
    [/^The budget for core samples was 0/, () => !choice.sample_budget],
    [
      /^The sample budget of (\d+) went to groups/,
      (budget) => +budget === choice.sample_budget && !choice.sample_budget_left && !samples,
    ],
    [/^A sample shows whether/, () => member?.reason === "core_sample"],
    [
      /^Its group has (\d+) of the (\d+) candidates? .* got (\d+) of the (\d+)/,
      (...said) => said.join() === [sampled, choice.sample_candidates, samples, samplesLeft].join(),
    ],
    [
      /^Spread evenly over the group, that fell on regions? (.*?)( and \d+ more)?\.$/,
      (list) =>
        list
          .split(/, | and /)
          .every((r) => cycle.collection_set.some((m) => m.region === +r && m.group === row.group)),
    ],
    [/^Its card list overflowed and was dropped/, () => row.list === OVERFLOWED && !member],
    [/^Its card list was dropped as stable/, () => row.list === STABLE && !member],
    [/^A global mark can rebuild it/, always],
    [/^The global mark is still rebuilding/, () => row.list === REBUILDING && !member],
    [/^It holds a pinned object, so copying could not/, () => row.pinned && !member],
    [/^It is a defragmentation target that awaits/, () => row.target && !member],
    [
      /^It is a defragmentation target, and (\S+) full/,
      (full) => row.target && member && full === percent(row.used, start.region_bytes),
    ],
    [
      /^Moving at most (.*) frees/,
      (n) => n === bytesText(row.used) && 2 * row.used < start.region_bytes,
    ],
    [/^A region as full as that/, () => 2 * row.used >= start.region_bytes],
    [/^Its group’s history hides/, () => member?.reason === "defragment" && !row.target],
    [/^But data of its age has mostly died/, always],
    [/^It is a large object, which/, () => row.kind === SPINE && member?.reason === "defragment"],
    [/^Its list of (\d+) cards? helps/, (cards) => +cards === row.cards],
    [/^The policy nursery_only takes nothing else/, () => choice.policy === "nursery_only"],
    [/^With dynamic_selection=off/, () => !choice.dynamic],
    [
      /^The policy takes the regions with most expected garbage, up to its budget of (\d+)/,
      (budget) => choice.policy === "projected_survival" && +budget === choice.return_budget,
    ],
    [/^About .* and the policy wants more than 5%/, () => !member && choice.return_budget_left],
    [
      /^About .* and the budget of (\d+) went to regions/,
      (budget) => !member && +budget === choice.return_budget && !choice.return_budget_left,
    ],
    [/^Its group gave other regions/, () => step("projected_survival").length && !samples],
    [/^The program’s own policy chose it/, () => choice.policy === "custom" && member],
    [/^It was eligible, but the program’s own/, () => choice.policy === "custom" && !member],
    [
      /^Of its (.*), (.*) were expected to be alive/,
      (used, live) =>
        used === bytesText(row.used) && live === bytesText(member?.projected_live_bytes ?? NaN),
    ],
  ];
}

/** @param {Pause} pause @param {number} region @returns {Rule[]} */
function rulesOfOutcome({ start, cycle, details, before, after }, region) {
  const [was, is] = [before(region), after(region)];
  const member = /** @type {Member} */ (cycle.collection_set.find((m) => m.region === region));
  /** @param {number} address */
  const regionOf = (address) => Math.floor((address - 8) / start.region_bytes);
  const moves = () => details.filter((e) => e.event === "move" && regionOf(e.object) === region);
  /** @param {string} list @param {(to: number) => unknown} received */
  const allReceived = (list, received) =>
    [...list.matchAll(/(\d+) \(/g)].every(([, to]) => received(+to));
  /** @param {number} to */
  const fromGroup = (to) => cycle.transfers.some((t) => t[0] === member.group && t[1] === to);
  const copied = () => member.survived_bytes - (member.outcome === "aborted" ? is.used : 0);
  const dense = () => member.survived_bytes >= 0.75 * start.region_bytes;
  const arrivals = cycle.transfers.filter(([, to]) => to === region);
  return [
    [
      /^(.*) of its (.*) survived \((\S+); (\S+) was predicted\)\.$/,
      (survived, used, share, predicted) =>
        survived === (member.survived_bytes ? bytesText(member.survived_bytes) : "None") &&
        used === bytesText(member.used_bytes) &&
        share === percent(member.survived_bytes, member.used_bytes) &&
        predicted === percent(member.projected_live_bytes, member.used_bytes),
    ],
    [
      /^The copies went to (.*)/,
      (list) =>
        copied() > 0 &&
        allReceived(list, (to) =>
          start.log_level === "objects"
            ? moves().some((e) => regionOf(e.to) === to)
            : fromGroup(to),
        ),
    ],
    [/^The copies from it and .* went to (.*)/, (list) => copied() && allReceived(list, fromGroup)],
    [/^The region is free again/, () => is.kind === FREE],
    [
      /^Space ran out before any of it was copied/,
      () => member.outcome === "aborted" && !copied() && !moves().length,
    ],
    [
      /^Space ran out after (.*) of it was copied/,
      (bytes) => member.outcome === "aborted" && bytes === bytesText(copied()),
    ],
    [/^Compaction slid the survivors/, () => member.outcome === "compacted"],
    [/^A large object is marked in place/, () => was.kind === SPINE && member.outcome === "swept"],
    [/^It holds a pinned object, so its/, () => member.pinned && member.outcome === "swept"],
    [/^It is too full to gain by compaction/, () => cycle.compacted && dense() && !moves().length],
    [
      /^The collector expected it to be too full/,
      () => member.outcome === "swept" && !moves().length,
    ],
    [/^That guess was wrong/, () => !dense()],
    [
      /^It received (.*) of survivors from/,
      (bytes) => bytes === bytesText(arrivals.reduce((sum, transfer) => sum + transfer[2], 0)),
    ],
    [/^The global mark found nothing alive/, () => cycle.mark.finished && is.kind === FREE],
    [
      /^The global mark found (.*) of garbage/,
      (bytes) => cycle.kind === "mark_increment" && bytes === bytesText(was.used - is.used),
    ],
    [
      /^In this pause its card list overflowed/,
      () => is.list === OVERFLOWED && was.list !== is.list,
    ],
    [/^In this pause its card list was dropped/, () => is.list === STABLE && was.list !== is.list],
    [/^The global mark began to rebuild/, () => is.list === REBUILDING && cycle.mark.started],
    [/^Its card list is accurate again/, () => is.list === ACCURATE && was.list !== ACCURATE],
    [/^It is now a defragmentation target/, () => is.target && !was.target],
  ];
}

/** @param {Pause} pause @param {string} text @param {string} where */
function checkSynopsis({ cycle, pretenured, before, after, regions }, text, where) {
  const work = cycle.copy_forward;
  const freed = regions.filter((r) => before(r).kind !== FREE && after(r).kind === FREE);
  const collects = cycle.kind !== "mark_increment";
  /** @type {[RegExp, number][]} */
  const counts = [
    [/took ([\d,]+) region/, cycle.collection_set.length],
    [/scanned ([\d,]+) dirty/, collects ? work.dirty_cards : 0],
    [/and ([\d,]+) remembered/, collects ? work.remembered_cards : 0],
    [/copied ([\d,]+) object/, work.copy_objects],
    [/marked ([\d,]+) object/, collects ? work.scan_objects : 0],
    [/freed ([\d,]+) region/, freed.length],
  ];
  for (const [pattern, count] of counts)
    assert.equal(numberIn(pattern.exec(text)?.[1] ?? "0"), count, `${where}: ${pattern}, ${text}`);
  assert.equal(text.includes("started a global mark"), cycle.mark.started, where);
  assert.equal(text.includes("ended the global mark"), cycle.mark.finished, where);
  assert.equal(text.includes("Eden was full."), cycle.cause === "eden_full" && !pretenured, where);
  if (text.includes("pretenured")) assert.ok(text.includes(` ${size(pretenured)} since`), where);
  assert.equal(text.includes("compacted"), cycle.compacted, where);
}

/** The set, and one of each kind of the others, of which the same is said. @param {Pause} pause */
function distinctRegions({ cycle, before, after, regions }) {
  const kinds = new Map(regions.map((r) => [JSON.stringify([before(r), after(r)]), r]));
  const all = new Set([...cycle.collection_set.map((member) => member.region), ...kinds.values()]);
  return [...all].filter((region) => before(region).kind !== LEAF);
}

/** Everything that is said of each cycle and each region. @param {string} path */
export function checkCycles(path) {
  const log = loadLog(path);
  const pauses = pausesOf(path);
  assert.equal(log.finished.length, pauses.length);
  pauses.forEach((pause, index) => {
    const frame = log.frame(index);
    checkSynopsis(pause, synopsis(frame), `cycle ${index + 1}`);
    for (const { title, regions } of mishaps(frame))
      for (const region of regions)
        if (title.includes("Overflow")) assert.equal(pause.after(region).list, OVERFLOWED);
        else assert.equal(frame.members.get(region)?.outcome, "aborted");
    for (const region of distinctRegions(pause)) {
      const where = `cycle ${index + 1}, region ${region}`;
      const { verdict, reason, outcome } = explain(log, frame, region);
      const chosen = pause.cycle.collection_set.some((member) => member.region === region);
      assert.equal(verdict.startsWith("Chosen"), chosen, where);
      check(reason, rulesOfChoice(pause, region), where);
      check(outcome, rulesOfOutcome(pause, region), where);
    }
  });
}

/** @param {Pause} pause @param {Chapter} chapter @returns {Record<string, () => unknown>} */
function rulesOfChapters({ start, cycle, details, before, after }, { text, region }) {
  const card = Number(/[Cc]ard (\d+)/.exec(text)?.[1]);
  const [, to, byte] = /region (\d+), at byte (\d+)/.exec(text) ?? [];
  const address = Number(to) * start.region_bytes + Number(byte);
  /** @param {string} event @param {Record<string, unknown>} values */
  const logged = (event, values = {}) =>
    details.some((e) => e.event === event && Object.keys(values).every((k) => e[k] === values[k]));
  const inSet = () => cycle.collection_set.some((member) => member.region === region);
  const moved = () => logged("move", { to: address });
  const died = () => logged("die") && (inSet() || cycle.mark.finished);
  return {
    Allocated: () => logged("allocate", { object: address }),
    Moved: () => moved() && text.includes("compaction") === cycle.compacted,
    Kept: () => logged("keep") && inSet() && after(region).kind !== FREE,
    Dead: died,
    Store: () => logged("store"),
    Barrier: () => !text.includes("which every collection takes") || before(region).eden,
    "Dirty card": () => logged("scan_card", { card, region: undefined }),
    "List read": () => logged("scan_card", { card, region }) && inSet(),
    "List cleared": () => logged("forget", { card, region }),
    "Card list": () => logged("remember", { card, region }),
    "List dropped": () => [OVERFLOWED, STABLE].includes(after(region).list),
    "No entry": () => after(region).kind !== FREE,
    "Holder reached": inSet,
    "Holder dead": died,
    "Slot moved": moved,
    "Target moved": moved,
    "Target kept": () => logged("keep") && inSet(),
    "Target dead": died,
    "Slot updated": () => logged("update", { to: address }) || logged("refer"),
    "Slot follows": () => cycle.compacted || !start.revision,
    Overwritten: () => (text.startsWith("The program stores") ? logged("store") : true),
  };
}

/** The stories of stores and objects, or of an even choice of them. Returns the titles it met.
 * @param {string} path */
export function checkStories(path, most = 250) {
  const { history } = loadLog(path);
  const pauses = pausesOf(path);
  /** @template T @param {T[]} items */
  const some = (items) => items.filter((_, i) => i % Math.ceil(items.length / most) === 0);
  const stories = [
    ...some(history.stores).map((store) => storeStory(history, store)),
    ...some(history.things).map((thing) => objectStory(history, thing)),
  ];
  for (const story of stories) {
    const whole = story
      .map(({ cycle, title, text }) => `${cycle + 1} ${title}: ${text}`)
      .join("\n");
    const last = story[story.length - 1].title;
    assert.match(last, /^(Dead|Still there|Overwritten|Holder dead|Target dead)$/, whole);
    story.forEach((chapter, i) => {
      const next = story[i + 1]?.title ?? "";
      if (chapter.title === "Target moved")
        assert.match(next, /^(Slot updated|Slot follows|Overwritten|…)$/, whole);
      if (chapter.title === "Kept" && next === "Moved")
        assert.notEqual(story[i + 1].cycle, chapter.cycle, whole);
      if (chapter.title === "…" || chapter.cycle >= pauses.length) return;
      const holds = rulesOfChapters(pauses[chapter.cycle], chapter)[chapter.title];
      assert.ok(holds?.(), `step ${i + 1} is not so in\n${whole}`);
    });
  }
  return new Set(stories.flat().map((chapter) => chapter.title));
}
