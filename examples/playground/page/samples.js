// The programs and policies that the page starts with.
import { embeddedText } from "./files.js";

export const LANGUAGES = new Map([
  ["lox", { name: "Lox", file: "program.lox" }],
  ["scheme", { name: "Scheme", file: "program.scm" }],
]);

const TINY_HEAP = "heap_limit=256K region_size=4K eden_size=16K log_level=objects";
const TIGHT_HEAP = "heap_limit=2M region_size=16K eden_size=64K";

const FIRST_LOX = `class Node {
  init(next) {
    this.next = next;
  }
}

var list;
for (var i = 0; i < 500000; i = i + 1) {
  Node(nil); // garbage at once
  if (i < 50000) list = Node(list);
}
print "done";
`;

const FIRST_SCHEME = `(import (scheme base) (scheme write))

(define kept '())
(do ((i 0 (+ i 1))) ((= i 500000))
  (make-vector 4 i) ; garbage at once
  (if (< i 50000) (set! kept (cons i kept))))
(display (length kept))
(newline)
`;

/** @returns {Map<string, Draft>} */
export function samplePrograms() {
  const samples = [
    ["Lox: a lending library", "lox", embeddedText("demo.lox"), "heap_limit=64M"],
    ["Lox: small enough to follow", "lox", embeddedText("small.lox"), TINY_HEAP],
    ["Lox: a long queue", "lox", embeddedText("queue.lox"), "heap_limit=12M"],
    ["Lox: short-lived trees", "lox", embeddedText("trees.lox"), "heap_limit=16M"],
    ["Lox: large strings", "lox", embeddedText("words.lox"), "heap_limit=16M eden_size=1M"],
    ["Lox: pretenuring", "lox", embeddedText("survivors.lox"), TIGHT_HEAP],
    ["Scheme: a search tree", "scheme", embeddedText("trees.scm"), "heap_limit=32M"],
    ["Scheme: merge sort", "scheme", embeddedText("lists.scm"), "heap_limit=32M"],
    ["My Lox program", "lox", FIRST_LOX, "heap_limit=4M"],
    ["My Scheme program", "scheme", FIRST_SCHEME, "heap_limit=4M"],
  ];
  return new Map(
    samples.map(([name, language, text, options]) => [
      name,
      { language, text, options: `deterministic=on ${options}` },
    ]),
  );
}

const POLICY_GUIDE = `// Called in each partial collection.
// It returns the regions to collect.
//
// heap: regions, nurseryAge, maxAge,
//   regionBytes
// a region: index, age, eligible, eden,
//   large, usedBytes, projectedLiveBytes,
//   cards (in its card list), group,
//   survivalRate (of its group, 0 to 1)
`;

/** @type {Map<string, Draft>} */
export const SAMPLE_POLICIES = new Map(
  Object.entries({
    "Take everything": `function policy(heap) {
  return heap.regions.filter(
    (region) => region.eligible
  );
}
`,
    "Take the nursery": `function policy(heap) {
  return heap.regions.filter(
    (region) =>
      region.eligible &&
      region.age <= heap.nurseryAge
  );
}
`,
    "Take what mostly died": `function policy(heap) {
  return heap.regions.filter(
    (region) =>
      region.eligible &&
      (region.age <= heap.nurseryAge ||
        region.survivalRate < 0.5)
  );
}
`,
  }).map(([name, text]) => [name, { text: POLICY_GUIDE + text }]),
);
