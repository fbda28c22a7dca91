// The lessons run in the page as they do natively, and their places are links.
import assert from "node:assert/strict";
import { test } from "node:test";
import { boxOf, cyclesShown, expectText } from "../browser.js";
import { checkCycles } from "../claims.js";
import { lessons } from "../lessons.js";
import { expectParts, plain } from "../logs.js";
import { logOfPage, openPlayground, openTab, outputOf, setsIn, untilIdle } from "./playground.js";
import { workersStarted } from "./playground.js";

/** @import { Locator, Page } from "playwright-core" */

/** The page acts on a new address a moment after the click. @param {Page} page
 * @param {Locator} link */
async function followLink(page, link) {
  const changes = (await link.getAttribute("href")) !== new URL(page.url()).hash;
  await page.evaluate(() => {
    Object(window).followed = false;
    addEventListener("hashchange", () => (Object(window).followed = true), { once: true });
  });
  await link.click();
  if (changes) await page.waitForFunction(() => Object(window).followed);
  await untilIdle(page);
}

for (const lesson of lessons)
  test(`lesson ${lesson.name} runs as it does natively, and links to its places`, async (t) => {
    const page = await openPlayground(t, { hash: `#lesson=${parseInt(lesson.name, 10)}` });
    await untilIdle(page);
    const [text, viewer] = [await boxOf(page, "#lesson-text"), await boxOf(page, ".viewer")];
    assert.ok(text.x + text.width < viewer.x);
    const prose = page.locator("article :is(p, li, h2, h3)");
    assert.doesNotMatch((await prose.allTextContents()).join(), /`|\*\*|\]\(|^#|<\/?details/);

    assert.equal(await page.locator("a.place").count(), lesson.places.length);
    for (const [i, { place, shown }] of lesson.places.entries()) {
      await followLink(page, page.locator("a.place").nth(i));
      await expectText(page, ".pane", ...shown);
      if (!place.has("cycle")) continue;
      assert.deepEqual(await cyclesShown(page), [Number(place.get("cycle"))]);
      await expectText(page, ".panels [aria-pressed=true].tab", place.get("panel") ?? "");
      if (place.has("region"))
        assert.equal(await page.inputValue(".region-number"), place.get("region"));
    }

    for (const summary of await page.locator("article summary").all()) await summary.click();
    assert.equal(await page.locator("a.runs").count(), lesson.commands.length);
    for (const [i, command] of lesson.commands.entries()) {
      await followLink(page, page.locator("a.runs").nth(i));
      const native = command.run();
      /** @param {string} output */
      const masked = (output) => plain(output.replace(/0x\w+/g, "0x"));
      assert.equal(masked(await outputOf(page)), masked(native.output + native.errors));
      // A native log is that of the last heap.
      assert.deepEqual(setsIn(await logOfPage(page, -1)), setsIn(native.log));
    }
    if (lesson.name === "8-policy.md")
      for (const heap of [0, 1, 2]) checkCycles(await logOfPage(page, heap));
  });

test("a lesson runs once for all of its places, and Back returns to the last", async (t) => {
  const page = await openPlayground(t);
  await openTab(page, "lessons");
  await untilIdle(page);
  const links = page.locator("a.place");
  await followLink(page, links.nth(0));
  const [first] = await cyclesShown(page);
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await cyclesShown(page), [first + 1]);
  await followLink(page, links.nth(0));
  assert.deepEqual(await cyclesShown(page), [first]);
  await followLink(page, links.nth(3));
  await page.evaluate(() => history.back());
  await page.getByText(`Cycle ${first} of`).waitFor();
  assert.equal(await workersStarted(page), 1);

  await page.selectOption("#lesson-menu", "4");
  await page.getByText("Lesson 4 ·").waitFor();
  expectParts((await page.textContent("article")) ?? "", "4. Abort", "copy_limit=12K");
});
