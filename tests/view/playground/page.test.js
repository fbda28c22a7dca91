// The page is small, needs nothing else, and fits any screen.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { boxOf } from "../browser.js";
import { CHURN, openPlayground, openTab, playgroundPath, press } from "./playground.js";
import { typePolicy, typeProgram, untilIdle } from "./playground.js";

/** @import { AddressInfo } from "node:net" */

test("the page is at most 3 MB", (t) => {
  const { size } = statSync(playgroundPath);
  t.diagnostic(`${size} bytes`);
  assert.ok(size <= 3e6);
});

test("a static host is asked for the page and nothing else, even by a policy", async (t) => {
  /** @type {(string | undefined)[]} */
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.setHeader("Content-Type", "text/html").end(readFileSync(playgroundPath));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const host = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`;

  const expected = /Content.Security.Policy|\/asked/;
  const page = await openPlayground(t, { expected }, `${host}/course/lab.html`);
  await typeProgram(page, CHURN);
  assert.equal(await press(page, "run"), "24000\n");
  await typePolicy(
    page,
    `const request = new XMLHttpRequest();
    request.open("GET", "${host}/asked", false);
    try { request.send(); } catch { console.log("refused"); }
    try { importScripts("${host}/asked"); } catch { console.log("refused"); }
    function policy(heap) { return heap.regions; }`,
  );
  assert.equal(await press(page, "run-policy"), "refused\nrefused\n24000\n");
  assert.deepEqual(requests, ["/course/lab.html"]);
});

for (const [screen, width, height] of /** @type {const} */ ([
  ["phone", 320, 640],
  ["laptop", 1280, 720],
  ["projector", 1920, 1080],
]))
  test(`nothing sticks out on a ${screen}, and a run comes into view`, async (t) => {
    const page = await openPlayground(t, { width, height });
    const stickingOut = () =>
      page
        .locator("body, .box:not(dialog), .sheet, .panel")
        .evaluateAll((boxes) =>
          boxes.filter((b) => b.scrollWidth > b.clientWidth + 1).map((b) => b.id + b.className),
        );
    await typeProgram(page, CHURN);
    for (let run = 0; run < 2; run++) {
      await press(page, "run");
      assert.deepEqual(await stickingOut(), []);
      for (const part of ["#bench pre", ".toolbar"]) {
        const box = await boxOf(page, part);
        assert.ok(box.y >= 0 && box.y + box.height <= height, `${part} is at ${box.y}`);
      }
    }
    await openTab(page, "lessons");
    await untilIdle(page);
    assert.deepEqual(await stickingOut(), []);
  });

test("a laptop shows a lesson, the map and the panel of its place at once", async (t) => {
  const page = await openPlayground(t, { width: 1280, height: 720, hash: "#lesson=2" });
  await untilIdle(page);
  const parts = ["#lesson-text", ".map", ".panel"];
  const [text, map, panel] = await Promise.all(parts.map((part) => boxOf(page, part)));
  assert.ok(text.x + text.width < map.x && map.x + map.width < panel.x && panel.y < 360);
});

test("in one column, a lesson's link brings its region and its panel into view", async (t) => {
  for (const [width, height] of [
    [375, 700],
    [1024, 768],
  ]) {
    const hash = "#lesson=5&cycle=5&region=5&panel=Objects";
    const page = await openPlayground(t, { width, height, hash });
    await untilIdle(page);
    for (const part of [".cycle-number", ".reason", ".contents"]) {
      const box = await boxOf(page, part);
      assert.ok(box.y >= 0 && box.y + box.height <= height, `${part} is at ${box.y}`);
    }
  }
});

test("long lines wrap, and their numbers stay with them", async (t) => {
  const page = await openPlayground(t, { width: 375, height: 700 });
  const lines = [`// ${"some words ".repeat(30)}`, "", `\tprint "${"x".repeat(200)}";`];
  await typeProgram(page, `${`${lines.join("\n")}\n`.repeat(9)}print nil.field;\n`);
  await press(page, "run", "Failed");
  const [text, copy] = await page
    .locator("#program .paper > *")
    .evaluateAll((all) => all.map((e) => [e.scrollWidth - e.clientWidth, e.scrollHeight]));
  assert.deepEqual(copy, text);
  assert.equal(text[0], 0);
  assert.equal(await page.textContent("#program .mark"), "print nil.field;");
  await page.waitForFunction(() => document.querySelector("#program .lines")?.scrollTop);
  const [paper, mark] = [await boxOf(page, "#program .paper"), await boxOf(page, ".mark")];
  assert.ok(mark.y >= paper.y && mark.y + mark.height <= paper.y + paper.height);
});

test("one switch turns desk and viewer dark, and keys in an editor stay there", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN);
  await press(page, "run");
  const looks = () =>
    page.evaluate(() => [
      getComputedStyle(/** @type {Element} */ (document.querySelector("textarea"))).color,
      /** @type {HTMLCanvasElement} */ (document.querySelector(".map")).toDataURL(),
    ]);
  const light = await looks();
  await page.locator("#program textarea").pressSequentially("t n");
  assert.deepEqual(await looks(), light);
  await page.click("#theme");
  (await looks()).forEach((look, i) => assert.ok(look !== light[i]));
});
