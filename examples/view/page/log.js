// One log. The overview of all cycles is unpacked at once, and the rest when it is asked for.
import { HeapHistory } from "./history.js";
import { unpack } from "./unpack.js";

/** Stands in for the line that a crash in a pause has kept from the log. */
const UNFINISHED = { kind: "unfinished", chosen: [], collection_set: [] };

/** @param {number[]} row @returns {Region} */
function regionOf(row) {
  const [index, kind = 0, group = 0, used = 0, projected = 0, flags = 0, cards = 0, list = 0] = row;
  return {
    kind: /** @type {const} */ (["free", "small", "spine", "leaf"])[kind] ?? "free",
    spine: kind === 3 ? group : index,
    group,
    used,
    projected,
    eden: Boolean(flags & 1),
    pinned: Boolean(flags & 2),
    target: Boolean(flags & 4),
    cards,
    list: ["accurate", "overflowed", "stable", "rebuilding"][list],
  };
}

/** The first index below `count` for which `reached` holds, or else `count`.
 * @param {number} count @param {(index: number) => boolean} reached */
export function firstIndex(count, reached) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @template T @param {T[]} items @param {(item: T) => number} measure */
export function sumOf(items, measure) {
  return items.reduce((sum, item) => sum + (measure(item) || 0), 0);
}

/** @template T @param {T[]} items @param {(item: T) => number} measure */
export function mostOf(items, measure) {
  return items.reduce((most, item) => Math.max(most, measure(item) || 0), 0);
}

/** @template T @param {T[]} items @param {(item: T, index: number) => unknown} wanted */
export function indicesOf(items, wanted) {
  return items.flatMap((item, index) => (wanted(item, index) ? [index] : []));
}

/** @param {Overview} cycle */
export function oldRegionsChosen(cycle) {
  return sumOf(cycle.chosen.slice(1, -1), (count) => count);
}

/** Only pretenuring makes an old region grow between two pauses.
 * @param {Frame} frame @param {number} index */
export function bytesPretenuredIn({ earlier, before }, index) {
  const { kind, eden, used } = before[index];
  return kind === "small" && !eden ? Math.max(used - earlier[index].used, 0) : 0;
}

export class Log {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    const [start, ...types] = this.events(data.head);
    /** @type {Start} */
    this.start = start;
    /** @type {Map<number, string>} */
    this.typeNames = new Map(types.map((type) => [type.id, String(type.name)]));
    /** @type {Overview[]} the pauses that ended */
    this.finished = this.events(data.overview);
    /** The bytes allocated up to the last of them. */
    this.allocated = this.finished.at(-1)?.allocated_bytes ?? 0;
    const unfinished = /** @type {any} */ ({ ...UNFINISHED, allocated_bytes: this.allocated });
    /** @type {Overview[]} */
    this.overview = data.inPause ? [...this.finished, unfinished] : this.finished;
    this.cycleCount = this.overview.length;
    this.longestStride = mostOf(
      this.finished.map((c, i) => c.allocated_bytes - (this.finished[i - 1]?.allocated_bytes ?? 0)),
      (bytes) => bytes,
    );
    this.blockNumber = -1;
    /** @type {any[]} */
    this.block = [];
    /** @type {HeapHistory | undefined} */
    this.replayed = undefined;
  }

  /** What became of each object. It is worked out when it is first needed. */
  get history() {
    return (this.replayed ??= new HeapHistory(this));
  }

  /** @param {Block[]} blocks @returns {any[]} */
  events(blocks) {
    return blocks
      .flatMap((block) => (typeof block === "string" ? unpack(block, this.data.phrases) : block))
      .map((line) => JSON.parse(line));
  }

  /** Replays the changes of the map from the start of the cycle's block.
   * @param {number} index @returns {Frame} */
  frame(index) {
    const { blockStarts, cycles, regionCount } = this.data;
    const number = firstIndex(blockStarts.length, (i) => blockStarts[i] > index) - 1;
    if (number !== this.blockNumber)
      this.block = [...this.events([cycles[number]]), { event: "cycle", ...UNFINISHED }];
    this.blockNumber = number;

    const rows = Array.from({ length: regionCount }, (_, region) => [region]);
    let at = 0;
    const applyNext = () => {
      const line = this.block[at++];
      for (const row of line.regions ?? []) rows[row[0]] = row;
      return line;
    };
    for (let next = blockStarts[number]; next < index || this.block[at].event === "map";)
      if (applyNext().event === "cycle") next++;
    const earlier = rows.map(regionOf);
    while (this.block[at].event !== "cycle") applyNext();
    const before = rows.map(regionOf);

    const parts = { phases_us: {}, copy_forward: {}, remembered_set: {}, global: {}, mark: {} };
    /** @type {Cycle} */
    const cycle = { ...parts, transfers: [], groups: [], ...applyNext() };
    return {
      index,
      cycle,
      pretenured: this.pretenuredBefore(index),
      earlier,
      before,
      after: rows.map(regionOf),
      members: new Map(cycle.collection_set.map((member) => [member.region, member])),
      steps: (cycle.selection?.steps ?? []).map(([pass, group, regions, rate, left, budget]) => {
        return { pass, group, regions, rate, left, budget };
      }),
    };
  }

  /** The bytes that went straight to old regions between the last collection and a cycle.
   * @param {number} index */
  pretenuredBefore(index) {
    const total = this.overview[index].pretenured_bytes ?? 0;
    let last = index - 1;
    while (total && this.overview[last]?.kind === "mark_increment") last--;
    return total && total - (this.overview[last]?.pretenured_bytes ?? 0);
  }

  /** The cycles in the order of their pauses, longest first. */
  longestFirst() {
    const { finished } = this;
    return [...finished.keys()].sort((a, b) => finished[b].pause_ms - finished[a].pause_ms);
  }

  /** Whether the program was over well before it had allocated so much. It may have filled most of
   * a growing eden after its last pause. @param {number} bytes */
  endsBefore(bytes) {
    return this.finished.length > 0 && bytes > this.allocated + 2 * this.longestStride;
  }

  /** The cycle at the point of the program at which `other` has its cycle `index`. Bytes allocated
   * tell that point, and several pauses may share one.
   * @param {Log} other @param {number} index */
  cycleBeside(other, index) {
    const bytes = other.overview[index]?.allocated_bytes;
    const [first, otherFirst] = [this, other].map((log) =>
      firstIndex(log.cycleCount, (i) => log.overview[i].allocated_bytes >= bytes),
    );
    const end = firstIndex(this.cycleCount, (i) => this.overview[i].allocated_bytes > bytes);
    if (first < end) return Math.min(first + index - otherFirst, end - 1);
    /** @param {number} i */
    const distance = (i) => Math.abs(this.overview[i]?.allocated_bytes - bytes);
    return first === this.cycleCount || distance(first - 1) < distance(first) ? first - 1 : first;
  }

  /** @param {number} group */
  ageOf(group) {
    return group % (this.start.max_age + 1);
  }

  /** @param {number} group */
  groupName(group) {
    const context = Math.floor(group / (this.start.max_age + 1));
    return `age ${this.ageOf(group)}${context ? ` of context ${context}` : ""}`;
  }

  /** @param {number} address */
  regionAt(address) {
    return Math.floor(address / this.start.region_bytes);
  }

  /** @param {number} address */
  cardAt(address) {
    return Math.floor(address / this.start.card_bytes);
  }
}
