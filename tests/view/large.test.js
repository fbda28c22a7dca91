// A log of 10,000 cycles and 2,000 regions. The page is quick because its work for one cycle does
// not grow with the run, so that work is what is checked. The times are only reported.
import assert from "node:assert/strict";
import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { expectText, openPage, visit } from "./browser.js";
import { folder, makePage, readEvents, runSubject } from "./logs.js";

const CYCLES = 10000;
const REGIONS = 2000;
const TAKEN = 24;
const REGION_BYTES = 1 << 20;

/** Repeats a real cycle, with made-up regions. Returns the last rows of the map.
 * @param {string} path @param {number} seed */
function writeLargeLog(path, seed) {
  /** @param {number} limit */
  const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  /** @param {object} event */
  const write = (event) => appendFileSync(path, `${JSON.stringify(event)}\n`);
  /** @param {number} region */
  const oldRow = (region) => [
    region,
    1,
    1 + random(24),
    random(REGION_BYTES),
    0,
    0,
    2 + random(90),
  ];
  const events = readEvents(runSubject());
  const model = events.find((event) => event.selection?.steps.length);
  const rows = Array.from({ length: REGIONS }, (_, region) => oldRow(region));
  write({ ...events[0], region_bytes: REGION_BYTES, max_age: 24, log_level: "cycles" });
  write({ event: "pause", regions: rows });
  for (let i = 0; i < CYCLES; i++) {
    const taken = Array.from({ length: TAKEN }, (_, j) => 1 + ((i * TAKEN + j) % (REGIONS - 1)));
    write({ event: "pause", regions: taken.map((region) => [region, 1, 0, REGION_BYTES, 0, 1]) });
    write({
      ...model,
      start_ms: i * 10,
      pause_ms: random(5000) / 1000,
      collection_set: taken.map((region) => {
        return { ...model.collection_set[0], region, survived_bytes: random(REGION_BYTES) };
      }),
      regions: taken.map((region) => (rows[region] = oldRow(region))),
    });
  }
  return rows;
}

test("a long run of a large heap stays quick", async (t) => {
  const seed = Number(BigInt(process.env.VLHGC_SEED ?? Date.now()) % 2147483646n);
  t.diagnostic(`VLHGC_SEED=${seed}`);
  const log = join(folder, "large.jsonl");
  const rows = writeLargeLog(log, seed + 1);
  const times = [performance.now()];
  const path = makePage(log);
  times.push(performance.now());
  const page = await openPage(t, path);
  await expectText(page, ".cycle", "Cycle 1 of 10,000");
  times.push(performance.now());
  assert.ok(statSync(path).size < statSync(log).size / 10);

  // Region 0 was last written in the first line, and region 1000 some blocks ago.
  for (const region of [0, 1000]) {
    await visit(page, CYCLES - 1, `region=${region}`);
    await expectText(page, ".facts", `age ${rows[region][2]} `, ` ${rows[region][6]} entries`);
  }

  const work = await page.evaluate(() => {
    const parse = JSON.parse;
    let lines = 0;
    JSON.parse = (text) => (lines++, parse(text));
    const presses = ["PageUp", "ArrowLeft"].map((key) => {
      const start = performance.now();
      for (let i = 0; i < 15; i++)
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      return Math.round((performance.now() - start) / 15);
    });
    return { presses, lines, elements: document.querySelectorAll("*").length };
  });
  await expectText(page, ".cycle", "Cycle 2,485 of");
  assert.ok(work.lines / 15 < CYCLES / 25, `${work.lines} lines were read for 15 jumps`);
  assert.ok(work.elements < 500, `the page has ${work.elements} elements`);

  const [logSize, pageSize] = [log, path].map((file) => (statSync(file).size / 2 ** 20).toFixed(1));
  const [making, opening] = [1, 2].map((i) => Math.round(times[i] - times[i - 1]));
  t.diagnostic(`log ${logSize} MiB, page ${pageSize} MiB, made in ${making} ms`);
  t.diagnostic(`opens in ${opening} ms, jumps in ${work.presses.join(" ms, steps in ")} ms`);
});
