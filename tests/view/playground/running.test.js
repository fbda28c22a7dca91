// Programs run in the page as they do natively, and whatever they do, the page goes on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { boxOf, expectText } from "../browser.js";
import { CHURN, SMALL_HEAP, logOfPage, namesShown, openLogs, outputOf } from "./playground.js";
import { openPlayground, press, runNatively, setsIn, typeProgram } from "./playground.js";
import { untilIdle } from "./playground.js";

/** @import { Page } from "playwright-core" */

/** @param {Page} page */
function selectedText(page) {
  return page.evaluate(() => {
    const area = /** @type {HTMLTextAreaElement} */ (document.activeElement);
    return area.value.slice(area.selectionStart, area.selectionEnd);
  });
}

test("every sample gives the output and the collection sets of a native run", async (t) => {
  const page = await openPlayground(t);
  const names = await page.locator("#program .editor option").allInnerTexts();
  assert.ok(names.length >= 6);
  for (const name of names) {
    await page.selectOption("#program .editor select", name);
    const text = await page.inputValue("#program textarea");
    const options = await page.inputValue("#options input");
    const native = runNatively(name.includes("Lox") ? "lox" : "scheme", text, options);
    const sets = setsIn(native.log);
    assert.ok(native.output && sets.length >= 5, name);
    assert.equal(await press(page, "run"), native.output, name);
    assert.deepEqual(setsIn(await logOfPage(page)), sets, name);
    await expectText(page, ".cycle", `of ${sets.length}`);
    if (name.includes("pretenuring")) await expectText(page, ".totals", "Pretenured");
  }
});

test("the output is beside the viewer, and a native log can be put beside the run", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN);
  assert.equal(await press(page, "run"), "24000\n");
  const [output, map] = [await boxOf(page, "#bench pre"), await boxOf(page, ".map")];
  assert.ok(output.x + output.width < map.x && output.y + output.height <= 900);

  await openLogs(page, runNatively("lox", CHURN, SMALL_HEAP).log);
  await page.locator(".choice select").last().selectOption({ index: 1 });
  await expectText(page, ".comparison", "The runs did the same work in every cycle.");
});

test("a run with another option is compared with the last", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN);
  await press(page, "run");
  await page.selectOption("[name=eden_size]", "64K");
  const options = await page.inputValue("#options input");
  assert.equal(options, SMALL_HEAP.replace("32K", "64K"));
  await press(page, "run");
  assert.deepEqual(await namesShown(page), ["A: Run 1, My Lox program", "B: Run 2, eden_size=64K"]);
  const [a, b] = [SMALL_HEAP, options].map((o) => setsIn(runNatively("lox", CHURN, o).log).length);
  assert.notEqual(a, b);
  await expectText(page, ".totals", `Pauses A ${a} B ${b}`);

  await page.fill("#program textarea", `${CHURN}print "another";`);
  await page.keyboard.press("Control+Enter");
  await untilIdle(page);
  assert.deepEqual(await namesShown(page), ["Run 3, My Lox program"]);
});

test("each menu starts at the library's default, and offers only what it accepts", async (t) => {
  const page = await openPlayground(t);
  const menus = await page
    .locator(".menus select")
    .evaluateAll((/** @type {HTMLSelectElement[]} */ all) =>
      all.map(({ name, options }) => [...options].map(({ value }) => `${name}=${value}`)),
    );
  const base = "deterministic=on eden_size=32K";
  for (const pair of menus.flat().filter((other) => other !== "policy=mine"))
    assert.equal(runNatively("lox", "print 1;", pair).status, 0, pair);
  assert.deepEqual(
    setsIn(runNatively("lox", CHURN, `${menus.map(([first]) => first).join(" ")} ${base}`).log),
    setsIn(runNatively("lox", CHURN, base).log),
  );
});

test("an endless program shows its progress, and is stopped", async (t) => {
  const page = await openPlayground(t);
  const slowly = "while (true) { Node(); for (var i = 0; i < 500; i = i + 1) {} }";
  await typeProgram(page, `class Node {}\nprint "begun";\n${slowly}`);
  await page.click("#run");
  await page.getByText(/^Running for .* [\d,]+ cycles, .* allocated$/).waitFor();
  assert.equal(await outputOf(page), "begun\n");
  await page.click("#stop");
  await expectText(page, ".status", "Stopped");
  await expectText(page, ".pane .notice", "was stopped");

  await typeProgram(page, "(let loop () (loop))", "", "Scheme");
  await page.click("#run");
  await page.getByText(/^Running for .*: 0 cycles/).waitFor();
  await page.click("#stop");
  await typeProgram(page, CHURN);
  assert.equal(await press(page, "run"), "24000\n");
});

test("endless output and an endless log are cut short, and the page answers", async (t) => {
  const page = await openPlayground(t);
  const flood = 'class Node {}\nwhile (true) { Node(); print "<b>flood</b>"; }';
  await typeProgram(page, flood, `${SMALL_HEAP} log_level=objects`);
  await page.click("#run");
  await page.getByText("only the first 64 MiB of the log").waitFor();
  await page.click("#stop");
  assert.match(await outputOf(page), /^<b>flood<\/b>\n[^]*\[The rest is left out\.\]\n$/);
  await page.click(".tab:text('Objects')");
  await page.click("[data-action=last]");
  await expectText(page, ".panel", "holds objects only up to cycle");
});

test("an error in a program names its line, and leads there", async (t) => {
  const page = await openPlayground(t);
  for (const [language, line, message] of [
    ["Lox", "print 1 +;", "Expect expression."],
    ["Lox", "print nil.field;", "Only instances have properties."],
    ["Lox", "fun f() { f(); } f();", "Stack overflow."],
    ["Lox", 'var s = "s"; while (true) s = s + s;', "Out of memory."],
    ["Scheme", "(car 5)", "expected a pair, but got 5"],
    ["Scheme", "(display (+ 1 2)", "error"],
  ]) {
    const before = language === "Lox" ? "// é\nprint 1;" : "(import (scheme base))\n; é";
    await typeProgram(page, `${before}\n${line}\n`, SMALL_HEAP, language);
    const output = await press(page, "run", "Failed");
    assert.ok(output.includes(message), output);
    await page.click(".remarks button:text('line 3 of the program')");
    assert.equal(await selectedText(page), line);
  }
});

test("a bad option is refused in the library's words, and leaves no earlier run", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN);
  await press(page, "run");
  for (const [options, message] of [
    ["heap_limt=1M", /the nearest is heap_limit/],
    ["conservative=on", /conservative.*WebAssembly/],
    ["heap_limit=200G", /heap_limit/],
  ]) {
    await page.fill("#options input", String(options));
    assert.match(await press(page, "run", "Failed"), RegExp(message));
    assert.deepEqual(await namesShown(page), []);
  }
});

test("nesting as deep as an interpreter allows ends in words", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, `print ${"(".repeat(5000)}1${")".repeat(5000)};`);
  await press(page, "run", "Failed");
  assert.match(await page.innerText("#bench"), /nest more than|nests deeper than/);
});
