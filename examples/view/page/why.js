// Says why a region was chosen or passed over, and what came of it. The sentences retell the
// passes of gc/policy/delegate.c from the steps that the log recorded.
import { sumOf } from "./log.js";
import { counted, listed, percent, reasonName, regionsListed, rounded, size } from "./words.js";

/** @import { Log } from "./log.js" */

const BUILT_IN_POLICIES = ["rate_of_return", "projected_survival", "nursery_only"];

/** @param {Frame} frame @param {string} pass @param {number} group */
function stepOf(frame, pass, group) {
  return frame.steps.find((step) => step.pass === pass && step.group === group);
}

/** @param {Step} step */
function returnArithmetic(step) {
  const product = step.left * step.rate;
  const rounding = product > step.budget ? "rounded down, " : "";
  const limit = Math.floor(product) > step.budget ? "" : rounding;
  return (
    `Its group has a rate of return of ${percent(step.rate)}: the share of it that was garbage ` +
    `before. The remaining budget of ${step.left}\u00a0×\u00a0${rounded(step.rate)} is ` +
    `${rounded(product)}; ${limit}that buys ${step.budget} of the group’s ` +
    `${counted(step.regions, "region")}.`
  );
}

/** @param {Choice} choice @param {Step} step */
function sampleArithmetic(choice, step) {
  return (
    `Its group has ${step.regions} of the ${counted(choice.sample_candidates, "candidate")} for ` +
    `sampling, and got ${step.budget} of the ${counted(step.left, "region")} left in that budget.`
  );
}

/** @param {Log} log @param {Frame} frame @param {Member} member */
function whyChosen(log, frame, member) {
  const choice = frame.cycle.selection;
  const step = stepOf(frame, member.reason, member.group);
  const { used_bytes: used, projected_live_bytes: live } = member;
  if (member.reason === "global")
    return "A global collection takes every region, without choosing.";
  if (member.reason === "defragment" && frame.before[member.region].kind === "spine")
    return (
      `It is a large object without references. Reading its ${counted(member.cards, "card")} is ` +
      `enough to learn whether ${size(used)} can be freed, so it is checked now and then.`
    );
  if (member.reason === "defragment" && frame.before[member.region].target)
    return (
      `It was judged to be sparse, and so is a defragmentation target. Moving at ` +
      `most ${size(used)} frees a whole region of ${size(log.start.region_bytes)}.`
    );
  if (member.reason === "defragment" && choice && BUILT_IN_POLICIES.includes(choice.policy))
    return (
      `Its group’s history hides its garbage from the policy. But data of its age has mostly ` +
      `died before, so the collector added it, which also corrects that history.`
    );
  if (member.eden)
    return (
      `It is eden: the program has put ${size(used)} of new objects here. Every partial ` +
      `collection takes all of eden, because most objects die young.`
    );
  if (choice && BUILT_IN_POLICIES.includes(choice.policy)) {
    if (member.reason === "nursery")
      return (
        `Its age is ${log.ageOf(member.group)}, and this cycle’s nursery is every region up to ` +
        `age ${choice.nursery_age}. The nursery is always taken, and costs no budget.`
      );
    if (member.reason === "rate_of_return" && step) return returnArithmetic(step);
    if (member.reason === "core_sample" && step)
      return `A sample shows whether a group has begun to die. ${sampleArithmetic(choice, step)}`;
    if (member.reason === "projected_survival")
      return (
        `Of its ${size(used)}, only ${size(live)} were expected to be alive. The policy takes ` +
        `the regions with most expected garbage, up to its budget of ${choice.return_budget}.`
      );
  }
  return (
    `The program’s own policy chose it, under the name “${reasonName(member.reason)}”. Of its ` +
    `${size(used)}, ${size(live)} were expected to be alive.`
  );
}

/** @param {Frame} frame @param {Choice} choice @param {Region} region */
function whyNoReturn(frame, choice, region) {
  if (!choice.return_budget)
    return (
      "The return budget, for regions with garbage, was 0 in this cycle. By default it covers " +
      "only those that are expected to repay their cost and to fit the pause."
    );
  if (choice.policy === "projected_survival") {
    const garbage = `About ${size(Math.max(region.used - region.projected, 0))} of it`;
    return choice.return_budget_left
      ? `${garbage} was expected to be garbage, and the policy wants more than 5% of a region.`
      : `${garbage} was expected to be garbage, and the budget of ${choice.return_budget} went ` +
          `to regions with at least as much.`;
  }
  const step = stepOf(frame, "rate_of_return", region.group);
  if (step) return returnArithmetic(step);
  return choice.return_budget_left
    ? "Its group has a rate of return of 0%: its history shows no garbage."
    : `The return budget of ${choice.return_budget} went to groups that ranked higher.`;
}

/** @param {Frame} frame @param {Choice} choice @param {Region} region */
function whyNoSample(frame, choice, region) {
  /** @param {Step} step */
  const others = (step) => {
    const taken = frame.cycle.collection_set.filter(
      (member) => member.group === step.group && member.reason === step.pass,
    );
    const regions = regionsListed(taken.map((member) => member.region));
    return taken.length ? `Spread evenly over the group, that fell on ${regions}.` : "";
  };
  const granted = frame.steps.find((step) => step.group === region.group && step.budget);
  if (granted?.pass === "rate_of_return") return others(granted);
  if (granted?.pass === "core_sample")
    return `${sampleArithmetic(choice, granted)} ${others(granted)}`;
  if (granted) return "Its group gave other regions, and so needed no core sample.";
  return choice.sample_budget
    ? `The sample budget of ${choice.sample_budget} went to groups at least as large.`
    : "The budget for core samples was 0.";
}

/** @param {Log} log @param {Frame} frame @param {Region} region */
function whyPassedOver(log, frame, region) {
  const choice = frame.cycle.selection;
  const age = log.ageOf(region.group);
  if (!choice) return "The log holds no decision for this pause.";
  const unknown = "so the references into it are unknown and its objects cannot move";
  if (region.list === "overflowed")
    return `Its card list overflowed and was dropped, ${unknown}. A global mark can rebuild it.`;
  if (region.list === "stable")
    return `Its card list cost too much and was dropped, ${unknown}. A global mark can rebuild it.`;
  if (region.list === "rebuilding")
    return `The global mark is still rebuilding its card list, ${unknown}.`;
  if (region.pinned && choice.copy_forward)
    return "It holds a pinned object, so copying could not free it.";
  if (region.target)
    return "It is a defragmentation target that awaits its turn: each pause takes only so many.";
  if (!BUILT_IN_POLICIES.includes(choice.policy))
    return "It was eligible, but the program’s own policy did not name it.";
  if (age <= choice.nursery_age)
    return "It belongs to the nursery, but was not eligible when the policy ran.";
  const old = `At age ${age} it is past the nursery, which ends at age ${choice.nursery_age}.`;
  if (choice.policy === "nursery_only") return `${old} The policy nursery_only takes nothing else.`;
  if (!choice.dynamic) return `${old} With dynamic_selection=off nothing else is taken.`;
  if (age === log.start.max_age)
    return (
      `It has reached the greatest age, ${age}, where the policy no longer looks. Only a global ` +
      `mark finds its garbage.`
    );
  return `${old} ${whyNoReturn(frame, choice, region)} ${whyNoSample(frame, choice, region)}`;
}

/** Where the survivors of a region's group were copied, most bytes first.
 * @param {Frame} frame @param {number} index */
export function destinationsOf(frame, index) {
  const member = frame.members.get(index);
  if (!member?.survived_bytes || !["evacuated", "aborted"].includes(member.outcome)) return [];
  /** @type {Map<number, number>} */
  const totals = new Map();
  for (const [group, region, bytes] of frame.cycle.transfers)
    if (group === member.group) totals.set(region, (totals.get(region) ?? 0) + bytes);
  return [...totals].sort((a, b) => b[1] - a[1]);
}

/** @param {Frame} frame @param {Member} member */
function whereSurvivorsWent(frame, member) {
  const places = destinationsOf(frame, member.region).map(
    ([to, bytes]) => `${to} (${size(bytes)})`,
  );
  if (!places.length) return "";
  const others = frame.cycle.collection_set.filter(
    (other) => other !== member && other.group === member.group && other.survived_bytes,
  );
  const company = `, with those of ${counted(others.length, "other region")} of its group,`;
  return `Its survivors${others.length ? company : ""} went to ${regionsListed(places)}.`;
}

/** @param {Frame} frame @param {Member} member */
function outcomeOf(frame, member) {
  const { used_bytes: used, survived_bytes: survived, projected_live_bytes: expected } = member;
  const found =
    `${survived ? size(survived) : "None"} of its ${size(used)} survived ` +
    `(${percent(survived, used)}; ${percent(expected, used)} was predicted).`;
  const freed = frame.after[member.region].kind === "free" ? "The region is free again." : "";
  if (member.outcome === "evacuated")
    return `${found} ${whereSurvivorsWent(frame, member)} ${freed}`;
  if (member.outcome === "aborted")
    return (
      `${found} Space ran out, so what was not yet copied was marked in place and swept. ` +
      whereSurvivorsWent(frame, member)
    );
  if (member.outcome === "compacted")
    return `${found} ${survived ? "Compaction slid the survivors together." : ""} ${freed}`;
  if (frame.before[member.region].kind === "spine")
    return `${found} A large object is marked in place, and never copied.`;
  const dense = frame.cycle.compacted ? "Too little of it was garbage" : "Copying promised little";
  const cause = member.pinned ? "It holds a pinned object" : dense;
  return `${found} ${cause}, so its survivors were marked in place and it was swept.`;
}

/** What happened to a region outside the set. @param {Log} log @param {Frame} frame
 * @param {number} index */
function sideEffects(log, frame, index) {
  const before = frame.before[index];
  const after = frame.after[index];
  const arrivals = frame.cycle.transfers.filter(([, to]) => to === index);
  const sources = listed([...new Set(arrivals.map(([group]) => log.groupName(group)))]);
  if (arrivals.length)
    return `It received ${size(sumOf(arrivals, (t) => t[2]))} of survivors from ${sources}.`;
  if (before.kind === "free") return after.kind === "free" ? "" : "It now holds survivors.";
  if (after.kind === "free")
    return "The global mark found nothing alive in it, so it is free again.";
  if (after.used < before.used)
    return `The global mark found ${size(before.used - after.used)} of garbage in it.`;
  return "";
}

/** @param {Region} before @param {Region} after */
function changesOfState(before, after) {
  const list = new Map([
    ["overflowed", "Its card list overflowed in this pause."],
    ["stable", "Its card list was dropped in this pause, as not worth its upkeep."],
    ["rebuilding", "The global mark began to rebuild its card list."],
    ["accurate", "Its card list is accurate again."],
  ]).get(after.list);
  const listChanged = after.kind !== "free" && after.list !== before.list;
  const picked = after.target && !before.target;
  return `${listChanged ? list : ""} ${picked ? "It is now a defragmentation target." : ""}`;
}

/**
 * @param {Log} log @param {Frame} frame @param {number} index
 * @returns {{verdict: string, reason: string, outcome: string}}
 */
export function explain(log, frame, index) {
  const region = frame.before[index];
  if (region.kind === "leaf" && frame.before[region.spine]?.kind === "spine") {
    const spine = explain(log, frame, region.spine);
    const lead = `It continues the large object of region ${region.spine}, which decides for it.`;
    return { ...spine, reason: `${lead} ${spine.reason}` };
  }
  const member = frame.members.get(index);
  const result = member ? outcomeOf(frame, member) : sideEffects(log, frame, index);
  const outcome = `${result} ${changesOfState(region, frame.after[index])}`.trim();
  if (member) {
    const verdict = `Chosen: ${reasonName(member.reason)}`;
    return { verdict, reason: whyChosen(log, frame, member), outcome };
  }
  if (region.kind === "free")
    return { verdict: "Free", reason: "It held no objects when the pause began.", outcome };
  if (frame.cycle.kind === "mark_increment") {
    const reason =
      "A mark increment only marks and sweeps: it chooses no region and moves nothing.";
    return { verdict: "No choice", reason, outcome };
  }
  return { verdict: "Passed over", reason: whyPassedOver(log, frame, region), outcome };
}
