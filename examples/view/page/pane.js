// Shows one log: its headline, timeline, map, selected region and panels.
import { button, copyOf, fill, keepingPlace, part, styled, tag } from "./dom.js";
import { bytesPretenuredIn } from "./log.js";
import { RegionMap, mapLegend } from "./map.js";
import { objectsPanel } from "./objects.js";
import { choicePanel, pausePanel, survivalPanel } from "./panels.js";
import { statisticsPanel } from "./statistics.js";
import { mishaps, noticeOn, synopsis } from "./synopsis.js";
import { Timeline, timelineLegend } from "./timeline.js";
import { explain } from "./why.js";
import { KINDS, duration, figure, sentences, size } from "./words.js";

/** @import { Log } from "./log.js" */
/** @import { Viewer } from "./viewer.js" */

export const PANELS = new Map([
  ["Choice", choicePanel],
  ["Survival", survivalPanel],
  ["Pause", pausePanel],
  ["Statistics", statisticsPanel],
  ["Objects", objectsPanel],
]);

const ZOOM_FACTOR = 4;
const LEAST_SPAN = 12;

/** The region with most to tell: one that a mishap befell, an old one that was chosen, or the one
 * with most survivors. @param {Frame} frame */
function suggestedRegion(frame) {
  const { cycle, before, after } = frame;
  const set = [...cycle.collection_set].sort((a, b) => b.survived_bytes - a.survived_bytes);
  const member = set.find((other) => other.reason !== "nursery") ?? set[0];
  const swept = after.findIndex(
    (region, i) => region.used < before[i].used || region.target > before[i].target,
  );
  const lent = before.findIndex((_, i) => bytesPretenuredIn(frame, i));
  const used = before.findIndex((region) => region.kind !== "free");
  const [befallen] = mishaps(frame).flatMap((mishap) => mishap.regions);
  return befallen ?? member?.region ?? [swept, lent, used].find((index) => index >= 0);
}

/** @param {number} value @param {number} least @param {number} most */
function clamped(value, least, most) {
  return Math.max(Math.min(value, most), least);
}

export class Pane {
  /** @param {Viewer} viewer @param {Log} log @param {string} letter that tells it from another */
  constructor(viewer, log, letter) {
    this.viewer = viewer;
    this.log = log;
    /** @type {Picks} */
    this.picks = { cycle: 0 };
    /** @type {number | undefined} the region picked, or else suggested */
    this.region = undefined;
    this.root = copyOf("#pane");
    this.map = new RegionMap(this.part(".map"), log, viewer.scales.mapBytes);
    this.timeline = new Timeline(this.part(".timeline canvas"), log, viewer.scales);
    this.introduce(letter);
    this.listen();
  }

  /** @param {string} selector */
  part(selector) {
    return part(this.root, selector);
  }

  /** Takes picks within the bounds of the log, and shows nothing. @param {Partial<Picks>} change */
  set(change) {
    const { cycleCount, data } = this.log;
    const { cycle, region, span } = Object.assign(this.picks, change);
    this.picks.cycle = clamped(cycle, 0, cycleCount - 1);
    if (region !== undefined)
      this.picks.region = data.regionCount ? clamped(region, 0, data.regionCount - 1) : undefined;
    if (span !== undefined) {
      const wanted = Math.max(Math.round(span), LEAST_SPAN);
      this.picks.span = wanted < cycleCount ? wanted : undefined;
    }
  }

  /** What the reader does. Only a pick of a cycle takes the lead from the other log.
   * @param {Partial<Picks>} change @param {boolean} [jump] it is worth a way back */
  pick(change, jump = true) {
    const moves = change.cycle !== undefined && change.cycle !== this.picks.cycle;
    this.set({ ...(moves && { storePage: undefined }), ...change });
    if (change.cycle !== undefined) this.viewer.lead(this);
    this.viewer.changed(jump);
  }

  /** @param {number} steps inwards */
  zoom(steps) {
    this.pick({ span: this.timeline.count / ZOOM_FACTOR ** steps }, false);
  }

  /** @param {string} letter */
  introduce(letter) {
    const { start, data, cycleCount } = this.log;
    const facts = `${size(start.limit_bytes)} in regions of ${size(start.region_bytes)}`;
    const policy = (cycleCount && this.log.frame(0).cycle.selection?.policy) || start.policy;
    const name = tag("b", letter && `${letter}: `, data.name);
    fill(this.part(".source"), name, ` · ${policy} · ${facts}`);
    fill(this.part(".notice"), noticeOn(this.log));
    this.root.classList.toggle("empty", !cycleCount);
    this.part(".timeline").setAttribute("aria-valuemax", String(cycleCount));
    const captions = this.timeline
      .captions()
      .map(([lane, scale]) => tag("div", lane, tag("div.note", scale)));
    fill(this.part(".captions"), ...captions);
    fill(this.part(".run-legend"), ...timelineLegend(), tag("span.window"));
    const tabs = [...PANELS.keys()].map((panel) =>
      button("tab", () => this.viewer.choose({ panel }), panel),
    );
    fill(this.part(".tabs"), ...tabs);
  }

  listen() {
    const map = this.part(".map");
    map.addEventListener("click", (event) =>
      this.pick({ region: this.map.regionUnder(event), cardPage: undefined }),
    );
    map.addEventListener("pointermove", (event) => {
      const region = this.map.regionUnder(event);
      map.title = region === undefined ? "" : `Region ${region}`;
    });
    const timeline = this.part(".timeline");
    /** @param {PointerEvent} event */
    const scrub = (event) => {
      const pressed = event.type === "pointerdown";
      if (pressed) timeline.setPointerCapture(event.pointerId);
      if (!timeline.hasPointerCapture(event.pointerId)) return;
      const x = event.clientX - timeline.getBoundingClientRect().left;
      this.pick({ cycle: this.timeline.cycleAt(x) }, pressed);
    };
    timeline.addEventListener("pointerdown", scrub);
    timeline.addEventListener("pointermove", scrub);
    this.part(".zoom-in").addEventListener("click", () => this.zoom(1));
    this.part(".zoom-out").addEventListener("click", () => this.zoom(-1));
    const number = /** @type {HTMLInputElement} */ (this.part(".region-number"));
    number.addEventListener("input", () => {
      if (Number.isInteger(number.valueAsNumber))
        this.pick({ region: number.valueAsNumber }, false);
    });
  }

  /** Keeps what lies above the tabs from changing its height, or lets it again.
   * @param {boolean} held */
  holdHeights(held) {
    for (const box of [".headline", ".map-legend", ".region"].map((name) => this.part(name))) {
      box.style.height = held ? `${box.getBoundingClientRect().height}px` : "";
      box.classList.toggle("held", held);
    }
  }

  /** @param {boolean} afresh the size or the colours have changed */
  show(afresh) {
    if (!this.log.cycleCount) return;
    const frame = this.log.frame(this.picks.cycle);
    const { colouring } = this.viewer.settings;
    this.region = this.picks.region ?? suggestedRegion(frame);
    this.showHeadline(frame);
    fill(this.part(".map-legend"), ...mapLegend(colouring, frame));
    this.showRegion(frame);
    this.showPanel(frame);
    this.showTimeline(afresh);
    this.map.draw(frame, colouring, this.region);
  }

  /** @param {Frame} frame */
  showHeadline(frame) {
    const { log, viewer } = this;
    const { cycle, index } = frame;
    const of = tag("span.note", ` of ${figure(log.cycleCount)}`);
    fill(
      this.part("h2"),
      tag("span.cycle", `Cycle ${figure(index + 1)}`, of),
      tag("span.kind", KINDS.get(cycle.kind) ?? cycle.kind),
      cycle.kind !== "unfinished" &&
        tag("span.note", `${duration(cycle.pause_ms)}, at ${duration(cycle.start_ms)}`),
      ...mishaps(frame).map(({ title }) =>
        button("flag", () => viewer.choose({ panel: "Pause" }), title),
      ),
    );
    fill(this.part(".synopsis"), synopsis(frame));
    const { log: other, picks } = viewer.leader;
    const reached = other.overview[picks.cycle]?.allocated_bytes;
    const over =
      log.endsBefore(reached) &&
      `This run has ended, at ${size(log.allocated)} allocated; the other is at ${size(reached)}.`;
    const notice = sentences(noticeOn(log), over);
    if (this.part(".notice").textContent !== notice) fill(this.part(".notice"), notice);
  }

  /** @param {boolean} afresh */
  showTimeline(afresh) {
    const { timeline, picks, log } = this;
    if (timeline.reveal(picks.cycle, picks.span ?? log.cycleCount) || afresh) timeline.draw();
    const { first, count } = timeline;
    const left = `${(100 * (picks.cycle - first)) / count}%`;
    styled(this.part(".cursor"), { left, width: `${100 / count}%` });
    this.part(".timeline").setAttribute("aria-valuenow", String(picks.cycle + 1));
    const range = `cycles ${figure(first + 1)} to ${figure(first + count)}`;
    fill(this.part(".window"), picks.span !== undefined && range);
  }

  /** @param {Frame} frame */
  showRegion(frame) {
    this.part(".region").hidden = this.region === undefined;
    if (this.region === undefined) return;
    const { verdict, facts, reason, outcome } = explain(this.log, frame, this.region);
    const number = /** @type {HTMLInputElement} */ (this.part(".region-number"));
    if (number.valueAsNumber !== this.region) number.valueAsNumber = this.region;
    fill(this.part(".verdict"), verdict).classList.toggle("taken", verdict.startsWith("Chosen"));
    fill(this.part(".facts"), ...facts.map((line) => tag("div", line)));
    fill(this.part(".reason"), reason);
    fill(this.part(".outcome"), outcome);
  }

  /** @param {Frame} frame */
  showPanel(frame) {
    const { panel: name } = this.viewer.settings;
    for (const tab of this.part(".tabs").children)
      tab.setAttribute("aria-pressed", String(tab.textContent === name));
    const panel = PANELS.get(name) ?? choicePanel;
    /** @param {Partial<Picks>} change */
    const pick = (change) => {
      this.pick(change);
      if (change.store || change.object) this.revealStory();
    };
    const picks = { ...this.picks, region: this.region };
    keepingPlace(this.part(".panel"), () => panel(this.log, frame, picks, pick));
  }

  /** Brings a new story into view, and the cards above it. */
  revealStory() {
    const story = this.part(".story");
    story?.scrollTo(0, 0);
    story?.scrollIntoView({ block: "nearest" });
    this.part(".close-up")?.scrollIntoView({ block: "nearest" });
  }
}
