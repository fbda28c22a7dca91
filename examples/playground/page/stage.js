// The viewer's side of the page: the logs so far, and which one or two of them are shown.
import { fill, part, tag } from "../../view/page/dom.js";
import { Viewer } from "../../view/page/viewer.js";

/** @import { Log } from "../../view/page/log.js" */

/** Logs are large, so only those of the last few runs are kept. */
const MOST_RUNS = 5;

export class Stage {
  /** @param {HTMLElement} root @param {(log: Log) => void} onChosen hears of the reader's choice */
  constructor(root, onChosen) {
    this.root = root;
    /** @type {Log[][]} by run */
    this.runs = [];
    /** @type {Log[]} */
    this.shown = [];
    /** @type {Viewer | undefined} */
    this.viewer = undefined;
    this.menus = [...root.querySelectorAll("select")];
    for (const menu of this.menus)
      menu.addEventListener("change", () => {
        const logs = this.menus.map(({ value }) => this.runs.flat()[parseInt(value, 10)]);
        this.show([...new Set(logs.filter(Boolean))]);
        onChosen(this.shown[this.shown.length - 1]);
        menu.blur();
      });
  }

  /** @param {Log[]} logs of one run */
  add(logs) {
    if (logs.length) this.runs = [...this.runs, logs].slice(-MOST_RUNS);
  }

  /** @param {Log | undefined} log @returns {log is Log} */
  has(log) {
    return this.runs.some((logs) => logs.some((other) => other === log));
  }

  /** @param {Log[]} logs none, one or two @param {URLSearchParams} [place] */
  show(logs, place = new URLSearchParams({ panel: this.viewer?.settings.panel ?? "" })) {
    const same = logs.length === this.shown.length && logs.every((log, i) => log === this.shown[i]);
    if (!same) {
      this.viewer?.close();
      this.viewer = undefined;
      this.shown = [];
      if (logs.length) this.viewer = new Viewer(part(this.root, ".screen"), logs);
      this.shown = logs;
    }
    part(this.root, ".welcome").hidden = logs.length > 0;
    this.showMenus();
    this.viewer?.goTo(place);
  }

  /** In a narrow window the stage lies below the desk. */
  isBelow() {
    return this.root.getBoundingClientRect().top > innerHeight / 2;
  }

  reveal() {
    if (this.isBelow()) this.root.scrollIntoView();
  }

  /** In one column, the region's words and the panel lie far below the cycle's. */
  revealPanel() {
    if (this.viewer?.isOneColumn()) this.viewer.leader.part(".region").scrollIntoView();
    else this.reveal();
  }

  showMenus() {
    const all = this.runs.flat();
    part(this.root, ".choice").hidden = all.length < 2;
    this.menus.forEach((menu, i) => {
      const items = all.map((log, value) => Object.assign(tag("option", log.data.name), { value }));
      fill(menu, i > 0 && Object.assign(tag("option", "nothing"), { value: -1 }), ...items);
      menu.value = String(all.indexOf(this.shown[i]));
    });
  }
}
