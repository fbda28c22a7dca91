// The panels that describe one cycle: its choice, its survival rates and its pause.
import { button, meter, table, tag, withRegionLinks } from "./dom.js";
import { indicesOf, mostOf, sumOf } from "./log.js";
import { mishaps, phasesOf } from "./synopsis.js";
import { BUILT_IN_POLICIES, whyNoBudget } from "./why.js";
import { REASONS, duration, figure, percent, reasonName } from "./words.js";
import { regionsListed, size } from "./words.js";

/** @import { Log } from "./log.js" */
/** @typedef {(log: Log, frame: Frame, picks: Picks, pick: Picker) => Child[]} Panel */

const UNFINISHED_NOTE = "The log ends before this pause does.";

/** @param {string} reason */
function reasonLabel(reason) {
  const known = REASONS.get(reason);
  return tag("span.key", known && tag(`b.badge.${reason}`, known.letter), reasonName(reason));
}

/** @param {Log} log @param {Frame} frame @param {Choice} choice */
function budgetsOf(log, frame, choice) {
  const passes = /** @type {const} */ ([
    ["return", "Return budget"],
    ["sample", "Sample budget"],
  ]);
  const rows = passes.flatMap(([pass, name]) => {
    const budget = choice[`${pass}_budget`];
    const spent = budget - choice[`${pass}_budget_left`];
    return budget ? [[name, meter("chosen", spent / budget, `${spent} of ${budget}`)]] : [];
  });
  const unfunded = passes.filter(([pass]) => !choice[`${pass}_budget`]);
  return [
    rows.length > 0 && table(["For old regions", "Spent"], rows),
    ...(BUILT_IN_POLICIES.includes(choice.policy) ? unfunded : []).map(([pass, name]) =>
      tag("p.no-budget", tag("b", `${name}: 0`), ` – ${whyNoBudget(log, frame, choice, pass)}.`),
    ),
  ];
}

/** @type {Panel} */
export function choicePanel(log, frame, _, pick) {
  const { selection: choice, collection_set: set, kind } = frame.cycle;
  if (kind === "unfinished") return [tag("p.note", UNFINISHED_NOTE)];
  const rows = [...new Set(set.map((member) => member.reason))].map((reason) => {
    const members = set.filter((member) => member.reason === reason);
    const used = sumOf(members, (member) => member.used_bytes);
    const garbage = used - sumOf(members, (member) => member.survived_bytes);
    return [
      button("link.quiet", () => pick({ region: members[0].region }), reasonLabel(reason)),
      figure(members.length),
      size(used),
      meter("partial", garbage / used, percent(garbage, used)),
    ];
  });
  const taken = rows.length > 0 && table(["Chosen as", "Regions", "Held", "Was garbage"], rows);
  if (!choice) return [taken, tag("p.note", "Only a partial collection asks the policy.")];
  const steps = frame.steps.map((step) => [
    reasonLabel(step.pass),
    log.groupName(step.group),
    percent(step.rate),
    figure(step.left),
    `${step.budget} of ${step.regions}`,
  ]);
  return [
    taken,
    ...budgetsOf(log, frame, choice),
    steps.length > 0 && table(["Pass", "Group", "Return before", "Budget left", "Granted"], steps),
    tag("p.note", `Policy: ${choice.policy}. The nursery ends at age ${choice.nursery_age}.`),
  ];
}

/** @type {Panel} */
export function survivalPanel(log, { cycle, steps }) {
  const rows = cycle.groups.flatMap((group) => {
    const held = group.measured_live_bytes_before_collect_in_collected_set;
    if (!held) return [];
    const predicted = group.projected_live_bytes_before_collect_in_collected_set;
    const actual = group.measured_live_bytes_after_collect_in_collected_set;
    const bars = tag(
      "span.pair",
      meter("faint", predicted / held, `${percent(predicted, held)} predicted`),
      meter("partial", actual / held, `${percent(actual, held)} actual`),
    );
    const step = steps.find((other) => other.group === group.group);
    const rates = tag(
      "span.rates",
      step && tag("div.note", `${percent(step.rate)} before`),
      tag("div", `${percent(1 - group.historical_survival_rate)} after`),
    );
    return [[tag("span", log.groupName(group.group), tag("div.note", size(held))), bars, rates]];
  });
  if (!rows.length) return [tag("p.note", "This pause measured no compact group.")];
  return [
    table(["Group", "Survival", "Rate of return"], rows),
    tag(
      "p.note",
      "A group’s rate of return is the share of it that has been garbage in past collections. " +
        "The policy goes by the rate before the pause, and what the pause finds changes it.",
    ),
  ];
}

/** @param {Frame} frame @param {Picker} pick */
function markReport({ cycle: { mark }, after }, pick) {
  const { marked_bytes: marked, expected_bytes: expected } = mark;
  const targets = indicesOf(after, (region) => region.target);
  const targetsText = `Left to defragment: ${targets.length ? regionsListed(targets) : "none"}.`;
  const targetsLine = tag("p.targets", ...withRegionLinks(targetsText, targets, pick));
  const beside = mark.concurrent_us ? `, for ${duration(mark.concurrent_us / 1000)} so far` : "";
  if (mark.phase === "marking")
    return [
      meter("mark_increment", marked / expected, `${size(marked)} of about ${size(expected)}`),
      tag("p.note", beside ? `It is marking beside the program${beside}.` : "It is marking."),
      targets.length > 0 && targetsLine,
    ];
  const state = mark.phase === "sweeping" ? "It has ended, and is sweeping." : "None is running.";
  const found = marked || mark.finished ? ` The last one marked ${size(marked)}.` : "";
  return [tag("p.note", state, found), (found !== "" || targets.length > 0) && targetsLine];
}

/** @type {Panel} */
export function pausePanel(log, frame, _, pick) {
  const { copy_forward: work, kind } = frame.cycle;
  if (kind === "unfinished") return [tag("p.note", UNFINISHED_NOTE)];
  const phases = phasesOf(log, frame);
  const longest = mostOf(phases, ([, ms]) => ms);
  const counts = [
    ["Dirty cards", work.dirty_cards],
    ["Remembered cards", work.remembered_cards],
    ["Objects copied", work.copy_objects],
    [kind === "mark_increment" ? "Objects marked" : "Marked in place", work.scan_objects],
    ["Root slots", work.root_slots],
    ["Workers", work.workers],
  ];
  return [
    ...mishaps(frame).map(({ title, text, regions }) =>
      tag("p.mishap", tag("b", `${title}. `), ...withRegionLinks(text, regions, pick)),
    ),
    tag(
      "div.counts",
      ...counts.map(([name, count]) => tag("div", `${name} `, tag("b", figure(Number(count))))),
    ),
    table(
      ["Phase", `Time (target: ${duration(log.start.pause_target_ms)})`],
      phases.map(([name, ms]) => [name, meter("partial", ms / longest, duration(ms))]),
    ),
    tag("h4", "Global mark"),
    ...markReport(frame, pick),
  ];
}
