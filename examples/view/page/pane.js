// Shows one log: its headline, map, timeline, selected region and panels.
import { button, fill, part, styled, tag } from "./dom.js";
import { RegionMap, mapLegend } from "./map.js";
import { objectsPanel } from "./objects.js";
import { choicePanel, mishaps, pausePanel, survivalPanel, synopsis } from "./panels.js";
import { statisticsPanel } from "./statistics.js";
import { drawTimeline } from "./timeline.js";
import { explain } from "./why.js";
import { KINDS, counted, duration, figure, percent, size } from "./words.js";

/** @import { Log } from "./log.js" */
/** @import { Scales } from "./timeline.js" */
/** @typedef {{panel: string, colouring: string}} Settings that all panes share */

export const PANELS = new Map([
  ["Choice", choicePanel],
  ["Survival", survivalPanel],
  ["Pause", pausePanel],
  ["Statistics", statisticsPanel],
  ["Objects", objectsPanel],
]);

/** The region with most to tell: an old one that was chosen, or the one with most survivors.
 * @param {Frame} frame */
function suggestedRegion({ cycle, before, after }) {
  const set = [...cycle.collection_set].sort((a, b) => b.survived_bytes - a.survived_bytes);
  const member = set.find((other) => other.reason !== "nursery") ?? set[0];
  const swept = after.findIndex(
    (region, i) => region.used < before[i].used || region.target > before[i].target,
  );
  const used = before.findIndex((region) => region.kind !== "free");
  return member?.region ?? [swept, used].find((index) => index >= 0);
}

/** @param {Log} log @param {Region} region */
function regionFacts(log, region) {
  if (region.kind === "free" || region.kind === "leaf") return "";
  return [
    region.eden ? "eden" : log.groupName(region.group),
    region.kind === "spine"
      ? "large object"
      : `${percent(region.used, log.start.region_bytes)} full`,
    size(region.used),
    region.list === "accurate" ? counted(region.cards, "card") : `list ${region.list}`,
  ].join(" · ");
}

export class Pane {
  /**
   * @param {Log} log
   * @param {Settings} settings
   * @param {(pane: Pane) => void} changed is told when the reader has picked something here
   */
  constructor(log, settings, changed) {
    this.log = log;
    this.settings = settings;
    this.changed = changed;
    /** @type {Picks} */
    this.picks = { cycle: 0 };
    /** @type {number | undefined} the region picked, or else suggested */
    this.region = undefined;
    const template = /** @type {HTMLTemplateElement} */ (part(document, "#pane"));
    this.root = /** @type {HTMLElement} */ (part(template.content, ".pane").cloneNode(true));
    this.map = new RegionMap(this.part(".map"), log);
    this.introduce();
    this.listen();
  }

  /** @param {string} selector */
  part(selector) {
    return part(this.root, selector);
  }

  /** @param {Partial<Picks>} change */
  pick(change) {
    const { cycle, region } = Object.assign(this.picks, change);
    this.picks.cycle = Math.max(Math.min(cycle, this.log.cycleCount - 1), 0);
    if (region !== undefined)
      this.picks.region = Math.max(Math.min(region, this.log.data.regionCount - 1), 0);
    this.changed(this);
  }

  introduce() {
    const { start, data, cycleCount } = this.log;
    const facts = `${size(start.limit_bytes)} in regions of ${size(start.region_bytes)}`;
    fill(this.part(".source"), tag("b", data.name), ` · ${start.policy} · ${facts}`);
    fill(
      this.part(".notice"),
      data.cutLine > 0 && `The log is cut off in line ${data.cutLine}; this is what comes before. `,
      !cycleCount && "The log holds no cycle. A smaller heap_limit or eden_size brings one sooner.",
    );
    this.root.classList.toggle("empty", !cycleCount);
    this.part(".timeline").setAttribute("aria-valuemax", String(cycleCount));
    const tabs = [...PANELS.keys()].map((name) => {
      const choose = () => {
        this.settings.panel = name;
        this.changed(this);
      };
      return button("tab", choose, name);
    });
    fill(this.part(".tabs"), ...tabs);
  }

  listen() {
    const map = this.part(".map");
    map.addEventListener("click", (event) => this.pick({ region: this.map.regionUnder(event) }));
    map.addEventListener("pointermove", (event) => {
      const region = this.map.regionUnder(event);
      map.title = region === undefined ? "" : `Region ${region}`;
    });
    const timeline = this.part(".timeline");
    /** @param {PointerEvent} event */
    const scrub = (event) => {
      if (event.type === "pointerdown") timeline.setPointerCapture(event.pointerId);
      if (!timeline.hasPointerCapture(event.pointerId)) return;
      const { left, width } = timeline.getBoundingClientRect();
      this.pick({ cycle: Math.floor(((event.clientX - left) / width) * this.log.cycleCount) });
    };
    timeline.addEventListener("pointerdown", scrub);
    timeline.addEventListener("pointermove", scrub);
    const number = /** @type {HTMLInputElement} */ (this.part(".region-number"));
    number.addEventListener("input", () => {
      if (Number.isInteger(number.valueAsNumber)) this.pick({ region: number.valueAsNumber });
    });
  }

  /** @param {Scales} scales */
  showTimeline(scales) {
    const captions = drawTimeline(this.part(".timeline canvas"), this.log, scales);
    const lines = captions.map(([name, scale]) => tag("div", name, tag("div.note", scale)));
    fill(this.part(".captions"), ...lines);
  }

  show() {
    if (!this.log.cycleCount) return;
    const frame = this.log.frame(this.picks.cycle);
    this.region = this.picks.region ?? suggestedRegion(frame);
    this.showHeadline(frame);
    fill(this.part(".map-legend"), ...mapLegend(this.settings.colouring, frame));
    this.showRegion(frame);
    this.showPanel(frame);
    this.map.draw(frame, this.settings.colouring, this.region);
  }

  /** @param {Frame} frame */
  showHeadline(frame) {
    const { cycle, index } = frame;
    const count = this.log.cycleCount;
    fill(
      this.part("h2"),
      tag("span.cycle", `Cycle ${figure(index + 1)}`, tag("span.note", ` of ${figure(count)}`)),
      tag("span.kind", KINDS.get(cycle.kind) ?? cycle.kind),
      tag("span.note", `${duration(cycle.pause_ms)}, at ${duration(cycle.start_ms)}`),
      ...mishaps(frame).map(([title]) => tag("span.flag", title)),
    );
    fill(this.part(".synopsis"), synopsis(frame));
    styled(this.part(".cursor"), { left: `${(100 * index) / count}%`, width: `${100 / count}%` });
    this.part(".timeline").setAttribute("aria-valuenow", String(index + 1));
  }

  /** @param {Frame} frame */
  showRegion(frame) {
    this.part(".region").hidden = this.region === undefined;
    if (this.region === undefined) return;
    const { verdict, reason, outcome } = explain(this.log, frame, this.region);
    const number = /** @type {HTMLInputElement} */ (this.part(".region-number"));
    if (number.valueAsNumber !== this.region) number.valueAsNumber = this.region;
    fill(this.part(".verdict"), verdict).classList.toggle("taken", verdict.startsWith("Chosen"));
    fill(this.part(".facts"), regionFacts(this.log, frame.before[this.region]));
    fill(this.part(".reason"), reason);
    fill(this.part(".outcome"), outcome);
  }

  /** @param {Frame} frame */
  showPanel(frame) {
    for (const tab of this.part(".tabs").children)
      tab.setAttribute("aria-pressed", String(tab.textContent === this.settings.panel));
    const panel = PANELS.get(this.settings.panel) ?? choicePanel;
    const picks = { ...this.picks, region: this.region };
    /** @param {Partial<Picks>} change */
    const pick = (change) => {
      this.pick(change);
      if (change.store || change.thing) this.part(".panel").scrollTop = 0;
    };
    fill(this.part(".panel"), ...panel(this.log, frame, picks, pick));
  }
}
