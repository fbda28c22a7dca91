// What the page says about every lesson is checked against that lesson's log, and so is each place
// that a lesson's text points to.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { expectText, follow, openPage } from "./browser.js";
import { checkCycles, checkStories } from "./claims.js";
import { lessons } from "./lessons.js";
import { logOf, makePage, readCycles, runLogged, sourceFolder } from "./logs.js";

for (const { name, logsObjects, commands, places } of lessons) {
  const logs = commands.map((command) => command.run().log);

  test(`all that is said of lesson ${name} is in its logs`, () => {
    assert.ok(logs.length > 0);
    for (const log of logs) checkCycles(log);
    if (logsObjects) for (const log of logs) checkStories(log);
  });

  // Only the playground keeps the logs of several heaps, so its tests visit those.
  if (places.some(({ place }) => place.has("heap"))) continue;
  test(`each item of lesson ${name} has a place, which shows it`, async (t) => {
    /** @type {import("playwright-core").Page[]} */
    const pages = [];
    for (const { place, shown } of places) {
      const run = Number(place.get("run") ?? 1) - 1;
      const page = (pages[run] ??= await openPage(t, makePage(logs[run])));
      await follow(page, `#${place}`);
      await expectText(page, ".pane", ...shown);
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
