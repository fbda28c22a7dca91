// One log. The overview of all cycles is unpacked at once, and the rest when it is asked for.
import { unpack } from "./unpack.js";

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

export class Log {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    const [start, ...types] = this.events(data.head);
    /** @type {Start} */
    this.start = start;
    /** @type {Map<number, string>} */
    this.typeNames = new Map(types.map((type) => [type.id, String(type.name)]));
    /** @type {Overview[]} */
    this.overview = this.events(data.overview);
    this.cycleCount = this.overview.length;
    this.blockNumber = -1;
    /** @type {any[]} */
    this.block = [];
  }

  /** @param {string[]} blocks @returns {any[]} */
  events(blocks) {
    return blocks.flatMap((block) => unpack(block, this.data.phrases)).map((l) => JSON.parse(l));
  }

  /** Replays the changes of the map from the start of the cycle's block.
   * @param {number} index @returns {Frame} */
  frame(index) {
    const { blockStarts, cycles, regionCount } = this.data;
    const number = firstIndex(blockStarts.length, (i) => blockStarts[i] > index) - 1;
    if (number !== this.blockNumber) this.block = this.events([cycles[number]]);
    this.blockNumber = number;

    const rows = Array.from({ length: regionCount }, (_, region) => [region]);
    /** @param {{regions?: number[][]}} event */
    const apply = (event) => event.regions?.forEach((row) => (rows[row[0]] = row));
    let at = 0;
    for (let next = blockStarts[number]; this.block[at].event !== "cycle" || next++ < index; at++)
      apply(this.block[at]);
    const before = rows.map(regionOf);
    apply(this.block[at]);

    const parts = { phases_us: {}, copy_forward: {}, remembered_set: {}, global: {}, mark: {} };
    /** @type {Cycle} */
    const cycle = { ...parts, transfers: [], groups: [], ...this.block[at] };
    return {
      index,
      cycle,
      before,
      after: rows.map(regionOf),
      members: new Map(cycle.collection_set.map((member) => [member.region, member])),
      steps: (cycle.selection?.steps ?? []).map(([pass, group, regions, rate, left, budget]) => {
        return { pass, group, regions, rate, left, budget };
      }),
    };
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
