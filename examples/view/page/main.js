// Sets the page up, and holds what its panes share: the controls, the keys and the address.
import { fill, part } from "./dom.js";
import { Log } from "./log.js";
import { PANELS, Pane } from "./pane.js";
import { oldRegionsChosen, scalesFor } from "./timeline.js";
import { totalsTable } from "./totals.js";

const logs = [...document.querySelectorAll("script.log")].map(
  (script) => new Log(JSON.parse(script.textContent ?? "")),
);
const scales = scalesFor(logs);
const settings = { panel: "Choice", colouring: "age" };
const panes = logs.map((log) => new Pane(log, settings, follow));
const colouringMenu = /** @type {HTMLSelectElement} */ (part(document, "#colouring"));
const speedMenu = /** @type {HTMLSelectElement} */ (part(document, "#speed"));
const helpDialog = /** @type {HTMLDialogElement} */ (part(document, "#help"));
const darkSystem = matchMedia("(prefers-color-scheme: dark)");

/** The pane that the keys steer; the other keeps to the same point of the program. */
let leader = panes.find((pane) => pane.log.cycleCount) ?? panes[0];
let playTimer = 0;
let addressTimer = 0;

/** @param {Pane} changed */
function follow(changed) {
  leader = changed;
  for (const pane of panes) {
    if (pane !== leader) pane.picks.cycle = pane.log.cycleBeside(leader.log, leader.picks.cycle);
    pane.root.classList.toggle("leader", pane === leader);
    pane.show();
  }
  clearTimeout(addressTimer); // browsers limit how often the address may change
  addressTimer = window.setTimeout(writeAddress, 300);
}

function writeAddress() {
  const { cycle, region } = panes[0].picks;
  const place = `#cycle=${cycle + 1}${region === undefined ? "" : `&region=${region}`}`;
  window.history.replaceState(null, "", `${place}&panel=${settings.panel}`);
}

function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [cycle, region] = ["cycle", "region"].map((name) => parseInt(query.get(name) ?? "", 10));
  const panel = query.get("panel") ?? "";
  if (PANELS.has(panel)) settings.panel = panel;
  const pane = panes[0].log.cycleCount ? panes[0] : leader;
  pane.pick({ cycle: cycle - 1 || 0, region: Number.isNaN(region) ? undefined : region });
}

function redraw() {
  for (const pane of panes) {
    pane.show();
    pane.showTimeline(scales);
  }
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.classList.toggle("dark", dark);
  redraw();
}

/** @param {number} cycles */
function advance(cycles) {
  leader.pick({ cycle: leader.picks.cycle + cycles });
}

/** @param {number} regions */
function moveSelection(regions) {
  leader.pick({ region: (leader.region ?? 0) + regions });
}

/** @param {boolean} playing */
function setPlaying(playing) {
  clearInterval(playTimer);
  playTimer = 0;
  fill(part(document, "[data-action=play]"), playing ? "Stop" : "Play");
  if (!playing) return;
  const atEnd = () => leader.picks.cycle >= leader.log.cycleCount - 1;
  if (atEnd()) leader.pick({ cycle: 0 });
  const perSecond = Number(speedMenu.value);
  const stride = Math.ceil(perSecond / 20);
  const tick = () => {
    advance(stride);
    if (atEnd()) setPlaying(false);
  };
  playTimer = window.setInterval(tick, (1000 * stride) / perSecond);
}

/** Goes to the nearest cycle that did more than collect the nursery. @param {number} direction */
function seekEvent(direction) {
  const { overview } = leader.log;
  for (let i = leader.picks.cycle + direction; overview[i]; i += direction) {
    const cycle = overview[i];
    const notable = cycle.aborted || cycle.lists_overflowed || oldRegionsChosen(cycle);
    if (notable || cycle.kind !== "partial") return leader.pick({ cycle: i });
  }
}

function useColouring() {
  settings.colouring = colouringMenu.value;
  follow(leader);
}

/** @type {Record<string, () => void>} by the data-action of a button */
const ACTIONS = {
  first: () => advance(-Infinity),
  back: () => advance(-1),
  play: () => setPlaying(!playTimer),
  forward: () => advance(1),
  last: () => advance(Infinity),
  event: () => seekEvent(1),
  theme: () => setTheme(!document.documentElement.classList.contains("dark")),
  help: () => helpDialog.showModal(),
};

/** @type {Record<string, () => void>} */
const KEYS = {
  Home: ACTIONS.first,
  ArrowLeft: ACTIONS.back,
  " ": ACTIONS.play,
  ArrowRight: ACTIONS.forward,
  End: ACTIONS.last,
  PageUp: () => advance(-Math.ceil(leader.log.cycleCount / 20)),
  PageDown: () => advance(Math.ceil(leader.log.cycleCount / 20)),
  n: ACTIONS.event,
  p: () => seekEvent(-1),
  ShiftArrowLeft: () => moveSelection(-1),
  ShiftArrowRight: () => moveSelection(1),
  ShiftArrowUp: () => moveSelection(-leader.map.columns),
  ShiftArrowDown: () => moveSelection(leader.map.columns),
  Escape: () => leader.pick({ region: undefined }),
  c: () => {
    colouringMenu.selectedIndex = (colouringMenu.selectedIndex + 1) % colouringMenu.length;
    useColouring();
  },
  o: () => follow(panes.find((pane) => pane !== leader && pane.log.cycleCount) ?? leader),
  t: ACTIONS.theme,
  "?": ACTIONS.help,
};
[...PANELS.keys()].forEach((name, i) => {
  KEYS[i + 1] = () => {
    settings.panel = name;
    follow(leader);
  };
});

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const typing = target.matches(
    event.key === " " ? "input, select, button, summary" : "input, select",
  );
  if (typing || helpDialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const shift = event.shiftKey && event.key.startsWith("Arrow") ? "Shift" : "";
  const action = KEYS[shift + event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// A log can be well-formed, and yet hold a value of the wrong type.
addEventListener("error", (event) =>
  fill(leader.part(".notice"), `A part of this log cannot be shown: ${event.message}`),
);
for (const control of document.querySelectorAll("button[data-action]"))
  control.addEventListener("click", ACTIONS[control.getAttribute("data-action") ?? ""]);
// After a click, the keys go back to the page: Space must not press the same button again.
addEventListener("click", (event) => {
  if (event.detail && event.target instanceof Element) event.target.closest("button")?.blur();
});
colouringMenu.addEventListener("change", useColouring);
speedMenu.addEventListener("change", () => setPlaying(playTimer > 0));
darkSystem.addEventListener("change", () => setTheme(darkSystem.matches));
addEventListener("keydown", pressKey);
addEventListener("resize", redraw);
addEventListener("hashchange", readAddress);

document.title = `${logs.map((log) => log.data.name).join(" and ")} · vlhgc-view`;
document.body.classList.toggle("two", panes.length > 1);
fill(part(document, "main"), ...panes.map((pane) => pane.root));
fill(part(document, "#totals"), totalsTable(logs));
readAddress();
setTheme(darkSystem.matches);
