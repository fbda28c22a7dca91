// The contest of lesson 8, examples/lessons/contest.c, in which a policy is scored.
import { meter, table, tag } from "../../view/page/dom.js";
import { mostOf } from "../../view/page/log.js";
import { figure, rounded } from "../../view/page/words.js";
import { MY_POLICY } from "./options.js";

/** @import { Run } from "./runner.js" */

/** Each policy runs three programs, in a heap each. All twelve logs would be too much to keep, so
 * these are the last of each policy's. */
export const CONTEST_HEAPS = {
  3: "nursery_only",
  6: "rate_of_return",
  9: "projected_survival",
  12: MY_POLICY,
};

/** @param {string} [policy] without one, that of my_policy.c takes part @returns {Job} */
export function contestJob(policy) {
  const heaps = CONTEST_HEAPS;
  return { program: "lessons", args: ["contest"], files: {}, options: "", heaps, policy };
}

/** The table that it has printed, as bars. Nothing, if it did not get to the end.
 * @param {Run} run */
export function scoreboard({ output }) {
  const text = output.map((piece) => piece.text).join("");
  const rows = [...text.matchAll(/^(\w+)(?: +\d+){3} +(\d+) +(\d+) +(\d+)$/gm)].map(
    ([, name, marks, faults, score]) => ({ name, marks, faults, score: Number(score) }),
  );
  const mine = rows.at(-1);
  if (mine?.name !== MY_POLICY) return [];
  const [best] = rows.slice(0, -1).sort((a, b) => a.score - b.score);
  const most = mostOf(rows, (row) => row.score);
  const lines = rows.map(({ name, marks, faults, score }) => [
    name,
    meter(name === MY_POLICY ? "chosen" : "partial", score / most, figure(score)),
    marks,
    faults,
  ]);
  const ratio = rounded(mine.score / best.score);
  return [
    table(["Policy", "Work in KiB", "Marks", "Faults"], lines),
    tag("p", `Yours does ${ratio} times the work of the best built-in policy. Lower is better.`),
  ];
}
