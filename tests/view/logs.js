// Makes logs and pages with the programs of $BUILD_DIR, or of build/, and reads logs by itself, so
// that what the page says can be held against them.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Log } from "../../examples/view/page/log.js";

export const buildFolder = resolve(process.env.BUILD_DIR ?? "build");
export const sourceFolder = fileURLToPath(new URL("../..", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "vlhgc-view-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** Written by release 1.0.0. */
export const stored = join(sourceFolder, "tests/view/format-1.jsonl");

let fileCount = 0;

/** @param {string} name */
function freshPath(name) {
  return join(folder, `${++fileCount}-${name}`);
}

/** Runs a program, which may fail, with a log.
 * @param {string} program @param {string[]} args */
export function runLogged(program, options = "", ...args) {
  const log = freshPath(`${program}.jsonl`);
  const env = { VLHGC_OPTIONS: `log="${log}" ${options}` };
  const result = spawnSync(join(buildFolder, program), args, {
    env,
    cwd: folder,
    encoding: "utf8",
  });
  assert.ifError(result.error);
  return { log, output: result.stdout, errors: result.stderr, status: result.status };
}

/** @param {string} program @param {string[]} args */
export function logOf(program, options = "", ...args) {
  const { log, status } = runLogged(program, options, ...args);
  assert.equal(status, 0);
  return log;
}

export function runSubject(options = "") {
  return logOf("test-view-subject", options);
}

/** @param {string} name */
export function runLesson(name, options = "log_level=objects") {
  return logOf(`lesson-${name}`, options);
}

/** @param {string} name */
export function runSample(name, options = "") {
  const path = join(sourceFolder, "examples/lox/samples", name);
  return logOf("vlhgc-lox", `deterministic=on ${options}`, path);
}

/** The playground's sample that pretenures. */
export function runSurvivors(options = "") {
  const path = join(sourceFolder, "examples/playground/survivors.lox");
  const heap = "heap_limit=2M region_size=16K eden_size=64K";
  return logOf("vlhgc-lox", `deterministic=on ${heap} ${options}`, path);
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

/** @param {string} text */
export function writeText(text, name = "made.jsonl") {
  const path = freshPath(name);
  writeFileSync(path, text);
  return path;
}

/** @param {object[]} events */
export function writeLog(events) {
  return writeText(events.map((event) => `${JSON.stringify(event)}\n`).join(""));
}

/** A copy of a log, with some of it changed.
 * @param {string} path @param {(event: any, cycle: number) => void} change gets each event */
export function changedLog(path, change) {
  const events = readEvents(path);
  let cycle = 0;
  for (const event of events) change(event, event.event === "cycle" ? cycle++ : cycle);
  return writeLog(events);
}

/** @param {string[]} logs */
export function makePage(...logs) {
  const path = freshPath("page.html");
  execFileSync(join(buildFolder, "vlhgc-view"), [...logs, "-o", path], { stdio: "pipe" });
  return path;
}

/** The log as the page has it. @param {string} path */
export function loadLog(path) {
  const json = /class="log">(.*)<\/script>/s.exec(readFileSync(makePage(path), "utf8"));
  return new Log(JSON.parse(json?.[1] ?? ""));
}

/** @param {string} text */
export function plain(text) {
  return text.replace(/\s+/g, " ").trim();
}

/** @param {string} text @param {string[]} parts */
export function expectParts(text, ...parts) {
  for (const part of parts.map(plain))
    assert.ok(plain(text).includes(part), `"${part}" is not in "${plain(text)}"`);
}
