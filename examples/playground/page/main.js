// Sets the playground up, and ties its buttons and its address to its parts.
import { fill, part, tag } from "../../view/page/dom.js";
import { toggleTheme } from "../../view/page/theme.js";
import { Bench } from "./bench.js";
import { contestJob, scoreboard } from "./contest.js";
import { Editor } from "./editor.js";
import { Lesson } from "./lessons.js";
import { linkTo, workIn } from "./link.js";
import { MY_POLICY, OptionControls, optionValue, pairsOf, withOption } from "./options.js";
import { errorLineOf } from "./output.js";
import { canRunPrograms } from "./runner.js";
import { LANGUAGES, SAMPLE_POLICIES, samplePrograms } from "./samples.js";
import { Shelf } from "./shelf.js";

/** @import { Log } from "../../view/page/log.js" */
/** @import { Run } from "./runner.js" */

/** @param {string} id */
const byId = (id) => part(document, `#${id}`);

const warnUnsaved = () =>
  announce("This browser does not store your work. To keep it, make a link.");
const programs = new Shelf("programs", samplePrograms(), warnUnsaved);
const policies = new Shelf("policies", SAMPLE_POLICIES, warnUnsaved);
const controls = new OptionControls(byId("options"), setOptions);
const editors = {
  program: new Editor(byId("program-editor"), "Program", programs, () =>
    controls.show(programs.draft.options ?? ""),
  ),
  policy: new Editor(byId("policy-editor"), "Policy", policies, () => {}),
};
const bench = new Bench(byId("bench"), byId("stage"), (editor, line) => {
  openTab(editor);
  editors[editor].selectLine(line);
});
const { stage } = bench;
const lessons = Lesson.all();
const lessonMenu = /** @type {HTMLSelectElement} */ (byId("lesson-menu"));

/** @param {string} text */
function announce(text) {
  fill(part(byId("announcement"), "p"), text);
  byId("announcement").hidden = !text;
}

/** Runs an action, and shows what it throws. @param {() => unknown} action */
async function attempt(action) {
  try {
    await action();
  } catch (error) {
    announce(String(Object(error).message));
  }
}

/** @param {string} name */
function openTab(name) {
  document.body.dataset.tab = name;
  for (const tab of document.querySelectorAll("button[data-tab]"))
    tab.setAttribute("aria-pressed", String(tab.getAttribute("data-tab") === name));
  for (const sheet of document.querySelectorAll(".sheet"))
    sheet.toggleAttribute("hidden", sheet.id !== name);
}

/** @param {string} hash */
function replaceAddress(hash) {
  history.replaceState(null, "", location.href.split("#")[0] + hash);
}

// ---- Her program and her policy ----

let runCount = 0;
/** @type {{job: Job, log: Log} | undefined} the last run of a program that had a log */
let lastRun;

/** @param {string} options */
function setOptions(options) {
  programs.edit({ options });
  editors.program.showState();
}

/** @param {Run} run */
function markErrors(run) {
  editors.program.markLine(errorLineOf(run));
  editors.policy.markLine(run.fault?.line);
}

/** What is new in a run's options, which tells it from the last.
 * @param {string} options @param {string} earlier */
function changeOfOptions(options, earlier) {
  const [now, before] = [options, earlier].map(pairsOf);
  const added = now.filter((pair) => !before.includes(pair));
  const dropped = before.filter((pair) => !now.includes(pair));
  return added.join(" ") || (dropped.length ? `without ${dropped.join(" ")}` : "again");
}

/** A second run of the same program is shown beside the first. */
async function runProgram() {
  const { text, language = "lox", options = "" } = programs.draft;
  const file = LANGUAGES.get(language)?.file ?? "";
  const mine = optionValue(options, "policy") === MY_POLICY;
  /** @type {Job} */
  const job = { program: language, args: [file], files: { [file]: text }, options };
  const earlier = lastRun?.job.files[file] === text ? lastRun : undefined;
  const about = earlier ? changeOfOptions(options, earlier.job.options) : programs.name;
  const own = { options: withOption(options, "policy", undefined), policy: policies.draft.text };
  const result = await bench.run({ ...job, ...(mine && own) }, `Run ${++runCount}, ${about}`);
  if (!result) return;
  markErrors(result.run);
  const log = result.logs.get("");
  if (!log) return stage.show([]); // or an earlier run would pass for this one
  stage.show(earlier && stage.has(earlier.log) ? [earlier.log, log] : [log]);
  lastRun = { job, log };
  bench.reveal();
}

function runWithPolicy() {
  setOptions(withOption(programs.draft.options ?? "", "policy", MY_POLICY));
  controls.show(programs.draft.options ?? "");
  return runProgram();
}

async function scorePolicy() {
  fill(byId("scores"));
  const result = await bench.run(contestJob(policies.draft.text), `Contest ${++runCount}`);
  if (!result) return;
  markErrors(result.run);
  fill(byId("scores"), ...scoreboard(result.run));
  stage.show(["rate_of_return", MY_POLICY].flatMap((heap) => result.logs.get(heap) ?? []));
}

// ---- Lessons ----

/** @type {{key: string, logs: Map<string, Log>} | undefined} the last that was not stopped */
let lessonRun;

/** @param {number} number */
function openLesson(number) {
  const lesson = lessons.find((other) => other.number === number) ?? lessons[0];
  if (byId("lesson-text").dataset.number !== String(lesson.number)) {
    fill(byId("lesson-text"), lesson.article()).scrollTo(0, 0);
    byId("lesson-text").dataset.number = lessonMenu.value = String(lesson.number);
  }
  openTab("lessons");
  return lesson;
}

/** Runs the lesson's command, unless its logs are at hand. @param {URLSearchParams} place */
async function visitLesson(place) {
  const lesson = openLesson(Number(place.get("lesson")));
  const run = Number(place.get("run") ?? 1);
  const job = lesson.job(run);
  const key = `Lesson ${lesson.number}${run > 1 ? `, command ${run}` : ""}`;
  if (!job || !canRunPrograms()) return;
  let logs = lessonRun?.key === key ? lessonRun.logs : undefined;
  const [kept] = logs?.values() ?? [];
  if (logs && stage.has(kept)) bench.recall(kept);
  else {
    const result = await bench.run(job, key);
    if (!result) return;
    ({ logs } = result);
    lessonRun = result.run.ending?.stopped ? undefined : { key, logs };
  }
  const log = logs.get(place.get("heap") ?? "") ?? [...logs.values()].at(-1);
  stage.show(log ? [log] : [], place);
  if (place.has("cycle")) stage.revealPanel();
}

// ---- Links ----

async function shareWork() {
  const { text: program, language = "lox", options = "" } = programs.draft;
  const field = /** @type {HTMLInputElement} */ (part(byId("sharing"), "input"));
  field.value = await linkTo({ language, program, options, policy: policies.draft.text });
  /** @type {HTMLDialogElement} */ (byId("sharing")).showModal();
  field.select();
}

/** The address then loses the work, so that a reload keeps her changes. @param {string} code */
async function receiveWork(code) {
  const { language, program, options, policy } = await workIn(code);
  announce("This link has brought a program, options and a policy. Nothing runs until you ask.");
  programs.adopt({ text: program, language, options });
  policies.adopt({ text: policy });
  for (const editor of Object.values(editors)) editor.show();
  openTab("program");
  replaceAddress("");
}

function followAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  if (query.has("work")) attempt(() => receiveWork(query.get("work") ?? ""));
  else if (query.has("lesson")) attempt(() => visitLesson(query));
  else openTab(query.has("policy") ? "policy" : "program");
}

// ---- Controls ----

const fileField = /** @type {HTMLInputElement} */ (byId("files"));

/** @type {Record<string, () => unknown>} by the id of a button */
const BUTTONS = {
  run: runProgram,
  "run-policy": runWithPolicy,
  score: scorePolicy,
  share: shareWork,
  copy: () => {
    /** @type {HTMLInputElement} */ (part(byId("sharing"), "input")).select();
    document.execCommand("copy"); // the newer way is closed to a host without HTTPS
  },
  open: () => fileField.click(),
  theme: toggleTheme,
  widen: () =>
    byId("widen").setAttribute("aria-pressed", `${document.body.classList.toggle("wide")}`),
  dismiss: () => announce(""),
};
for (const [id, action] of Object.entries(BUTTONS))
  byId(id).addEventListener("click", (event) => {
    if (event.detail) byId(id).blur(); // the keys go to the viewer
    if (id !== "theme" && id !== "widen") announce("");
    attempt(action);
  });

for (const tab of document.querySelectorAll("button[data-tab]"))
  tab.addEventListener("click", () => {
    const name = tab.getAttribute("data-tab");
    replaceAddress(name === "lessons" ? `#lesson=${lessonMenu.value}` : `#${name}`);
    followAddress();
  });
lessonMenu.addEventListener("change", () => (location.hash = `lesson=${lessonMenu.value}`));
byId("lesson-text").addEventListener("click", ({ target, detail }) => {
  if (!(target instanceof HTMLAnchorElement)) return;
  if (target.hash === location.hash) followAddress(); // the browser would do nothing
  if (detail) target.blur();
});
addEventListener("hashchange", followAddress);
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  const id = { program: "run", policy: "score" }[document.body.dataset.tab ?? ""];
  if (id && key === "Enter" && (ctrlKey || metaKey)) byId(id).click();
});

/** @param {FileList | null | undefined} list */
function openFiles(list) {
  const files = [...(list ?? [])];
  announce("");
  if (files.length) attempt(() => bench.open(files).then(() => stage.reveal()));
}

fileField.addEventListener("change", () => {
  openFiles(fileField.files);
  fileField.value = "";
});
addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  openFiles(event.dataTransfer.files);
});

byId("unsupported").hidden = canRunPrograms();
for (const id of ["run", "run-policy", "score"])
  byId(id).toggleAttribute("disabled", !canRunPrograms());
const lessonItems = lessons.map(({ title, number }) =>
  Object.assign(tag("option", title), { value: number }),
);
fill(lessonMenu, ...lessonItems);
for (const editor of Object.values(editors)) editor.show();
openTab("program");
followAddress();
