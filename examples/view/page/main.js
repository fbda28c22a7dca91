// The page of vlhgc-view: a viewer of the logs that it holds, with its place in the address.
import { part } from "./dom.js";
import { Log } from "./log.js";
import { Viewer } from "./viewer.js";

/** Browsers limit how often the address may change: the strictest to 100 times in 30 seconds. */
const ADDRESS_INTERVAL_MS = 330;

const logs = [...document.querySelectorAll("script.log")].map(
  (script) => new Log(JSON.parse(script.textContent ?? "")),
);
const viewer = new Viewer(part(document, "main"), logs, placeChanged);

let addressTimer = 0;
/** The place that the address should show. */
let latestPlace = "";
/** The address is one that the reader came to, and may want to come back to. */
let arrived = true;

function writeAddress() {
  if (latestPlace && latestPlace !== location.hash) history.replaceState(null, "", latestPlace);
}

/** A jump gets an entry in the browser's history. Steps share one, which follows them.
 * @param {boolean} jump */
function placeChanged(jump) {
  const place = `#${viewer.place()}`;
  if (jump || arrived) {
    writeAddress();
    if (place === location.hash) return;
    history.pushState(null, "", place);
    arrived = false;
  }
  latestPlace = place;
  if (addressTimer) return;
  writeAddress();
  addressTimer = window.setTimeout(() => {
    addressTimer = 0;
    writeAddress();
  }, ADDRESS_INTERVAL_MS);
}

function readAddress() {
  latestPlace = "";
  arrived = true;
  viewer.goTo(new URLSearchParams(location.hash.slice(1)));
}

addEventListener("hashchange", readAddress);
// Whoever turns to the address bar wants the address of what she sees.
for (const leaving of ["blur", "beforeunload"])
  addEventListener(leaving, () => {
    viewer.setPlaying(false);
    writeAddress();
  });

document.title = `${logs.map((log) => log.data.name).join(" and ")} · vlhgc-view`;
readAddress();
