// Drives the page as a reader would, and holds what it says against the log.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { unpack } from "../../examples/view/page/unpack.js";
import { size } from "../../examples/view/page/words.js";
import { expectText, openPage, visit } from "./browser.js";
import { loadLog, makePage, readCycles, readEvents, runSubject, stored } from "./logs.js";
import { writeText } from "./logs.js";

const fresh = runSubject();
const cycles = readCycles(stored);

/** @param {number} bytes */
const spelled = (bytes) => size(bytes).replace(/\s/, " ");

/** @param {(cycle: Cycle) => unknown} wanted */
function indexWhere(wanted) {
  const index = cycles.findIndex(wanted);
  assert.ok(index >= 0, `the log has no cycle where ${wanted}`);
  return index;
}

test("packing loses nothing", () => {
  const { data } = loadLog(fresh);
  const lines = data.cycles.flatMap((block) => unpack(String(block), data.phrases));
  assert.deepEqual(
    lines.filter((line) => !line.startsWith('{"event":"map"')),
    readFileSync(fresh, "utf8").match(/^{"event":"(pause|cycle)".*\n/gm),
  );
});

test("keys, buttons and the timeline step, scrub and play", async (t) => {
  const page = await openPage(t, makePage(stored));
  /** @param {number} number */
  const expectCycle = (number) => expectText(page, ".cycle", `Cycle ${number} of ${cycles.length}`);
  const steps = { ArrowLeft: 1, ArrowRight: 2, End: cycles.length, Home: 1 };
  for (const [key, number] of Object.entries(steps)) {
    await page.keyboard.press(key);
    await expectCycle(number);
  }
  await page.click("[data-action=forward]");
  await expectCycle(2);

  const box = await page.locator(".timeline").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + 1, box.y + 9);
  await page.mouse.down();
  await page.mouse.move(box.x + (box.width * 6.5) / cycles.length, box.y + 9);
  await page.mouse.up();
  await expectCycle(7);

  await page.selectOption(".speed", "200");
  await page.keyboard.press(" ");
  await page.getByText(`Cycle ${cycles.length} of`).waitFor();
  await expectText(page, "[data-action=play]", "Play");
});

test("a click or the keys select a region, and the colours change", async (t) => {
  const page = await openPage(t, makePage(stored));
  await visit(page, 8, "region=9");
  await page.click(".map", { position: { x: 16, y: 40 } });
  assert.equal(await page.inputValue(".region-number"), "0");
  await page.keyboard.press("Shift+ArrowRight");
  assert.equal(await page.inputValue(".region-number"), "1");
  await page.waitForURL(/#cycle=9&region=1&/);

  const pictures = new Set();
  for (const key of ["c", "c", "c", "t"]) {
    await page.keyboard.press(key);
    const map = page.locator(".map");
    pictures.add(await map.evaluate((c) => /** @type {HTMLCanvasElement} */ (c).toDataURL()));
  }
  assert.equal(pictures.size, 4);
});

for (const [name, path] of Object.entries({ stored, fresh })) {
  test(`the reasons of the ${name} log are those that it records`, async (t) => {
    const page = await openPage(t, makePage(path));
    const seen = new Set();
    for (const [index, cycle] of readCycles(path).entries()) {
      for (const member of cycle.collection_set) {
        const { region, reason, group, outcome, eden, survived_bytes: survived } = member;
        const kind = [reason, outcome, eden, survived > 0].join();
        if (seen.has(kind)) continue;
        seen.add(kind).add(reason).add(outcome);
        await visit(page, index, `region=${region}`);
        const said = reason === "global" ? "whole heap" : reason.replaceAll("_", " ");
        await expectText(page, ".verdict", `Chosen: ${said}`);
        const found = survived ? spelled(survived) : "None";
        await expectText(page, ".outcome", `${found} of its ${spelled(member.used_bytes)}`);

        const step = cycle.selection?.steps.find(([pass, g]) => pass === reason && g === group);
        if (step) await expectText(page, ".reason", ...stepPhrases(step));
      }
    }
    for (const wanted of ["nursery", "rate_of_return", "core_sample", "global", "aborted", "swept"])
      assert.ok(seen.has(wanted), `the log has no ${wanted}`);
  });

  test(`one store and one object are followed in the ${name} log`, async (t) => {
    const page = await openPage(t, makePage(path));
    const events = readEvents(path);
    const store = events.find((event) => event.event === "store");
    const card = Math.floor(store.slot / events[0].card_bytes);
    const type = events.findLast((event) => event.event === "type").name;
    assert.match(type, /<img/);
    const earlier = events.slice(0, events.indexOf(store));
    const target = `${type} #${earlier.filter((event) => event.event === "allocate").length}`;
    const titles = async () => (await page.locator(".story b").allInnerTexts()).join("").trim();

    await visit(page, 1, "panel=Objects");
    await page.click(".store");
    // What comes later depends on when the policy takes the holder's region.
    const told =
      "Store. Barrier. Dirty card. Target moved. Slot updated. Card list. " +
      "List read. Target moved. Slot updated. Card list.";
    assert.equal((await titles()).slice(0, told.length), told);
    await expectText(page, ".story", `dirties card ${card}.`, target);
    await page.getByText("List read").click();
    await expectText(page, ".cycle", "Cycle 3 ");
    await expectText(page, ".card-list", `before: 1 entry, card ${card} (region`);

    await page.getByTitle(`${target},`).click();
    assert.match(await titles(), /^Allocated\. (Moved\. ){2,}Dead\.$/);
    assert.equal(await page.locator("img").count(), 0);
  });

  test(`every statistic of the ${name} log is explained, and every panel opens`, async (t) => {
    const page = await openPage(t, makePage(path));
    const all = readCycles(path);
    const everything = await page.evaluate((count) => {
      const keys = Array.from({ length: count }, () => ["1", "2", "3", "5", "ArrowRight"]).flat();
      return keys.map((key) => {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        return document.querySelector("main")?.textContent;
      });
    }, all.length);
    assert.doesNotMatch(everything.join(), /undefined|NaN|Infinity|\?/);
    await expectText(page, ".cycle", `Cycle ${all.length} `);
    await visit(page, all.length - 1, "panel=Statistics");
    for (const summary of (await page.locator("summary").all()).slice(0, 5)) await summary.click();
    await page.getByText("after_sweep.free_bytes").waitFor();
    const unexplained = page.locator(".field:has(.note:empty) code");
    assert.deepEqual(await unexplained.allInnerTexts(), []);
    await expectText(page, ".panel", `gc_count ${all.length} Pauses of every kind`);
  });
}

/** @param {Choice["steps"][number]} step */
function stepPhrases([pass, , regions, rate, left, granted]) {
  return pass === "core_sample"
    ? [`has ${regions} of the`, `got ${granted} of the ${left} region`]
    : [
        `budget of ${left} × ${Number(rate.toPrecision(3))}`,
        `${granted} of the group’s ${regions}`,
      ];
}

test("a region that is passed over says why", async (t) => {
  const page = await openPage(t, makePage(stored));
  const holder = cycles[0].collection_set.find((member) => member.pinned);
  await visit(page, 1, `region=${holder?.region}`);
  await expectText(page, ".region", "Passed over", "pinned object");

  const overflow = indexWhere((cycle) => cycle.remembered_set.lists_overflowed);
  const lines = readEvents(stored).filter((event) => event.event === "cycle");
  const [popular] = lines[overflow].regions.find((/** @type {number[]} */ row) => row[7] === 1);
  await visit(page, overflow, "panel=Pause");
  await expectText(page, ".panel", "Overflow", `that of region ${popular}`);
  await visit(page, overflow + 1, `region=${popular}`);
  await expectText(page, ".region", "Passed over", "card list overflowed");
});

test("survival, aborts and the mark show the log's figures", async (t) => {
  const page = await openPage(t, makePage(stored));
  const abort = indexWhere((cycle) => cycle.copy_forward.aborted);
  await visit(page, abort, "panel=Pause");
  await expectText(page, ".mishap", `after ${spelled(cycles[abort].copy_forward.copy_bytes)}`);

  const marking = indexWhere((cycle) => cycle.mark.phase === "marking" && cycle.mark.marked_bytes);
  const { marked_bytes: marked, expected_bytes: expected } = cycles[marking].mark;
  await visit(page, marking, "panel=Pause");
  await expectText(page, ".panel", `${spelled(marked)} of about ${spelled(expected)}`);

  await visit(page, abort, "panel=Survival");
  const [eden] = cycles[abort].groups;
  const [predicted, actual] = [
    eden.projected_live_bytes_before_collect_in_collected_set,
    eden.measured_live_bytes_after_collect_in_collected_set,
  ].map((bytes) => (100 * bytes) / eden.measured_live_bytes_before_collect_in_collected_set);
  const expectedRow = `${Math.round(predicted)}% predicted ${Math.round(actual)}% actual`;
  await expectText(page, ".pair", expectedRow);
});

test("a cut-off log opens, with or without a cycle", async (t) => {
  const text = readFileSync(stored, "utf8");
  const cut = await openPage(t, makePage(writeText(text.slice(0, -100))));
  await expectText(cut, ".headline", "cut off in line");
  for (const key of ["End", "1", "2", "3", "4", "5"]) {
    await cut.keyboard.press(key);
    await expectText(cut, "h2", `Cycle ${cycles.length} of`, "Unfinished pause");
    assert.doesNotMatch(await cut.innerText("main"), /undefined|NaN|\?/);
  }
  const page = await openPage(t, makePage(writeText(text.slice(0, text.indexOf('"pause"')))));
  for (const key of ["End", " ", "Shift+ArrowDown", "5", "l", "+", "t"])
    await page.keyboard.press(key);
  await expectText(page, ".notice", "holds no cycle");
});
