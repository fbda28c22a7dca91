// Two logs side by side.
import assert from "node:assert/strict";
import { test } from "node:test";
import { rounded, size } from "../../examples/view/page/words.js";
import { boxOf, cyclesShown, expectText, openPage, typeNumber, visit } from "./browser.js";
import { makePage, readCycles, readEvents, runLesson, writeLog } from "./logs.js";

const whole = runLesson("choosing", "");
const other = runLesson("choosing", "policy=nursery_only");
const events = readEvents(whole);
/** The same program, but only its first 30 cycles. */
const short = writeLog([
  ...events.slice(0, events.findIndex((event) => event.global?.gc_count === 30) + 1),
  { event: "end" },
]);

/** @param {string} path */
const copiedIn = (path) => readCycles(path).reduce((sum, c) => sum + c.copy_forward.copy_bytes, 0);
/** @param {string} path */
const allocatedIn = (path) => readCycles(path).at(-1)?.global.allocated_bytes ?? NaN;

test("they move together, by the bytes allocated", async (t) => {
  const page = await openPage(t, makePage(whole, other));
  await visit(page, 98);
  await page.keyboard.press("ArrowRight");
  const [a, b] = await cyclesShown(page);
  assert.equal(a, 100);
  assert.equal(
    readCycles(other)[b - 1].global.allocated_bytes,
    readCycles(whole)[a - 1].global.allocated_bytes,
  );
  await page.keyboard.press("End");
  assert.deepEqual(await page.locator(".notice").allInnerTexts(), ["", ""]);
});

test("the totals have ratios, and lead to where the runs part", async (t) => {
  const page = await openPage(t, makePage(whole, other));
  const [a, b] = [whole, other].map(copiedIn);
  await expectText(page, ".totals", "Run time A", `Allocated A ${size(allocatedIn(whole))}`);
  await expectText(page, ".totals", `Copied A ${size(a)} B ${size(b)} × ${rounded(b / a)} `);
  const sets = [whole, other].map((path) =>
    readCycles(path).map((cycle) => cycle.collection_set.map((member) => member.region).join()),
  );
  const parting = sets[0].findIndex((set, i) => set !== sets[1][i]) + 1;
  await page.click(".comparison button");
  assert.deepEqual(await cyclesShown(page), [parting, parting]);
  await expectText(await openPage(t, makePage(whole, whole)), ".comparison", "same work");
});

test("a run that has ended says so, and unequal totals are compared by the byte", async (t) => {
  const page = await openPage(t, makePage(whole, short));
  assert.equal(await page.innerText(".pane:last-child .notice"), "");
  await page.click("[data-action=last]");
  const [a, b] = [whole, short].map(allocatedIn);
  await expectText(page, ".pane:last-child .notice", `ended, at ${size(b)}`, `is at ${size(a)}`);
  const ratio = copiedIn(short) / b / (copiedIn(whole) / a);
  await expectText(page, ".totals", `× ${rounded(ratio)}*`, "per byte allocated");
});

test("a tab, a region or a reload moves neither run", async (t) => {
  const page = await openPage(t, makePage(short, whole));
  await page.keyboard.press("o");
  await typeNumber(page, ".cycle-number", 200);
  const last = page.locator(".pane").last();
  await page.locator(".tab", { hasText: "Pause" }).first().click();
  await page
    .locator(".map")
    .first()
    .click({ position: { x: 60, y: 40 } });
  await typeNumber(page, ".pane:last-child .region-number", 7);
  assert.deepEqual(await cyclesShown(page), [30, 200]);
  await page.waitForURL(/region2=7/);
  await page.reload();
  assert.deepEqual(await cyclesShown(page), [30, 200]);
  assert.equal(await last.locator(".region-number").inputValue(), "7");
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await cyclesShown(page), [30, 201]);
});

test("runs of different sizes share every scale", async (t) => {
  const page = await openPage(t, makePage(runLesson("ageing", ""), whole));
  const [first, second] = await page.locator(".captions").allInnerTexts();
  assert.match(first, /Old: to \d\d/);
  assert.equal(first, second);
  const regions = [];
  for (const pane of [".pane:first-child", ".pane:last-child"]) {
    const { width } = await boxOf(page, `${pane} .map`);
    await page.click(`${pane} .map`, { position: { x: width / 3, y: 32 } });
    regions.push(await page.inputValue(`${pane} .region-number`));
  }
  assert.ok(Number(regions[0]) > 5);
  assert.equal(regions[0], regions[1]);
});
