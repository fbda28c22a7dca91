// What the page says about every lesson is checked against that lesson's log, and so is each place
// that a lesson's text points to.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { expectText, follow, openPage } from "./browser.js";
import { checkCycles, checkStories } from "./claims.js";
import { logOf, makePage, readCycles, runLogged, sourceFolder } from "./logs.js";

const lessonsFolder = join(sourceFolder, "docs/lessons");

/** For each item under "Look at", what its place must show for the item's words to be true. The
 * contest's places are in heaps of which only the playground keeps the logs.
 * @type {Record<string, string[][]>} */
const SHOWN = {
  "1-ageing.md": [
    ["took 24 regions and freed 24 regions"],
    ["copied 32 objects", "Before: age 1", "The copies went to region 13", "Region 9: 32 objects"],
    ["age 2 · 100% full", "Passed over"],
    ["Before: age 2", "After: age 3", "Passed over"],
  ],
  "2-barrier.md": [
    ["1 dirty and 0 remembered cards, copied 1 object", "Dirty card.", "Slot updated."],
    ["0 dirty and 1 remembered cards, copied 1 object", "Card list before: 1 entry, card 0"],
    ["Passed over", "past the nursery", "0 (region 0)"],
    ["1 dirty and 0 remembered cards, copied 1 object", "50 stores before", "Target moved."],
  ],
  "3-choosing.md": [
    ["Passed over", "Return budget: 0"],
    ["ended the global mark", "0% actual", "100% after"],
    ["Chosen: rate of return", "None of its 4 KiB survived"],
    ["Chosen: rate of return", "Objects copied 256"],
    ["Chosen: core sample", "4 KiB of its 4 KiB survived"],
  ],
  "4-abort.md": [
    ["copied 96 objects", "marked 160 objects", "Region 14: 32 objects"],
    ["freed 7 regions", "None of its 4 KiB survived", "in regions 0, 1, 2, 3 and 4"],
  ],
  "5-overflow.md": [
    ["Passed over", "age 1", "Card list: none, as it overflowed"],
    ["Passed over", "still rebuilding", "being rebuilt; so far 5 entries"],
    ["ended the global mark", "Its card list is accurate again", "After: 5 entries"],
  ],
  "6-marking.md": [
    ["Passed over", "past the nursery", "Return budget: 0"],
    ["brought the marked bytes to 24 KiB.", "It is marking"],
    ["ended the global mark and freed 4 regions", "Region 4: 32 objects"],
  ],
  "7-mistakes.md": [
    ["None of its 128 B survived", "0 stores before the pause"],
    ["The log has no end", "Cycle 3 of 3"],
    ["The log holds no cycle"],
  ],
};

for (const name of readdirSync(lessonsFolder).filter((file) => /^\d/.test(file))) {
  const text = readFileSync(join(lessonsFolder, name), "utf8");
  const commands = [...text.matchAll(/^\$ (?:VLHGC_OPTIONS=(\S+) )?build\/(\S+)( [a-z]+)?/gm)];
  const small = !/choosing|policy/.test(name);
  const logs = commands.map(([, options = "", program, argument]) => {
    const args = argument ? [argument.trim()] : [];
    return runLogged(program, `${options} ${small ? "log_level=objects" : ""}`, ...args).log;
  });

  test(`all that is said of lesson ${name} is in its logs`, () => {
    assert.ok(logs.length > 0);
    for (const log of logs) checkCycles(log);
    if (small) for (const log of logs) checkStories(log);
  });

  test(`each item of lesson ${name} has a place, which shows it`, async (t) => {
    const items = /## Look at\n\n(.*?)\n\n/s.exec(text)?.[1].split(/^- /m).slice(1) ?? [];
    const places = items.map((item) => /`(#\S+)`/.exec(item)?.[1] ?? assert.fail(item));
    if (name === "8-policy.md") return assert.equal(places.length, 4);
    assert.equal(places.length, SHOWN[name].length);
    /** @type {import("playwright-core").Page[]} */
    const pages = [];
    for (const [i, hash] of places.entries()) {
      const run = Number(new URLSearchParams(hash.slice(1)).get("run") ?? 1) - 1;
      const page = (pages[run] ??= await openPage(t, makePage(logs[run])));
      await follow(page, hash);
      await expectText(page, ".pane", ...SHOWN[name][i]);
    }
  });
}

test("the rows of a lesson name their cycles", () => {
  const { log, output } = runLogged("lesson-barrier");
  const cycles = readCycles(log);
  const rows = [...output.matchAll(/^ *(\d+) {2}\D.*?(\d+) +(\d+) +(\d+)$/gm)];
  assert.ok(rows.length >= 4);
  for (const [, number, ...counts] of rows) {
    const work = cycles[Number(number) - 1].copy_forward;
    assert.deepEqual(counts.map(Number), [
      work.dirty_cards,
      work.remembered_cards,
      work.copy_objects,
    ]);
  }
});

test("the manual's commands name samples that exist, and runs that differ", () => {
  const manual = readFileSync(join(sourceFolder, "docs/viewer.md"), "utf8");
  const [, options, sample] =
    /VLHGC_OPTIONS=(\S+)\s+\\\s+build\/vlhgc-lox (\S+)/.exec(manual) ?? [];
  const log = logOf("vlhgc-lox", options.replace(/log=[^,]*,/, ""), join(sourceFolder, sample));
  assert.ok(readCycles(log).length >= 10);

  const [, first, second, program] = /in (\w+) (\w+); do\n.* build\/(\S+)/.exec(manual) ?? [];
  const [a, b] = [first, second].map((policy) =>
    readCycles(logOf(program, `policy=${policy}`)).reduce(
      (sum, { copy_forward: work }) => sum + work.copy_bytes + work.scan_bytes,
      0,
    ),
  );
  assert.ok(b > 2 * a);
});
