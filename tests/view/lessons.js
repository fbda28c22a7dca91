// The pages of docs/lessons: their commands, their places, and what each place must show.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { runLogged, sourceFolder } from "./logs.js";

const lessonsFolder = join(sourceFolder, "docs/lessons");

/** For each item under "Look at", what its place must show for the item's words to be true.
 * @type {Record<string, string[][]>} */
const SHOWN = {
  "1-ageing.md": [
    ["took 24 regions and freed 24 regions"],
    ["copied 32 objects", "Before: age 1", "The copies went to region 13", "Region 9: 32 objects"],
    ["age 2 · 100% full", "Passed over"],
    ["Before: age 2", "After: age 3", "Passed over"],
  ],
  "2-barrier.md": [
    ["1 dirty and 0 remembered cards, copied 1 object", "Dirty card.", "Slot updated."],
    ["0 dirty and 1 remembered cards, copied 1 object", "Card list before: 1 entry, card 0"],
    ["Passed over", "past the nursery", "0 (region 0)"],
    ["1 dirty and 0 remembered cards, copied 1 object", "50 stores before", "Target moved."],
  ],
  "3-choosing.md": [
    ["Passed over", "Return budget: 0"],
    ["ended the global mark", "0% actual", "100% after"],
    ["Chosen: rate of return", "None of its 4 KiB survived"],
    ["Chosen: rate of return", "Objects copied 256"],
    ["Chosen: core sample", "4 KiB of its 4 KiB survived"],
  ],
  "4-abort.md": [
    ["copied 96 objects", "marked 160 objects", "Region 14: 32 objects"],
    ["freed 7 regions", "None of its 4 KiB survived", "in regions 0, 1, 2, 3 and 4"],
  ],
  "5-overflow.md": [
    ["Passed over", "age 1", "Card list: none, as it overflowed"],
    ["Passed over", "still rebuilding", "being rebuilt; so far 5 entries"],
    ["ended the global mark", "Its card list is accurate again", "After: 5 entries"],
  ],
  "6-marking.md": [
    ["Passed over", "past the nursery", "Return budget: 0"],
    ["brought the marked bytes to 24 KiB.", "It is marking"],
    ["ended the global mark and freed 4 regions", "Region 4: 32 objects"],
  ],
  "7-mistakes.md": [
    ["None of its 128 B survived", "0 stores before the pause"],
    ["The log has no end", "Cycle 3 of 3"],
    ["The log holds no cycle"],
  ],
  "8-policy.md": [
    ["nursery_only", "brought the marked bytes to", "ended the global mark"],
    ["rate_of_return", "Partial collection", "rate of return"],
    ["mine", "Partial collection", "projected survival"],
    ["rate_of_return", "copied 128 objects (16 KiB)"],
  ],
};

/** @param {string} name */
function readLesson(name) {
  const text = readFileSync(join(lessonsFolder, name), "utf8");
  const logsObjects = !/choosing|policy/.test(name);
  const lines = [...text.matchAll(/^\$ (?:VLHGC_OPTIONS=(\S+) )?build\/(\S+)( [a-z]+)?/gm)];
  const commands = lines.map(([, options = "", program, argument]) => {
    const args = argument ? [argument.trim()] : [];
    const all = logsObjects ? `${options} log_level=objects` : options;
    return { run: () => runLogged(program, all, ...args) };
  });
  const items = /## Look at\n\n(.*?)\n\n/s.exec(text)?.[1].split(/^- /m).slice(1) ?? [];
  assert.equal(items.length, SHOWN[name].length, name);
  const places = items.map((item, i) => ({
    place: new URLSearchParams(/`#(\S+)`/.exec(item)?.[1] ?? assert.fail(item)),
    shown: SHOWN[name][i],
  }));
  return { name, logsObjects, commands, places };
}

export const lessons = readdirSync(lessonsFolder)
  .filter((file) => /^\d/.test(file))
  .map(readLesson);
