// What the browser tests share. They run the programs of $BUILD_DIR, or of build/.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

const buildFolder = resolve(process.env.BUILD_DIR ?? "build");
export const folder = mkdtempSync(join(tmpdir(), "vlhgc-view-"));
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs subject.c, and returns the path of its log. @param {string} name */
export function runSubject(name, options = "") {
  const path = join(folder, name);
  const env = { VLHGC_OPTIONS: `log="${path}" ${options}` };
  execFileSync(join(buildFolder, "test-view-subject"), { env });
  return path;
}

/** @param {string} path @returns {any[]} */
export function readEvents(path) {
  const lines = readFileSync(path, "utf8").trimEnd().split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** @param {string} path @returns {Cycle[]} */
export function readCycles(path) {
  return readEvents(path).filter((event) => event.event === "cycle");
}

/** @param {string[]} logs */
export function makePage(...logs) {
  const path = join(folder, "page.html");
  execFileSync(join(buildFolder, "vlhgc-view"), [...logs, "-o", path], { stdio: "pipe" });
  return path;
}

/** Opens a page. The test fails if it then reports an error or makes any request.
 * @param {TestContext} t @param {string} path */
export async function openPage(t, path) {
  const page = await browser.newPage({ viewport: { width: 1600, height: 900 }, offline: true });
  const url = pathToFileURL(path).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/** @param {Page} page @param {string} selector @param {string[]} parts */
export async function expectText(page, selector, ...parts) {
  const text = (await page.innerText(selector)).replace(/\s+/g, " ");
  for (const part of parts) assert.ok(text.includes(part), `"${part}" is not in "${text}"`);
}

/** Goes to a place by its address. @param {Page} page @param {number} index of the cycle */
export async function visit(page, index, rest = "") {
  await page.evaluate(
    (hash) => {
      history.replaceState(null, "", hash);
      dispatchEvent(new Event("hashchange"));
    },
    `#cycle=${index + 1}&${rest}`,
  );
}
