// Says why a region was chosen or passed over. The sentences retell the passes of
// gc/policy/delegate.c from the steps that the log recorded.
import { bytesPretenuredIn } from "./log.js";
import { outcomeOf } from "./outcome.js";
import { LOST_LISTS, counted, listState, percent, reasonName, regionsListed } from "./words.js";
import { rounded, sentences, size } from "./words.js";

/** @import { Log } from "./log.js" */

export const BUILT_IN_POLICIES = ["rate_of_return", "projected_survival", "nursery_only"];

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
    `Its group had a rate of return of ${percent(step.rate)} before this pause, going by its ` +
    `past garbage. The remaining budget of ${step.left}\u00a0×\u00a0${rounded(step.rate)} is ` +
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

/** The log does not say which test made a region a target, but a full one fails the first.
 * @param {Log} log @param {Region} region */
function whyTarget(log, region) {
  const { region_bytes: capacity } = log.start;
  return sentences(
    `It is a defragmentation target, and ${percent(region.used, capacity)} full.`,
    region.used < capacity / 2
      ? `Moving at most ${size(region.used)} frees a region of ${size(capacity)}.`
      : "A region as full as that becomes one when free regions are short, or when much of what " +
          "it holds is expected to be dead.",
  );
}

/** Why a built-in policy had no budget in a cycle.
 * @param {Log} log @param {Frame} frame @param {Choice} choice @param {"return" | "sample"} pass */
export function whyNoBudget(log, frame, choice, pass) {
  const share = choice[`${pass}_share`];
  /** @param {Region} region */
  const isCandidate = (region) =>
    ["small", "spine"].includes(region.kind) &&
    region.list === "accurate" &&
    !region.eden &&
    !(region.pinned && choice.copy_forward) &&
    log.ageOf(region.group) > choice.nursery_age &&
    log.ageOf(region.group) < log.start.max_age;
  if (choice.policy === "nursery_only") return "the policy nursery_only has none";
  if (!choice.dynamic) return "dynamic_selection is off";
  if (share > 0) {
    const nursery = counted(choice.nursery_count, "region");
    return `${percent(share)} of the nursery’s ${nursery} rounds down to none`;
  }
  if (!frame.before.some(isCandidate)) return "no old region could be chosen";
  if (!frame.before.some((region) => region.eden))
    return frame.before.some((_, index) => bytesPretenuredIn(frame, index)) || frame.pretenured
      ? "eden was empty, as all new objects were pretenured"
      : "nothing had been allocated since the last collection";
  return pass === "return"
    ? "by default it covers only regions that are expected to repay their cost and fit the pause"
    : "by default samples are taken only now and then, as other work pays for them";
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
      `It is a large object, which is checked now and then. Its list of ` +
      `${counted(member.cards, "card")} helps to tell whether ${size(used)} can be freed.`
    );
  if (member.reason === "defragment" && frame.before[member.region].target)
    return whyTarget(log, frame.before[member.region]);
  if (member.reason === "defragment" && choice && BUILT_IN_POLICIES.includes(choice.policy))
    return (
      `Its group’s history hides its garbage from the policy. But data of its age has mostly ` +
      `died before, so the collector added it, which also corrects that history.`
    );
  if (member.eden)
    return (
      `It is eden, where the program puts new objects, and holds ${size(used)}. Every partial ` +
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
        `Of its ${size(used)}, ${size(live)} were expected to be alive. The policy takes ` +
        `the regions with most expected garbage, up to its budget of ${choice.return_budget}.`
      );
  }
  return (
    `The program’s own policy chose it, under the name “${reasonName(member.reason)}”. Of its ` +
    `${size(used)}, ${size(live)} were expected to be alive.`
  );
}

/** @param {Log} log @param {Frame} frame @param {Choice} choice @param {Region} region */
function whyNoReturn(log, frame, choice, region) {
  if (!choice.return_budget)
    return `The return budget was 0: ${whyNoBudget(log, frame, choice, "return")}.`;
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
  const loss = LOST_LISTS.get(region.list);
  if (region.list === "stable" && bytesPretenuredIn(frame, region.spine))
    return `A region that is lent for that keeps no card list, ${unknown}.`;
  if (loss) return `Its card list ${loss}, ${unknown}. A global mark can rebuild it.`;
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
  return sentences(
    old,
    whyNoReturn(log, frame, choice, region),
    whyNoSample(frame, choice, region),
  );
}

/** @param {Log} log @param {Region} region */
function factsOf(log, region) {
  if (region.kind === "free") return "free";
  if (region.kind === "leaf") return `part of the large object of region ${region.spine}`;
  const filling = `${percent(region.used, log.start.region_bytes)} full`;
  return [
    region.eden ? "eden" : log.groupName(region.group),
    region.kind === "spine" ? "large object" : filling,
    size(region.used),
    listState(region),
  ].join(" · ");
}

/** @param {Log} log @param {Frame} frame @param {number} index @returns {[string, string]} */
function verdictOn(log, frame, index) {
  const region = frame.before[index];
  const member = frame.members.get(index);
  if (frame.cycle.kind === "unfinished")
    return ["Unknown", "The log ends before it says what this pause chose."];
  if (member) return [`Chosen: ${reasonName(member.reason)}`, whyChosen(log, frame, member)];
  if (region.kind === "free")
    return frame.after[index].kind === "free"
      ? ["Free", "It holds no objects."]
      : ["Takes survivors", "It was free when the pause began."];
  if (frame.cycle.kind === "mark_increment")
    return ["No choice", "A mark increment only marks and sweeps: it chooses and moves nothing."];
  return ["Passed over", whyPassedOver(log, frame, region)];
}

/** All that is said of one region in one cycle.
 * @param {Log} log @param {Frame} frame @param {number} index */
export function explain(log, frame, index) {
  const { kind, spine } = frame.before[index];
  const continues = kind === "leaf" && frame.before[spine]?.kind === "spine";
  const speaker = continues ? spine : index;
  const [verdict, reason] = verdictOn(log, frame, speaker);
  const [before, after] = [frame.before, frame.after].map((map) => factsOf(log, map[index]));
  const pretenured = bytesPretenuredIn(frame, index);
  return {
    verdict,
    facts: before === after ? [before] : [`Before: ${before}`, `After: ${after}`],
    reason: sentences(
      continues && `It continues the large object of region ${spine}, which decides for it.`,
      pretenured > 0 &&
        `Since the last pause the program has pretenured ${size(pretenured)} in it.`,
      reason,
    ),
    outcome: outcomeOf(log, frame, speaker),
  };
}
