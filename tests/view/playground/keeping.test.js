// The reader's work: in links, in storage, and in the logs that she brings.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { expectText, follow, openPage, typeNumber } from "../browser.js";
import { makePage, runLesson, stored, writeText } from "../logs.js";
import { CHURN, SMALL_HEAP, namesShown, openLogs, openPlayground, openTab } from "./playground.js";
import { playgroundPath, press, typePolicy, typeProgram, untilIdle } from "./playground.js";
import { workersStarted } from "./playground.js";

/** @import { Page } from "playwright-core" */

const PROGRAM = `${CHURN}print "</textarea><b>é ☃ 🌱 &amp; #?%</b>";\n`;
const POLICY = 'console.log("loaded");\nfunction policy(heap) { return heap.regions; }\n';
const OPTIONS = `${SMALL_HEAP} policy=mine`;

/** @param {Page} page */
function workOf(page) {
  const fields = ["#program textarea", "#options input", "#policy textarea"];
  return Promise.all(fields.map((field) => page.inputValue(field)));
}

/** @param {unknown} work */
const hashOf = (work) => `#work=${gzipSync(JSON.stringify(work)).toString("base64url")}`;

test("a link holds the program, options and policy, and runs none of it", async (t) => {
  const author = await openPlayground(t);
  await typeProgram(author, PROGRAM, OPTIONS);
  await typePolicy(author, POLICY);
  await author.click("#share");
  await author.waitForSelector("#sharing[open]");
  const { hash } = new URL(await author.inputValue("#sharing input"));

  const page = await openPlayground(t, { hash: `${hash}&lesson=8&run=1` });
  await page.getByText("Nothing runs until you ask").waitFor();
  assert.deepEqual(await workOf(page), [PROGRAM, OPTIONS, POLICY]);
  assert.equal(await page.inputValue("[name=policy]"), "mine");
  await page.reload();
  assert.deepEqual(await workOf(page), [PROGRAM, OPTIONS, POLICY]);
  assert.equal(await workersStarted(page), 0);

  await follow(page, "#lesson=8");
  await untilIdle(page);
  assert.doesNotMatch(await page.innerText("#bench"), /loaded/);
  await openTab(page, "program");
  assert.equal(await press(page, "run"), "loaded\n24000\n</textarea><b>é ☃ 🌱 &amp; #?%</b>\n");
});

test("her work survives a reload, another sample and a link", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, PROGRAM, OPTIONS);
  await typePolicy(page, POLICY);
  await page.reload();
  assert.deepEqual(await workOf(page), [PROGRAM, OPTIONS, POLICY]);

  await follow(page, hashOf({ language: "scheme", program: "1\r\n2", options: "", policy: "" }));
  await page.getByText("Nothing runs until you ask").waitFor();
  assert.deepEqual(await workOf(page), ["1\n2", "", ""]);
  await page.selectOption("#program .editor select", "My Lox program");
  await openTab(page, "policy");
  await page.selectOption("#policy .editor select", { index: 0 });
  assert.deepEqual(await workOf(page), [PROGRAM, OPTIONS, POLICY]);

  page.once("dialog", (dialog) => dialog.accept());
  await page.click("#policy .discard");
  await page.reload();
  assert.match(await page.inputValue("#policy textarea"), /^\/\/ Called in each/);
});

test("a damaged or huge link is refused, and changes nothing", async (t) => {
  const page = await openPlayground(t);
  const before = await workOf(page);
  const work = { language: "lox", program: PROGRAM, options: "", policy: "" };
  for (const [hash, words] of [
    [hashOf(work).slice(0, -9), "damaged or cut short"],
    ["#work=%%%", "damaged"],
    [hashOf(null), "damaged"],
    [hashOf({ ...work, language: "lessons" }), "damaged"],
    [hashOf({ ...work, policy: 1 }), "damaged"],
    [hashOf({ ...work, program: " ".repeat(2 ** 24) }), "at most 1 MiB"],
  ]) {
    await follow(page, hash);
    await page.locator("#announcement", { hasText: words }).waitFor();
    assert.deepEqual(await workOf(page), before);
    await page.click("#dismiss");
  }
});

test("a browser that stores nothing says so, and still runs", async (t) => {
  const prepare = () =>
    void Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("switched off", "SecurityError");
      },
    });
  const page = await openPlayground(t, { prepare });
  await typeProgram(page, CHURN);
  await expectText(page, "#announcement", "does not store your work");
  assert.equal(await press(page, "run"), "24000\n");
});

test("a dropped log looks as it does in the page of vlhgc-view", async (t) => {
  const page = await openPlayground(t);
  const text = readFileSync(stored, "utf8");
  await page.evaluate((contents) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([contents], "<i>dropped"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, `\ufeff${text.trimEnd().replaceAll("\n", "\r\n")}`);
  await page.waitForSelector(".viewer");
  assert.deepEqual(await namesShown(page), ["<i>dropped"]);
  const plain = await openPage(t, makePage(stored), { hash: "#cycle=9" });
  await typeNumber(page, ".cycle-number", 9);
  for (const part of [".totals", ".synopsis", ".region", ".panel"])
    assert.equal(await page.textContent(part), await plain.textContent(part));

  await openLogs(page, stored, writeText("print 1;\n", "a.lox"));
  await expectText(page, "#announcement", "a.lox: line 1: not an event log");
  assert.deepEqual(await namesShown(page), ["<i>dropped"]);
});

/** @type {Record<string, () => void>} */
const OLDER_BROWSERS = {
  "64-bit WebAssembly": () => void (WebAssembly.validate = () => false),
  "any WebAssembly": () => void Reflect.deleteProperty(window, "WebAssembly"),
};
for (const [lack, prepare] of Object.entries(OLDER_BROWSERS))
  test(`a browser without ${lack} is told so, and opens logs`, async (t) => {
    const page = await openPage(t, playgroundPath, { prepare, hash: "#lesson=2" });
    await expectText(page, "#unsupported", "cannot run programs");
    assert.ok((await page.isVisible("#unsupported")) && (await page.isDisabled("#run")));
    await expectText(page, "article", "2. The barrier");
    await openLogs(page, runLesson("barrier"), stored);
    assert.equal((await namesShown(page)).length, 2);
  });
