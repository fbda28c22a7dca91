// Does one thing at a time, a run or the reading of files, and hands its logs to the stage.
import { fill, part, tag } from "../../view/page/dom.js";
import { percent, size } from "../../view/page/words.js";
import { LogReader } from "./log-reader.js";
import { progressOf, remarksOn, showOutput } from "./output.js";
import { Run } from "./runner.js";
import { Stage } from "./stage.js";

/** @import { Log } from "../../view/page/log.js" */

const PROGRESS_INTERVAL_MS = 200;
const MOST_FILE_BYTES = 256 * 1024 * 1024;
/** A file is read in pieces of this size, between which the page answers. */
const PIECE_BYTES = 1024 * 1024;

export class Bench {
  /** @param {HTMLElement} root with the status, the output and the button Stop
   * @param {HTMLElement} stageRoot
   * @param {(editor: "program" | "policy", line: number) => void} goToLine */
  constructor(root, stageRoot, goToLine) {
    this.root = root;
    this.goToLine = goToLine;
    /** @type {WeakMap<Log, Run>} */
    this.makers = new WeakMap();
    this.stage = new Stage(stageRoot, (log) => {
      if (!this.task) this.showRun(this.makers.get(log));
    });
    /** @type {{stop(): void} | undefined} what it is doing */
    this.task = undefined;
    /** @type {Run | undefined} whose output it shows */
    this.shown = undefined;
    part(root, "#stop").addEventListener("click", () => this.task?.stop());
  }

  /** Stops what it was doing. @param {{stop(): void} | undefined} task */
  turnTo(task) {
    this.task?.stop();
    this.task = task;
    this.root.classList.toggle("busy", Boolean(task));
    part(this.root, "#stop").toggleAttribute("disabled", !task);
  }

  /** @param {string} text */
  say(text) {
    fill(part(this.root, ".status"), text);
  }

  /** @param {Run | undefined} run */
  showRun(run) {
    if (run !== this.shown) fill(part(this.root, "pre"));
    this.shown = run;
    const remarks = run ? remarksOn(run, this.goToLine) : [];
    // What has not changed is left, or it would be read out again, and a click on it could miss.
    const box = part(this.root, ".remarks");
    if (tag("div", ...remarks).textContent !== box.textContent) fill(box, ...remarks);
    this.say(run ? progressOf(run) : "");
    if (run) showOutput(this.root, run);
  }

  /** In a narrow window, scrolls so that the output and the top of the viewer are both in view. */
  reveal() {
    if (this.stage.isBelow()) this.root.scrollIntoView();
  }

  /** Stops what it was doing, and shows the output that came with a log. @param {Log} log */
  recall(log) {
    this.turnTo(undefined);
    this.showRun(this.makers.get(log));
  }

  /** Gives nothing if another task has taken its place. @param {Job} job @param {string} name */
  async run(job, name) {
    const run = new Run(job);
    this.turnTo(run);
    this.showRun(run);
    const timer = setInterval(() => {
      if (this.task === run) this.showRun(run);
    }, PROGRESS_INTERVAL_MS);
    await run.ended;
    clearInterval(timer);
    if (this.task !== run) return undefined;
    this.turnTo(undefined);
    this.showRun(run);
    const logs = run.logs(name);
    // A program that fails before its first collection has nothing to show.
    if (run.ending?.status) for (const [heap, log] of logs) if (!log.cycleCount) logs.delete(heap);
    for (const log of logs.values()) this.makers.set(log, run);
    this.stage.add([...logs.values()]);
    return { run, logs };
  }

  /** Shows one log or two, or throws an error that names the file. @param {File[]} files */
  async open(files) {
    if (files.length > 2) throw new Error("Open one log, or two to compare them.");
    const task = { stopped: false, stop: () => void (task.stopped = true) };
    this.turnTo(task);
    this.showRun(undefined);
    try {
      const logs = [];
      for (const file of files) logs.push(await this.read(file, task));
      if (this.task !== task) return;
      this.stage.add(logs);
      this.stage.show(logs);
    } finally {
      if (this.task === task) {
        this.turnTo(undefined);
        this.say("");
      }
    }
  }

  /** If it is stopped, it gives what it has read. @param {File} file
   * @param {{stopped: boolean}} task */
  async read(file, task) {
    if (file.size > MOST_FILE_BYTES)
      throw new Error(`${file.name} is over ${size(MOST_FILE_BYTES)}; vlhgc-view can open it.`);
    const reader = new LogReader();
    try {
      for (let at = 0; at < file.size && !(at && task.stopped); at += PIECE_BYTES) {
        if (!task.stopped) this.say(`Reading ${file.name}: ${percent(at, file.size)}`);
        reader.add(new Uint8Array(await file.slice(at, at + PIECE_BYTES).arrayBuffer()));
      }
      return reader.finish(file.name);
    } catch (cause) {
      throw new Error(`${file.name}: ${Object(cause).message}`, { cause });
    }
  }
}
