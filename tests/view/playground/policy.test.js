// The real collector calls a policy in JavaScript, and survives any.
import assert from "node:assert/strict";
import { test } from "node:test";
import { figure } from "../../../examples/view/page/words.js";
import { expectText, typeNumber } from "../browser.js";
import { pausesOf } from "../claims.js";
import { readCycles, runLogged } from "../logs.js";
import { CHURN, SMALL_HEAP, logOfPage, namesShown, openPlayground, openTab } from "./playground.js";
import { outputOf, press, runNatively, setsIn, typePolicy, typeProgram } from "./playground.js";

const NURSERY = "heap.regions.filter((r) => r.eligible && r.age <= heap.nurseryAge)";

/** @param {string} body */
const policyOf = (body) => `function policy(heap) {\n${body}\n}\n`;

test("a policy typed into the page changes the set", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN);
  await press(page, "run");
  const usual = setsIn(await logOfPage(page));
  const wanted = "r.eligible && (r.age <= heap.nurseryAge || r.index % 7 === 3)";
  await typePolicy(page, policyOf(`return heap.regions.filter((r) => ${wanted});`));
  assert.equal(await press(page, "run-policy"), "24000\n");
  assert.deepEqual(await namesShown(page), ["A: Run 1, My Lox program", "B: Run 2, policy=mine"]);

  const log = await logOfPage(page);
  assert.notDeepEqual(setsIn(log), usual);
  const old = readCycles(log).flatMap((cycle, index) => {
    assert.equal(cycle.policy_faults, 0);
    const set = cycle.collection_set.filter((m) => !/nursery|defragment|global/.test(m.reason));
    return set.map(({ region }) => ({ index, region }));
  });
  assert.ok(old.length > 20 && old.every(({ region }) => region % 7 === 3));
  await page.locator(".choice select").first().selectOption({ index: 1 });
  await typeNumber(page, ".cycle-number", old[0].index + 1);
  await typeNumber(page, ".region-number", old[0].region);
  await expectText(page, ".reason", "own policy chose it");
});

test("a policy is told what the log records, and can do as a built-in one", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN);
  const figures = "heap.regions.map((r) => [r.index, r.age, r.usedBytes, r.eden])";
  const once = `if (++calls === 12) console.log(${figures});`;
  await typePolicy(page, `let calls = 0;\n${policyOf(`${once}\nreturn ${NURSERY};`)}`);
  const [told] = (await press(page, "run-policy")).split("\n");
  const log = await logOfPage(page);
  const pause = pausesOf(log).filter(({ cycle }) => cycle.kind === "partial")[11];
  const rows = pause.regions.flatMap((index) => {
    const { kind, group, used, eden } = pause.before(index);
    return kind === 1 || kind === 2 ? [[index, group, used, Boolean(eden)]] : [];
  });
  assert.deepEqual(JSON.parse(told), rows);
  const native = runNatively("lox", CHURN, `${SMALL_HEAP} policy=nursery_only`);
  assert.deepEqual(setsIn(log), setsIn(native.log));
});

test("a faulty policy loses no object", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN, `${SMALL_HEAP} verify=on`);
  for (const body of [
    "return [];",
    "return [...heap.regions, ...heap.regions];",
    "return Array.from({ length: 1000 }, (_, i) => 999 - i);",
    'return [-1, 0.5, NaN, 2 ** 32, 2 ** 53, "3", null, {}, , 1n];',
    "for (const r of heap.regions) r.index++; return heap.regions;",
    "return 7;",
    "return Promise.resolve([]);",
    "throw null;",
    "return policy(heap);",
  ]) {
    await typePolicy(page, policyOf(body));
    assert.equal(await press(page, "run-policy"), "24000\n", body);
    const cycles = readCycles(await logOfPage(page));
    assert.ok(
      cycles.some((cycle) => cycle.policy_faults),
      body,
    );
  }
  await page.click(".tab:text('Pause')");
  await expectText(page, ".pane:last-child", "Policy fault");
});

test("an error in a policy names its line", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN);
  for (const [text, ending, ...words] of /** @type {const} */ ([
    [policyOf("const a = 1;\nreturn heap.regoins.length;"), "Finished", "line 3 of", "TypeError"],
    [policyOf("return heap.regions.map(\n() => nothing);"), "Finished", "line 3 of", "nothing"],
    [policyOf("return 7;"), "Finished", "must return an array"],
    [policyOf("\n\nreturn [1 2];"), "Failed", "line 4 of", "SyntaxError"],
    ["function policy(heap) {\n  return [];\n\n", "Failed", "line 2 of", "SyntaxError"],
    [`\nnothing();\n${policyOf("")}`, "Failed", "line 2 of", "ReferenceError"],
    ["function polcy() {}", "Failed", "no function named policy"],
    ["", "Failed", "no function named policy"],
  ])) {
    await typePolicy(page, text);
    await press(page, "run-policy", ending);
    await expectText(page, ".remarks", ...words);
  }
});

test("an endless policy is stopped in its pause", async (t) => {
  const page = await openPlayground(t);
  await typeProgram(page, CHURN);
  const stuck = 'if (++calls === 3) for (console.log("stuck"); ; );';
  await typePolicy(page, `let calls = 0;\n${policyOf(`${stuck}\nreturn ${NURSERY};`)}`);
  await page.click("#run-policy");
  await page.locator("#bench pre", { hasText: "stuck" }).waitFor();
  await page.click("#stop");
  await expectText(page, ".status", "Stopped");
  await expectText(page, ".pane .notice", "was stopped");
});

test("a policy is scored as the native contest scores its like", async (t) => {
  const page = await openPlayground(t);
  const { output } = runLogged("lesson-contest");
  const scores = output.trim().split("\n").slice(1);
  const [nursery, , , everything] = scores.map((row) => figure(Number(row.split(" ").at(-1))));
  await openTab(page, "policy");
  assert.equal(await press(page, "score"), output);
  await expectText(page, "#scores", `nursery_only ${nursery}`, `mine ${everything}`);
  assert.deepEqual(await namesShown(page), ["A: Contest 1, rate_of_return", "B: Contest 1, mine"]);

  await page.selectOption("#policy .editor select", "Take what mostly died");
  await press(page, "score");
  const ratio = /does ([\d.]+) times/.exec(await page.innerText("#scores"))?.[1];
  assert.ok(Number(ratio) < 1.5, await outputOf(page));
});
