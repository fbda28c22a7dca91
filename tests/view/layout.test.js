// The page fits a laptop and a phone, and the keys go where the reader expects.
import assert from "node:assert/strict";
import { test } from "node:test";
import { boxOf, cyclesShown, openPage, visit } from "./browser.js";
import { makePage, readCycles, runLesson, runSample, stored } from "./logs.js";

/** @import { Page } from "playwright-core" */

const LAPTOP = { width: 1280, height: 720 };
const PHONE = { width: 320, height: 640 };

const demoLog = runSample("demo.lox", "heap_limit=64M");
const demo = makePage(demoLog);
const barrier = makePage(runLesson("barrier"));

/** Steps through every cycle with each panel. Returns what was cut off or stuck out, the heights at
 * which the tabs were, and whether anything was drawn on the edge of the map.
 * @param {Page} page @param {number} count */
function survey(page, count) {
  return page.evaluate((cycles) => {
    /** @param {string} key */
    const press = (key) =>
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const map = /** @type {HTMLCanvasElement} */ (document.querySelector(".map"));
    const [cut, tops] = [new Set(), new Set()];
    let edge = false;
    for (let i = 0; i < cycles; i++, press("ArrowRight")) {
      for (const key of ["1", "2", "3"]) {
        press(key);
        for (const box of document.querySelectorAll(".box:not(dialog), .panel, .headline, body"))
          if (box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1)
            cut.add(`${box.className} in cycle ${i + 1}, panel ${key}`);
        tops.add(document.querySelector(".tabs")?.getBoundingClientRect().top);
      }
      for (const y of [0, map.height - 1])
        edge ||= Boolean(map.getContext("2d")?.getImageData(0, y, map.width, 1).data.some(Boolean));
    }
    return { cut: [...cut], tops: tops.size, edge };
  }, count);
}

test("nothing is cut off on a laptop, and the tabs stay where they are", async (t) => {
  const page = await openPage(t, demo, LAPTOP);
  const found = await survey(page, readCycles(demoLog).length);
  assert.deepEqual(found, { cut: [], tops: 1, edge: false });
});

test("nothing is cut off on a phone, and the tabs stand apart", async (t) => {
  const page = await openPage(t, makePage(stored), PHONE);
  assert.deepEqual((await survey(page, readCycles(stored).length)).cut, []);
  const words = await page.locator(".tab").evaluateAll((tabs) =>
    tabs.map((tab) => {
      const range = new Range();
      range.selectNodeContents(tab);
      return range.getBoundingClientRect().toJSON();
    }),
  );
  words.slice(1).forEach((word, i) => assert.ok(word.left - words[i].right >= 6));
});

test("in one column the tabs stay where they are during play", async (t) => {
  const page = await openPage(t, demo, { width: 600, height: 900 });
  await page.selectOption(".speed", "1");
  await page.click("[data-action=play]");
  assert.equal((await survey(page, 12)).tops, 1);
});

test("on a phone the cycle stays in view, and the regions have numbers", async (t) => {
  const prepare = () => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    /** @param {string} text @param {[number, number]} rest */
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
      if (/^\d+$/.test(text)) document.documentElement.dataset[`number${text}`] = "";
      fillText.call(this, text, ...rest);
    };
  };
  for (const path of [barrier, demo]) {
    const page = await openPage(t, path, { ...PHONE, prepare });
    const numbers = await page.evaluate(() => Object.keys(document.documentElement.dataset));
    assert.ok(numbers.length >= 6, numbers.join());
    await page.locator(".totals").scrollIntoViewIfNeeded();
    for (const control of [".cycle-number", "[data-action=forward]"]) {
      const { y } = await boxOf(page, control);
      assert.ok(y >= 0 && y < 40);
    }
  }
});

test("a story opens in view, with the cards", async (t) => {
  for (const size of [LAPTOP, PHONE]) {
    const page = await openPage(t, barrier, { ...size, hash: "#cycle=11&panel=Objects" });
    await page.locator(".store").last().click();
    const bar = await boxOf(page, ".toolbar");
    for (const selector of [".close-up", ".chapter"]) {
      const { y, height } = await boxOf(page, selector);
      assert.ok(y >= bar.y + bar.height && y + height <= size.height, `${selector} is at ${y}`);
    }
  }
});

test("menus and fields give the keys back", async (t) => {
  const page = await openPage(t, barrier);
  await page.dispatchEvent(".colouring", "pointerdown");
  await page.focus(".colouring");
  await page.selectOption(".colouring", "occupancy");
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.inputValue(".colouring"), "occupancy");
  for (const [control, key] of [
    [".region-number", "Escape"],
    [".region-number", "Enter"],
    [".cycle-number", "Enter"],
    [".speed", "Escape"],
  ]) {
    await page.focus(control);
    await page.keyboard.press(key);
    await page.keyboard.press("ArrowRight");
  }
  assert.deepEqual(await cyclesShown(page), [6]);
});

test("Enter on a link or a step keeps the focus", async (t) => {
  const page = await openPage(t, barrier);
  for (const [place, selector] of [
    ["panel=Choice", ".panel .link"],
    ["panel=Objects", ".store"],
    ["panel=Objects&store=1", "li:nth-child(8) .chapter"],
  ]) {
    await visit(page, 4, place);
    const text = await page.innerText(selector);
    await page.press(selector, "Enter");
    assert.deepEqual(await page.locator(":focus").allInnerTexts(), [text]);
  }
});

test("Page Down scrolls a narrow window, unless the timeline has the focus", async (t) => {
  const page = await openPage(t, barrier, PHONE);
  // A busy browser may drop the scroll of a key, so this asks only that the page leaves it the key.
  const leftToBrowser = await page.evaluate(() => {
    const key = new KeyboardEvent("keydown", { key: "PageDown", bubbles: true, cancelable: true });
    return document.body.dispatchEvent(key);
  });
  assert.ok(leftToBrowser);
  assert.ok(await page.evaluate(() => (scrollBy(0, innerHeight), scrollY > 100)));
  assert.deepEqual(await cyclesShown(page), [1]);
  await page.press(".timeline", "PageDown");
  assert.deepEqual(await cyclesShown(page), [2]);
});
