// The panels that describe one cycle: its choice, its survival rates and its pause.
import { button, meter, table, tag } from "./dom.js";
import { mostOf, sumOf } from "./log.js";
import { CAUSES, REASONS, counted, duration, figure, listed } from "./words.js";
import { percent, reasonName, regionsListed, size } from "./words.js";

/** @import { Log } from "./log.js" */
/** @typedef {(log: Log, frame: Frame, picks: Picks, pick: Picker) => Child[]} Panel */

/** @param {string} reason */
function reasonLabel(reason) {
  const known = REASONS.get(reason);
  return tag("span.key", known && tag(`b.badge.${reason}`, known.letter), reasonName(reason));
}

/** The cycle in two sentences. @param {Frame} frame */
export function synopsis({ cycle, before, after }) {
  const cause = CAUSES.get(cycle.cause) ?? "";
  const { copy_bytes: copied, scan_bytes: marked } = cycle.copy_forward;
  const freed = after.filter((r, i) => r.kind === "free" && before[i].kind !== "free").length;
  const deeds = [
    cycle.kind !== "mark_increment" && `took ${counted(cycle.collection_set.length, "region")}`,
    cycle.mark.started && "started a global mark",
    copied && `copied ${size(copied)}`,
    marked && cycle.kind !== "mark_increment" && `marked ${size(marked)} in place`,
    marked &&
      cycle.kind === "mark_increment" &&
      `brought the marked bytes to ${size(cycle.mark.marked_bytes)}`,
    cycle.mark.finished && "ended the global mark",
    cycle.mark.swept && "finished the sweep",
    cycle.compacted && "compacted",
    freed && `freed ${counted(freed, "region")}`,
  ].filter((deed) => typeof deed === "string");
  return `${cause} The collector ${deeds.length ? listed(deeds) : "went on with the mark"}.`;
}

/** @type {Panel} */
export function choicePanel(log, frame, _, pick) {
  const { selection: choice, collection_set: set } = frame.cycle;
  const rows = [...new Set(set.map((member) => member.reason))].map((reason) => {
    const members = set.filter((member) => member.reason === reason);
    const used = sumOf(members, (member) => member.used_bytes);
    const garbage = used - sumOf(members, (member) => member.survived_bytes);
    return [
      button("link", () => pick({ region: members[0].region }), reasonLabel(reason)),
      figure(members.length),
      size(used),
      meter("partial", garbage / used, percent(garbage, used)),
    ];
  });
  const taken = rows.length > 0 && table(["Chosen as", "Regions", "Held", "Was garbage"], rows);
  if (!choice) return [taken, tag("p.note", "Only a partial collection asks the policy.")];

  /** @param {string} name @param {number} budget @param {number} left */
  const spent = (name, budget, left) => [
    name,
    meter("chosen", (budget - left) / budget, budget ? `${budget - left} of ${budget}` : "none"),
  ];
  const steps = frame.steps.map((step) => [
    reasonLabel(step.pass),
    log.groupName(step.group),
    percent(step.rate),
    figure(step.left),
    `${step.budget} of ${step.regions}`,
  ]);
  return [
    taken,
    table(
      ["Budget for old regions", "Spent"],
      [
        spent("Where garbage is expected", choice.return_budget, choice.return_budget_left),
        spent("Core samples", choice.sample_budget, choice.sample_budget_left),
      ],
    ),
    steps.length > 0 && table(["Pass", "Group", "Return", "Budget left", "Granted"], steps),
    tag("p.note", `Policy: ${choice.policy}. The nursery ends at age ${choice.nursery_age}.`),
  ];
}

/** @type {Panel} */
export function survivalPanel(log, { cycle }) {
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
    return [
      [log.groupName(group.group), size(held), bars, percent(group.historical_survival_rate)],
    ];
  });
  if (!rows.length) return [tag("p.note", "This pause measured no compact group.")];
  return [
    table(["Group", "Held", "Survival", "History"], rows),
    tag(
      "p.note",
      "A compact group is the regions of one age and allocation context. History is its " +
        "survival rate over past collections, with this one. The rate of return is 100% less that.",
    ),
  ];
}

/** @param {Mark} mark */
function markProgress(mark) {
  const { marked_bytes: marked, expected_bytes: expected } = mark;
  const targets = `${counted(mark.defragment_target_count, "region")} left to defragment.`;
  if (mark.phase === "marking")
    return [
      meter("mark_increment", marked / expected, `${size(marked)} of about ${size(expected)}`),
      tag("p.note", `Marking, for ${duration(mark.concurrent_us / 1000)} beside the program.`),
    ];
  if (!marked && !mark.finished) return [tag("p.note", "None is running.")];
  const state = mark.phase === "sweeping" ? "It has ended, and is sweeping." : "None is running.";
  return [tag("p.note", `${state} The last one found ${size(marked)} alive; ${targets}`)];
}

/** Aborts, overflows and refused choices. @param {Frame} frame @returns {string[][]} */
export function mishaps({ cycle, before, after }) {
  const found = [];
  if (cycle.copy_forward.aborted) {
    const { copy_bytes: copied, scan_bytes: marked } = cycle.copy_forward;
    const text = `Space ran out after ${size(copied)} of copies; ${size(marked)} stayed in place.`;
    found.push(["▲ Abort", text]);
  }
  if (cycle.remembered_set.lists_overflowed) {
    const regions = after.flatMap((region, i) =>
      region.list === "overflowed" && before[i].list !== "overflowed" ? [i] : [],
    );
    const lists = counted(cycle.remembered_set.lists_overflowed, "card list");
    const where = regions.length ? `, in ${regionsListed(regions)}` : "";
    found.push(["× Overflow", `${lists} grew too long to keep${where}.`]);
  }
  if (cycle.policy_faults)
    found.push([
      "Policy fault",
      `The collector corrected ${counted(cycle.policy_faults, "choice")}.`,
    ]);
  return found;
}

/** @type {Panel} */
export function pausePanel(log, frame) {
  const { phases_us: phases, copy_forward: work, mark } = frame.cycle;
  const meanings = new Map([
    ["select", "Choose the set, age"],
    ["cards", "Gather cards"],
    ["roots", "Read roots"],
    ["trace", "Scan cards, copy, mark"],
    ["references", "Clear weak references"],
    ["sweep", "Sweep"],
    ["compact", "Compact"],
    ["finish", "Learn and resize"],
  ]);
  const longest = mostOf(Object.values(phases), (us) => us);
  const rows = Object.entries(phases)
    .filter(([, us]) => us > 0)
    .map(([name, us]) => [
      meanings.get(name) ?? name,
      meter("partial", us / longest, duration(us / 1000)),
    ]);
  return [
    ...mishaps(frame).map(([title, text]) => tag("p.mishap", tag("b", `${title}. `), text)),
    table(["Phase", `Time (target: ${duration(log.start.pause_target_ms)})`], rows),
    tag(
      "p.note",
      `${counted(work.workers, "worker")}, ${counted(work.root_slots, "root slot")}, ` +
        `${counted(work.dirty_cards, "dirty card")}, ` +
        `${counted(work.remembered_cards, "card")} from lists.`,
    ),
    tag("h4", "Global mark"),
    ...markProgress(mark),
  ];
}
