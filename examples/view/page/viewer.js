// Shows one or two logs, and holds what their panes share: the controls, the totals and the place.
import { copyOf, fill, part } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { oldRegionsChosen } from "./log.js";
import { COLOURINGS } from "./map.js";
import { PANELS, Pane } from "./pane.js";
import { toggleTheme } from "./theme.js";
import { scalesFor } from "./timeline.js";
import { RUN_LETTERS, totalsOf } from "./totals.js";

/** @import { Log } from "./log.js" */

/** The picks that a place holds as they are. The second log's have a 2 after their names. */
const NUMBERS_OF_A_PLACE = /** @type {const} */ (["region", "span", "object", "store"]);
const MOST_STEPS_A_SECOND = 20;

export class Viewer {
  /**
   * @param {HTMLElement} parent whose contents it replaces
   * @param {Log[]} logs
   * @param {(jump: boolean) => void} [onChange] is told when the reader has gone to another place
   */
  constructor(parent, logs, onChange) {
    this.onChange = onChange;
    this.root = copyOf("#viewer");
    this.scales = scalesFor(logs);
    this.settings = { panel: "Choice", colouring: "age" };
    /** @type {Pane[]} */
    this.panes = logs.map((log, i) => new Pane(this, log, logs.length > 1 ? RUN_LETTERS[i] : ""));
    /** The pane that the keys steer; the other keeps to the same point of the program. */
    this.leader = this.panes.find((pane) => pane.log.cycleCount) ?? this.panes[0];
    this.playTimer = 0;
    /** @type {number | undefined} the cycle that seekLongest went to */
    this.longestSought = undefined;
    this.cycleField = /** @type {HTMLInputElement} */ (part(this.root, ".cycle-number"));
    this.speedMenu = /** @type {HTMLSelectElement} */ (part(this.root, ".speed"));
    this.colouringMenu = /** @type {HTMLSelectElement} */ (part(this.root, ".colouring"));
    /** @type {Record<string, () => void>} by the data-action of a button */
    this.actions = {
      first: () => this.leader.pick({ cycle: 0 }),
      back: () => this.advance(-1),
      play: () => this.setPlaying(!this.playTimer),
      forward: () => this.advance(1),
      last: () => this.leader.pick({ cycle: Infinity }),
      event: () => this.seekEvent(1),
      longest: () => this.seekLongest(),
      theme: toggleTheme,
      help: () => /** @type {HTMLDialogElement} */ (part(document, "#help")).showModal(),
    };
    this.closing = new AbortController();
    this.resizing = new ResizeObserver(() => this.show(true));

    this.root.classList.toggle("two", logs.length > 1);
    fill(part(this.root, ".panes"), ...this.panes.map((pane) => pane.root));
    const totals = totalsOf(logs, (log, cycle) => this.visit(this.panes[log], cycle));
    fill(part(this.root, ".totals"), ...totals);
    fill(parent, this.root);
    this.listen();
  }

  listen() {
    const { signal } = this.closing;
    const { cycleField, colouringMenu } = this;
    for (const control of this.root.querySelectorAll("button[data-action]"))
      control.addEventListener("click", this.actions[control.getAttribute("data-action") ?? ""]);
    cycleField.addEventListener("input", () => {
      const number = cycleField.valueAsNumber;
      if (Number.isInteger(number)) this.leader.pick({ cycle: number - 1 }, false);
    });
    cycleField.addEventListener("focus", () => this.setPlaying(false));
    colouringMenu.addEventListener("change", () => this.choose({ colouring: colouringMenu.value }));
    this.speedMenu.addEventListener("change", () => this.setPlaying(this.playTimer > 0));
    addEventListener("themechange", () => this.show(true), { signal });
    listenToKeys(this, signal);
    for (const pane of this.panes) this.resizing.observe(pane.part(".map"));
  }

  close() {
    this.setPlaying(false);
    this.closing.abort();
    this.resizing.disconnect();
    this.root.remove();
  }

  isOneColumn() {
    return getComputedStyle(this.leader.part(".columns")).display !== "grid";
  }

  /** @param {boolean} afresh the size or the colours have changed */
  show(afresh) {
    if (!this.root.clientWidth) return; // it is hidden
    const number = this.leader.picks.cycle + 1;
    if (this.cycleField.valueAsNumber !== number) this.cycleField.valueAsNumber = number;
    this.colouringMenu.value = this.settings.colouring;
    for (const pane of this.panes) {
      pane.root.classList.toggle("leader", pane === this.leader);
      try {
        pane.show(afresh);
      } catch (error) {
        // A log can be well-formed, and yet hold a value of the wrong type.
        fill(pane.part(".notice"), `A part of this log cannot be shown: ${error}`);
        reportError(error);
      }
    }
  }

  /** @param {boolean} jump */
  changed(jump) {
    this.show(false);
    this.onChange?.(jump);
  }

  /** @param {Partial<Viewer["settings"]>} change */
  choose(change) {
    Object.assign(this.settings, change);
    this.changed(false);
  }

  nextColouring() {
    const names = Object.keys(COLOURINGS);
    this.choose({ colouring: names[(names.indexOf(this.settings.colouring) + 1) % names.length] });
  }

  // ---- Moving through the run ----

  /** @param {Pane} leader */
  lead(leader) {
    this.leader = leader;
    for (const pane of this.panes)
      if (pane !== leader)
        pane.set({ cycle: pane.log.cycleBeside(leader.log, leader.picks.cycle) });
  }

  swapLeader() {
    const other = this.panes.find((pane) => pane !== this.leader && pane.log.cycleCount);
    this.leader = other ?? this.leader;
    this.changed(false);
  }

  /** @param {number} cycles */
  advance(cycles) {
    this.leader.pick({ cycle: this.leader.picks.cycle + cycles }, false);
  }

  /** @param {Pane} pane @param {number} cycle */
  visit(pane, cycle) {
    pane.pick({ cycle });
    pane.part(".headline").scrollIntoView({ block: "nearest" });
  }

  /** Goes to the nearest cycle that did more than collect the nursery. @param {number} direction */
  seekEvent(direction) {
    const { log, picks } = this.leader;
    for (let i = picks.cycle + direction; log.overview[i]; i += direction) {
      const cycle = log.overview[i];
      const notable = cycle.aborted || cycle.lists_overflowed || oldRegionsChosen(cycle);
      if (notable || cycle.kind !== "partial") return this.leader.pick({ cycle: i }, false);
    }
  }

  /** From one of the longest pauses it goes on to the next. */
  seekLongest() {
    const { log, picks } = this.leader;
    const ranking = log.longestFirst();
    const continues = this.longestSought === picks.cycle || ranking[0] === picks.cycle;
    this.longestSought = ranking[continues ? ranking.indexOf(picks.cycle) + 1 : 0] ?? ranking[0];
    this.leader.pick({ cycle: this.longestSought ?? 0 });
  }

  /** @param {boolean} playing */
  setPlaying(playing) {
    clearInterval(this.playTimer);
    this.playTimer = 0;
    fill(part(this.root, "[data-action=play]"), playing ? "Stop" : "Play");
    for (const pane of this.panes) pane.holdHeights(playing && this.isOneColumn());
    if (!playing) return;
    const atEnd = () => this.leader.picks.cycle >= this.leader.log.cycleCount - 1;
    if (atEnd()) this.leader.pick({ cycle: 0 });
    const perSecond = Number(this.speedMenu.value);
    const stride = Math.ceil(perSecond / MOST_STEPS_A_SECOND);
    const tick = () => {
      this.advance(stride);
      if (atEnd()) this.setPlaying(false);
    };
    this.playTimer = window.setInterval(tick, (1000 * stride) / perSecond);
  }

  // ---- The place: all that a link needs to show the same again ----

  place() {
    const place = new URLSearchParams();
    this.panes.forEach(({ picks }, i) => {
      const suffix = i ? "2" : "";
      place.set(`cycle${suffix}`, String(picks.cycle + 1));
      for (const name of NUMBERS_OF_A_PLACE)
        if (picks[name] !== undefined) place.set(name + suffix, String(picks[name]));
      if (picks.after) place.set(`after${suffix}`, "1");
    });
    place.set("panel", this.settings.panel);
    if (this.settings.colouring !== "age") place.set("colour", this.settings.colouring);
    if (this.leader !== this.panes[0]) place.set("lead", "2");
    return place;
  }

  /** @param {URLSearchParams} place */
  goTo(place) {
    /** @param {string} name */
    const number = (name) => {
      const value = parseInt(place.get(name) ?? "", 10);
      return Number.isFinite(value) ? value : undefined;
    };
    const [panel, colouring] = [place.get("panel") ?? "", place.get("colour") ?? ""];
    if (PANELS.has(panel)) this.settings.panel = panel;
    this.settings.colouring = Object.hasOwn(COLOURINGS, colouring) ? colouring : "age";
    this.panes.forEach((pane, i) => {
      const suffix = i ? "2" : "";
      pane.picks = { cycle: 0, after: place.has(`after${suffix}`) };
      const numbers = NUMBERS_OF_A_PLACE.map((name) => [name, number(name + suffix)]);
      pane.set({ ...Object.fromEntries(numbers), cycle: (number(`cycle${suffix}`) ?? 1) - 1 });
    });
    const filled = this.panes.filter((pane) => pane.log.cycleCount);
    this.leader = filled.at(place.has("lead") ? -1 : 0) ?? this.panes[0];
    if (!place.has("cycle") || !place.has("cycle2")) this.lead(this.leader);
    this.setPlaying(false);
    this.show(true);
  }
}
