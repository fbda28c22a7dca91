// The page says nothing that is not so. These need no browser: they call what writes its sentences.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { bytesPretenuredIn, sumOf } from "../../examples/view/page/log.js";
import { destinationsOf } from "../../examples/view/page/outcome.js";
import { storeStory } from "../../examples/view/page/store-story.js";
import { objectStory } from "../../examples/view/page/stories.js";
import { mishaps, noticeOn, phasesOf, synopsis } from "../../examples/view/page/synopsis.js";
import { explain } from "../../examples/view/page/why.js";
import { checkCycles, checkStories } from "./claims.js";
import { changedLog, expectParts, loadLog, readEvents, runLesson, runSample } from "./logs.js";
import { readCycles, runSubject, runSurvivors, stored, writeLog, writeText } from "./logs.js";

const TINY = "heap_limit=256K region_size=4K eden_size=16K log_level=objects";
const subject = runSubject();

/** @param {Chapter[]} chapters */
const titlesOf = (chapters) => chapters.map((chapter) => chapter.title).join(", ");

/** @param {string} path @param {number} number of the store, from 1 */
function storyOfStore(path, number) {
  const { history } = loadLog(path);
  return storeStory(history, history.stores[number - 1]);
}

test("every sentence holds, in logs of each kind of cycle and of release 1.0.0", () => {
  const small = [TINY, `${TINY} copy_limit=1K`, `${TINY} stress=401`].map((options) =>
    runSample("small.lox", options),
  );
  const asReleased = writeLog(
    readEvents(small[0])
      .filter(({ event }) => event !== "refer" && event !== "end")
      .map((event) => ({ ...event, revision: undefined })),
  );
  const met = new Set();
  for (const path of [stored, subject, asReleased, ...small]) {
    checkCycles(path);
    for (const title of checkStories(path, 100)) met.add(title);
  }
  for (const title of ["Holder reached", "Slot moved", "Slot follows", "Kept", "List dropped"])
    assert.ok(met.has(title), `no story has "${title}"`);
  for (const options of ["policy=projected_survival", "dynamic_selection=off"])
    checkCycles(runSubject(options));
  checkCycles(runSample("demo.lox", "heap_limit=64M"));
});

test("a region from which nothing was copied has no destinations", () => {
  for (const level of ["cycles", "objects"]) {
    const log = loadLog(runLesson("abort", `log_level=${level}`));
    const frame = log.frame(0);
    assert.deepEqual(destinationsOf(log, frame, 0).places, []);
    expectParts(explain(log, frame, 0).outcome, "before any of it was copied");
    expectParts(
      explain(log, frame, 7).outcome,
      level === "objects"
        ? "The copies went to region 12 (4 KiB)."
        : "from it and 2 other regions of its group, taken together",
    );
  }
});

test("a store's story tells that the list was dropped", () => {
  const story = storyOfStore(runLesson("overflow"), 100);
  expectParts(titlesOf(story), "Target moved, Slot updated, List dropped");
  expectParts(story.map(({ text }) => text).join(), "list of region 5 overflowed");
});

test("a story that the limit on events cuts short says so", () => {
  const lines = readFileSync(runLesson("barrier"), "utf8").split(/^/m);
  const fifthPause = lines.flatMap((line, i) => (line.includes('"pause"') ? [i] : []))[4];
  lines.splice(fifthPause + 1, 0, '{"event":"scan_card","card":9}\n'.repeat(1000000));
  const { history } = loadLog(writeText(lines.join("")));
  for (const story of [
    objectStory(history, history.things[100]),
    storeStory(history, history.stores[0]),
  ]) {
    assert.equal(story.at(-1)?.title, "Cut short");
    expectParts(story.at(-1)?.text ?? "", "only up to cycle 4");
  }
});

test("an object has one fate in a compaction", () => {
  const { history } = loadLog(subject);
  const slid = history.things.filter((thing) => thing.events.at(-1)?.slid);
  assert.ok(slid.length > 0);
  for (const thing of slid) {
    const last = objectStory(history, thing).filter((c) => c.cycle === history.cycleCount - 1);
    assert.equal(titlesOf(last), "Moved");
    expectParts(last[0].text, "compaction slides it");
  }
});

test("a story says why there is no dirty card or no update", () => {
  const barrier = runLesson("barrier");
  assert.equal(titlesOf(storyOfStore(barrier, 2)), "Store, Barrier, Overwritten");
  assert.equal(
    titlesOf(storyOfStore(barrier, 101)),
    "Store, Barrier, Holder reached, Slot moved, Target moved, Slot updated, No entry, Still there",
  );
  // The 100th fan is given NULL, which is in no log.
  const story = storyOfStore(runLesson("overflow", "log_level=objects card_list_limit=1000"), 100);
  expectParts(titlesOf(story), "List read, Target moved, Overwritten");
  expectParts(story.at(-1)?.text ?? "", "was not updated", "such as nil");
});

test("phases are named by what they hold", () => {
  /** @param {string} path @param {(cycle: Overview) => unknown} wanted */
  const names = (path, wanted) => {
    const log = loadLog(path);
    return phasesOf(log, log.frame(log.overview.findIndex(wanted))).map(([name]) => name);
  };
  assert.ok(names(stored, (c) => c.copy_bytes).includes("Read roots, copy from them"));
  assert.ok(names(subject, (c) => c.copy_bytes).includes("Read roots"));
  assert.doesNotMatch(names(subject, (c) => c.copy_bytes).join(), /weak/);
  assert.doesNotMatch(names(subject, (c) => c.started).join(), /Choose|copy/);
  const weak = changedLog(subject, (event) => {
    if (event.copy_forward) event.copy_forward.soft_reference_stats.candidates = 1;
  });
  assert.match(names(weak, (c) => c.copy_bytes).join(), /weak/);
});

test("the wait for threads is shown with the phases, where a log has it", () => {
  const log = loadLog(changedLog(subject, (event) => (event.stop_ms = 0.25)));
  assert.deepEqual(phasesOf(log, log.frame(0))[0], ["Wait for threads to stop", 0.25]);
  const old = loadLog(stored);
  assert.doesNotMatch(phasesOf(old, old.frame(0)).join(), /Wait/);
});

test("every sentence holds in a run that pretenures, and the regions account for it all", () => {
  const path = runSurvivors();
  checkCycles(path);
  checkStories(runSurvivors("log_level=objects"), 40);
  const log = loadLog(path);
  const frames = log.overview.map((_, i) => log.frame(i));
  const inRegions = frames.flatMap((f) => f.before.map((_, r) => bytesPretenuredIn(f, r)));
  const total = readCycles(path).at(-1)?.global.pretenured_bytes ?? 0;
  assert.ok(total > log.allocated / 4, "the sample no longer pretenures");
  assert.equal(sumOf(inRegions, Number), total);

  const frame = frames.find((f) => f.pretenured && !f.members.size && f.cycle.kind === "partial");
  assert.ok(frame);
  expectParts(synopsis(frame), "A collection was due: the program had pretenured");
  const lent = frame.before.findIndex((_, region) => bytesPretenuredIn(frame, region));
  expectParts(explain(log, frame, lent).reason, "has pretenured", "keeps no card list");
  frame.cycle.stop_ms = 0.25;
  assert.equal(phasesOf(log, frame)[0][0], "Stop threads, adopt objects");
});

test("sentences fit a full target, and a region that was wrongly left in place", () => {
  const log = loadLog(
    changedLog(runLesson("abort", ""), (event) => {
      if (event.event === "pause") event.regions[1] = [1, 1, 3, 3564, 0, 4];
      if (event.event !== "cycle") return;
      Object.assign(event.collection_set[0], { outcome: "swept", survived_bytes: 246 });
      Object.assign(event.collection_set[1], { reason: "defragment", used_bytes: 3564 });
    }),
  );
  const [wrong, full] = [0, 1].map((region) => explain(log, log.frame(0), region));
  expectParts(wrong.outcome, "(6%;", "expected it to be too full", "That guess was wrong.");
  expectParts(full.reason, "87% full", "when free regions are short");
  assert.doesNotMatch(full.reason, /sparse/);
});

test("an overflow names its region, also if it came beside the program", () => {
  const path = runLesson("overflow", "");
  const beside = changedLog(path, (event, cycle) => {
    if (event.event === "pause" && cycle === 7) event.regions.push([2, 1, 2, 4096, 0, 0, 0, 1]);
    if (event.event === "cycle" && cycle === 7) event.remembered_set.lists_overflowed = 1;
  });
  assert.deepEqual(mishaps(loadLog(path).frame(3))[0].regions, [5]);
  assert.deepEqual(mishaps(loadLog(beside).frame(7))[0].regions, [2]);
});

test("a log that a crash has ended gets a notice, and keeps its last pause", () => {
  const events = readEvents(subject);
  assert.equal(noticeOn(loadLog(subject)), "");
  assert.equal(noticeOn(loadLog(stored)), "");
  expectParts(noticeOn(loadLog(writeLog(events.slice(0, -1)))), "has no end", "crashed");
  for (const whole of [events, readEvents(stored)]) {
    const count = whole.filter(({ event }) => event === "cycle").length;
    const log = loadLog(writeLog(whole.slice(0, whole.findLastIndex((e) => e.kind) - 9)));
    expectParts(noticeOn(log), `ends in the pause of cycle ${count}:`);
    assert.equal(log.history.cycleCount, count - 1);
    const frame = log.frame(count - 1);
    assert.deepEqual(frame.before, loadLog(writeLog(whole)).frame(count - 1).before);
    assert.equal(explain(log, frame, 0).verdict, "Unknown");
  }
});
