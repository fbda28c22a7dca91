// What the playground's tests share. They drive the page that `./quickstart playground` has built.
import assert from "node:assert/strict";
import { join } from "node:path";
import { openPage } from "../browser.js";
import { buildFolder, readCycles, runLogged, writeText } from "../logs.js";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

export const playgroundPath = join(buildFolder, "playground.html");

/** It keeps a list, which grows old, and replaces its elements. It prints their sum. */
export const CHURN = `class Node { init(value, next) { this.value = value; this.next = next; } }
var list;
for (var i = 0; i < 2000; i = i + 1) list = Node(Node(0, nil), list);
for (var round = 0; round < 12; round = round + 1)
  for (var node = list; node; node = node.next) node.value = Node(node.value.value + 1, nil);
var sum = 0;
for (var node = list; node; node = node.next) sum = sum + node.value.value;
print sum;
`;
export const SMALL_HEAP = "deterministic=on heap_limit=1M region_size=4K eden_size=32K";

/** Runs in the page. It counts the workers, and keeps the logs of the last, one for each heap. */
function overhearWorkers() {
  const heard = { workers: 0, logs: /** @type {Uint8Array<ArrayBuffer>[][]} */ ([]) };
  Object.assign(window, { heard });
  window.Worker = class extends Worker {
    /** @param {string | URL} address */
    constructor(address) {
      super(address);
      heard.workers++;
      heard.logs = [];
      this.addEventListener("message", ({ data }) => {
        if (data.type === "log-opened") heard.logs.push([]);
        if (data.type === "log") heard.logs.at(-1)?.push(data.bytes);
      });
    }
  };
}

/** @param {TestContext} t @param {Parameters<typeof openPage>[2]} [settings] */
export function openPlayground(t, settings, path = playgroundPath) {
  return openPage(t, path, { prepare: overhearWorkers, ...settings });
}

/** @param {Page} page @returns {Promise<number>} */
export function workersStarted(page) {
  return page.evaluate(() => Object(window).heard.workers);
}

/** The path of a file with what the last run has logged. @param {Page} page */
export async function logOfPage(page, heap = 0) {
  const text = await page.evaluate((i) => new Blob(Object(window).heard.logs.at(i)).text(), heap);
  return writeText(text);
}

/** @param {string} log */
export function setsIn(log) {
  return readCycles(log).map(({ kind, collection_set: set }) =>
    [kind, ...set.map((member) => `${member.region} ${member.reason}`)].join(),
  );
}

/** @param {string} language @param {string} text @param {string} options */
export function runNatively(language, text, options) {
  return runLogged(`vlhgc-${language}`, options, writeText(text, "program"));
}

/** @param {Page} page @param {string} name */
export function openTab(page, name) {
  return page.click(`button[data-tab=${name}]`);
}

/** @param {Page} page @param {string} text */
export async function typeProgram(page, text, options = SMALL_HEAP, language = "Lox") {
  await openTab(page, "program");
  await page.selectOption("#program .editor select", `My ${language} program`);
  await page.fill("#program textarea", text);
  await page.fill("#options input", options);
}

/** @param {Page} page @param {string} text */
export async function typePolicy(page, text) {
  await openTab(page, "policy");
  await page.fill("#policy textarea", text);
}

/** @param {Page} page */
export async function untilIdle(page) {
  await page.waitForSelector("#bench:not(.busy)", { state: "attached" });
}

/** Presses a button that runs something, and gives the output.
 * @param {Page} page @param {string} id @param {"Finished" | "Failed"} ending */
export async function press(page, id, ending = "Finished") {
  await page.click(`#${id}`);
  await untilIdle(page);
  const status = await page.innerText(".status");
  assert.ok(status.startsWith(ending), await page.innerText("#bench"));
  return outputOf(page);
}

/** @param {Page} page */
export async function outputOf(page) {
  return (await page.textContent("#bench pre")) ?? "";
}

/** The names of the logs that the viewer shows. @param {Page} page */
export function namesShown(page) {
  return page.locator(".source b").allInnerTexts();
}

/** @param {Page} page @param {string[]} paths */
export async function openLogs(page, ...paths) {
  await page.setInputFiles("#files", paths);
  // The page empties the field once it has begun to read.
  await page.waitForFunction(() => !Object(document.querySelector("#files")).value);
  await untilIdle(page);
}
