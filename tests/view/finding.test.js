// What a reader looks for can be found, and found again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { percent } from "../../examples/view/page/words.js";
import { boxOf, cyclesShown, expectText, openPage, typeNumber, visit } from "./browser.js";
import { pausesOf } from "./claims.js";
import { makePage, readCycles, readEvents, runLesson, runSample, runSubject } from "./logs.js";
import { changedLog, stored, writeLog } from "./logs.js";

const CYCLES = 4000;
/** Their pauses, by the cycle's index. The others take 1 ms. */
const SPIKES = new Map([
  [2717, 90],
  [503, 40],
  [3500, 20],
]);

const barrier = makePage(runLesson("barrier"));
const spiky = (() => {
  const [start] = readEvents(stored);
  const cycle = { event: "cycle", kind: "partial", collection_set: [], regions: [[0, 1, 1, 64]] };
  const cycles = Array.from({ length: CYCLES }, (_, i) => ({
    ...cycle,
    pause_ms: SPIKES.get(i) ?? 1,
  }));
  return makePage(writeLog([start, ...cycles]));
})();

/** The height of the pause's bar in each column of pixels.
 * @param {import("playwright-core").Page} page */
function barHeights(page) {
  return page.locator(".timeline canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const { width, height } = canvas;
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, width, height * 0.4).data ?? [];
    const heights = Array(width).fill(0);
    for (let i = 0; i < pixels.length; i += 4)
      if (pixels[i] < 50 && pixels[i + 3]) heights[(i / 4) % width]++;
    return heights;
  });
}

test("the worst pauses of a long run stand out, and can be reached", async (t) => {
  const page = await openPage(t, spiky);
  assert.equal(new Set((await barHeights(page)).filter(Boolean)).size, SPIKES.size + 1);

  await page.click(".total:has-text('Longest') button");
  assert.deepEqual(await cyclesShown(page), [2718]);
  for (const next of [504, 3501]) {
    await page.keyboard.press("l");
    assert.deepEqual(await cyclesShown(page), [next]);
  }
  await typeNumber(page, ".cycle-number", 1234);
  assert.deepEqual(await cyclesShown(page), [1234]);

  const box = await boxOf(page, ".timeline");
  for (const miss of [-2, 0, 2]) {
    await page.click("[data-action=first]");
    await page.mouse.click(box.x + (box.width * 503.5) / CYCLES + miss, box.y + 9);
    assert.deepEqual(await cyclesShown(page), [504]);
  }
});

test("the timeline zooms around the cycle, and follows it", async (t) => {
  const page = await openPage(t, spiky, { hash: "#cycle=504" });
  await page.click(".zoom-in");
  for (const key of ["+", "+"]) await page.keyboard.press(key);
  await expectText(page, ".window", "cycles 473 to 535");
  const box = await boxOf(page, ".timeline");
  await page.mouse.click(box.x + (box.width * 32.5) / 63, box.y + 9);
  assert.deepEqual(await cyclesShown(page), [505]);
  await page.keyboard.press("End");
  await expectText(page, ".window", "to 4,000");
  for (let i = 0; i < 3; i++) await page.keyboard.press("-");
  assert.equal(await page.innerText(".window"), "");
});

test("each colour of the timeline has one key", async (t) => {
  const page = await openPage(t, makePage(changedLog(stored, (event) => (event.pause_ms = 1))));
  const keys = await page
    .locator(".run-legend .swatch")
    .evaluateAll((swatches) => swatches.map((s) => getComputedStyle(s).backgroundColor));
  const drawn = await page
    .locator(".timeline canvas")
    .evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
      const p = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      const areas = new Map();
      for (let i = 0; i < p.length; i += 4) {
        const colour = `rgb(${p[i]}, ${p[i + 1]}, ${p[i + 2]})`;
        if (p[i + 3] === 255) areas.set(colour, (areas.get(colour) ?? 0) + 1);
      }
      return [...areas].sort((a, b) => b[1] - a[1]).map(([colour]) => colour);
    });
  assert.equal(new Set(keys).size, keys.length);
  const background = "rgb(240, 243, 247)";
  assert.deepEqual(drawn.slice(0, keys.length + 1).sort(), [...keys, background].sort());
});

test("Back returns to the linked place, and to each jump", async (t) => {
  const hash = "#cycle=5&region=0&panel=Pause";
  const page = await openPage(t, barrier, { hash });
  const box = await boxOf(page, ".timeline");
  await page.mouse.click(box.x + (box.width * 7.5) / 11, box.y + 9);
  await page.keyboard.press("ArrowRight");
  await page.click("[data-action=first]");
  for (const number of [9, 5]) {
    await page.goBack();
    await page.getByText(`Cycle ${number} of`).waitFor();
  }
  assert.ok(page.url().endsWith(hash));
  await page.keyboard.press("ArrowLeft");
  await page.goBack();
  await page.getByText("Cycle 5 of").waitFor();
});

test("the address follows play, and a reload shows the same", async (t) => {
  const long = await openPage(t, spiky);
  await long.selectOption(".speed", "20");
  await long.click("[data-action=play]");
  await long.waitForURL(/#cycle=\d{2,}&/);
  await expectText(long, "[data-action=play]", "Stop");
  await long.evaluate(() => dispatchEvent(new Event("blur")));
  const hash = await long.evaluate(() => location.hash);
  assert.ok(hash.startsWith(`#cycle=${await cyclesShown(long)}&`), hash);

  const page = await openPage(t, barrier, { hash: "#cycle=5&panel=Objects" });
  await page.click(".store");
  await page.getByText("joins the card list").first().click();
  await page.selectOption(".colouring", "cards");
  await page.waitForURL(/colour=cards/);
  const shown = await page.innerText("main");
  await page.reload();
  assert.equal(await page.innerText("main"), shown);
  assert.equal(await page.inputValue(".colouring"), "cards");
  await expectText(page, ".map-legend", "0 cards");
});

test("a step of a story shows the list that it speaks of", async (t) => {
  const page = await openPage(t, barrier, { hash: "#cycle=5&store=1&panel=Objects" });
  await page.getByText("Card 0 joins the card list of region 5").click();
  await expectText(page, ".verdict", "Takes survivors");
  await expectText(page, ".panel", "Region 5: 1 object", "After: 1 entry, card 0 (region 0)");
});

test("a region that continues a large object shows it", async (t) => {
  const pauses = pausesOf(stored);
  const index = pauses.findIndex((p) => p.regions.some((r) => p.before(r).kind === 3));
  const leaf = pauses[index].regions.find((r) => pauses[index].before(r).kind === 3);
  const page = await openPage(t, makePage(stored));
  await visit(page, index, `region=${leaf}&panel=Objects`);
  assert.match(await page.innerText(".contents"), /part of .* #\d+$/);
  await page.locator(".thing").first().click();
  await expectText(page, ".story", "Allocated. 8.8 KiB");
});

test("the rate of return before a pause is told from that after it", async (t) => {
  const cycles = readCycles(stored);
  const index = cycles.findIndex(
    (cycle) => cycle.selection?.steps[0]?.[0] === "rate_of_return" && cycle.selection.steps[0][5],
  );
  const { selection, collection_set: set, groups } = cycles[index];
  const [, group, , rate = NaN] = selection?.steps[0] ?? [];
  const now = 1 - (groups.find((g) => g.group === group)?.historical_survival_rate ?? NaN);
  assert.notEqual(percent(rate), percent(now));
  const page = await openPage(t, makePage(stored));
  await visit(page, index, `region=${set.find((m) => m.group === group)?.region}&panel=Survival`);
  await expectText(page, ".reason", `${percent(rate)} before this pause`);
  await expectText(page, ".panel", `${percent(rate)} before ${percent(now)} after`);
});

test("references between objects are drawn, and can be followed", async (t) => {
  const page = await openPage(t, makePage(runLesson("abort")));
  await visit(page, 0, "region=14&after=1&panel=Objects");
  assert.equal(await page.locator(".reference:not(.unsure)").count(), 32);
  await page.getByTitle("#161,").click(); // the last node that was copied
  await page.click(".refers button");
  await expectText(page, ".story", "marked in place in region 4");
});

test("a budget of 0 says why, a mark names its targets, and Help has the words", async (t) => {
  const page = await openPage(t, barrier, { hash: "#cycle=1" });
  await expectText(page, ".no-budget", "no old region could be chosen");
  await visit(page, 3);
  await expectText(page, ".no-budget", "nothing had been allocated");
  await visit(page, 4);
  await expectText(page, ".no-budget", "repay their cost");
  await page.keyboard.press("?");
  const terms = await page.locator("#help dt").allInnerTexts();
  for (const term of ["Nursery", "Age", "Group", "Budget", "Defragment", "Abort", "Overflow"])
    assert.ok(terms.includes(term), term);

  const shared = await openPage(t, makePage(runSubject("return_budget=0")), { hash: "#cycle=5" });
  await expectText(shared, ".no-budget", "7% of the nursery’s", "rounds down to none");

  const path = runLesson("overflow");
  const pauses = pausesOf(path);
  const index = pauses.findIndex((pause) => pause.cycle.mark.finished);
  const [target] = pauses[index].regions.filter((region) => pauses[index].after(region).target);
  const marked = await openPage(t, makePage(path));
  await visit(marked, index, "region=0&panel=Pause");
  await marked.click(".targets button");
  assert.equal(await marked.inputValue(".region-number"), String(target));
  await expectText(marked, ".outcome", "now a defragmentation target");
});

test("every store can be reached, the telling ones first", async (t) => {
  const page = await openPage(t, barrier, { hash: "#cycle=8&panel=Objects" });
  await expectText(page, ".store", "#151", "card 0");
  const seen = new Set();
  for (let i = 0; i < 5; i++) {
    for (const text of await page.locator(".store").allInnerTexts()) seen.add(text);
    await page.getByTitle("More stores").click();
  }
  assert.equal(seen.size, 50);

  const path = runSample("small.lox", "heap_limit=256K region_size=4K log_level=objects");
  const events = readEvents(path);
  const late = events.slice(events.findLastIndex((e) => e.kind)).filter((e) => e.event === "store");
  const small = await openPage(t, makePage(path), { hash: "#cycle=9999&panel=Objects" });
  await expectText(small, ".panel", `${late.length} stores after the last pause`);
  await small.locator(".store").last().click();
  await expectText(small, ".story", "At the end Store.");
});
