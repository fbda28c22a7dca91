// The keyboard: which key does what, and when a key belongs to the browser or to a control instead.
import { PANELS } from "./pane.js";
import { toggleTheme } from "./theme.js";

/** @import { Viewer } from "./viewer.js" */

const SCROLLING_KEYS = ["PageUp", "PageDown", "Home", "End"];
const PAGES_IN_A_RUN = 20;

/** @param {Viewer} viewer @returns {Record<string, () => void>} */
function actionsOfKeys(viewer) {
  const { leader } = viewer;
  const page = Math.ceil(leader.log.cycleCount / PAGES_IN_A_RUN);
  /** @param {number} regions */
  const select = (regions) => leader.pick({ region: (leader.region ?? 0) + regions }, false);
  const panels = [...PANELS.keys()].map((panel, i) => [i + 1, () => viewer.choose({ panel })]);
  return {
    ...Object.fromEntries(panels),
    Home: viewer.actions.first,
    ArrowLeft: viewer.actions.back,
    " ": viewer.actions.play,
    ArrowRight: viewer.actions.forward,
    End: viewer.actions.last,
    PageUp: () => viewer.advance(-page),
    PageDown: () => viewer.advance(page),
    n: viewer.actions.event,
    p: () => viewer.seekEvent(-1),
    l: viewer.actions.longest,
    "+": () => leader.zoom(1),
    "=": () => leader.zoom(1),
    "-": () => leader.zoom(-1),
    ShiftArrowLeft: () => select(-1),
    ShiftArrowRight: () => select(1),
    ShiftArrowUp: () => select(-leader.map.columns),
    ShiftArrowDown: () => select(leader.map.columns),
    Escape: () => leader.pick({ region: undefined }, false),
    c: () => viewer.nextColouring(),
    o: () => viewer.swapLeader(),
    t: toggleTheme,
    "?": viewer.actions.help,
  };
}

/** @param {Viewer} viewer @param {KeyboardEvent} event */
function pressKey(viewer, event) {
  const { key } = event;
  const target = /** @type {HTMLElement} */ (event.target);
  const ours = target === document.body || viewer.root.contains(target);
  if (!ours || document.querySelector("dialog[open]")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input, select")) {
    if (key === "Escape" || (key === "Enter" && target.matches("input"))) target.blur();
    return;
  }
  if (key === " " && target.matches("button, summary")) return;
  if (SCROLLING_KEYS.includes(key) && viewer.isOneColumn() && !target.matches(".timeline")) return;
  const shift = event.shiftKey && key.startsWith("Arrow") ? "Shift" : "";
  const action = actionsOfKeys(viewer)[shift + key];
  if (!action) return;
  event.preventDefault();
  action();
}

/** A control that was worked with the pointer gives the keys back to the page: Space must not press
 * the same button again, nor an arrow change the menu.
 * @param {Viewer} viewer @param {AbortSignal} signal */
export function listenToKeys(viewer, signal) {
  let pointing = false;
  /** @param {Event} event */
  const release = ({ target }) => {
    if (pointing && target instanceof HTMLElement) target.blur();
  };
  addEventListener("pointerdown", () => (pointing = true), { signal });
  addEventListener("keydown", () => (pointing = false), { signal });
  addEventListener("keydown", (event) => pressKey(viewer, event), { signal });
  viewer.root.addEventListener("change", release);
  viewer.root.addEventListener("click", (event) => {
    const focused = document.activeElement;
    if (event.detail && focused instanceof HTMLButtonElement) focused.blur();
  });
}
