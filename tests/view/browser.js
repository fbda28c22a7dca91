// What the tests in a browser share. $VLHGC_BROWSER is chromium, or else firefox or firefox-esr.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";
import { expectParts } from "./logs.js";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

const command = process.env.VLHGC_BROWSER ?? "chromium";
const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', command]).toString().trim();
export const isFirefox = command.includes("firefox");

/** It only ends a test that hangs, so it is far more than a loaded machine needs. */
const timeout = 5 * 60 * 1000;

// Neither browser is to talk to its makers.
export const browser = await (isFirefox
  ? firefox.launch({
      executablePath,
      timeout,
      channel: "moz-firefox",
      firefoxUserPrefs: {
        "network.dns.disabled": true,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        "services.settings.server": "data:,",
      },
    })
  : chromium.launch({
      executablePath,
      timeout,
      args: [
        ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
        ...["--disable-background-networking", "--disable-component-update"],
      ],
    }));
after(() => browser.close());

/** Opens a page. The test fails if it then reports an error or makes any request.
 * @param {TestContext} t @param {string} path of a file, or the address of a test's own server
 * @param {object} [settings]
 * @param {number} [settings.width] @param {number} [settings.height]
 * @param {string} [settings.hash]
 * @param {() => void} [settings.prepare] runs in the page before its scripts
 * @param {RegExp} [settings.expected] the errors and requests that the test brings about */
export async function openPage(t, path, settings = {}) {
  const { width = 1600, height = 900, hash = "", prepare, expected } = settings;
  const page = await browser.newPage({ viewport: { width, height } });
  page.setDefaultTimeout(timeout);
  const url = path.startsWith("http:") ? path : pathToFileURL(path).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => {
    if (message.type() === "error") faults.push(`console: ${message.text()}`);
  });
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("request", (request) => {
    const [address] = request.url().split("#");
    if (address !== url && !/^(blob|data):/.test(address)) faults.push(address);
  });
  t.after(async () => {
    await page.close();
    const unexpected = faults.filter((fault) => !expected?.test(fault));
    assert.deepEqual(unexpected, []);
  });
  if (prepare) await page.addInitScript(prepare);
  await page.goto(url + hash);
  // A reader cannot act before the page has been drawn, and a browser may not listen.
  for (let frame = 0; frame < 2; frame++)
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(drawn)));
  return page;
}

/** @param {Page} page @param {string} selector @param {string[]} parts */
export async function expectText(page, selector, ...parts) {
  expectParts(await page.innerText(selector), ...parts);
}

/** Goes to a place by its address. @param {Page} page @param {string} hash */
export async function follow(page, hash) {
  await page.evaluate((address) => {
    history.replaceState(null, "", address);
    dispatchEvent(new Event("hashchange"));
  }, hash);
}

/** @param {Page} page @param {number} index of the cycle */
export function visit(page, index, rest = "") {
  return follow(page, `#cycle=${index + 1}&${rest}`);
}

/** As a reader would. In Firefox, `fill` adds to what a number's field holds.
 * @param {Page} page @param {string} selector @param {number} number */
export async function typeNumber(page, selector, number) {
  await page.locator(selector).first().press("Control+a");
  await page.keyboard.type(String(number));
}

/** @param {Page} page @param {string} selector */
export async function boxOf(page, selector) {
  const box = await page.locator(selector).first().boundingBox();
  assert.ok(box, `${selector} is not shown`);
  return box;
}

/** The numbers of the cycles that the panes show. @param {Page} page */
export async function cyclesShown(page) {
  const titles = await page.locator(".cycle").allInnerTexts();
  return titles.map((title) => parseInt(title.replace(/^Cycle |,/g, ""), 10));
}
