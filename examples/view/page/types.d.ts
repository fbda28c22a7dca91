// The shapes of the event log, as docs/logs.md gives them, and of what log.c makes of it.

type Figures = Record<string, number>;

/** Lines of a log: packed by pack.c, or as they are. */
type Block = string | string[];

interface PageData {
  name: string;
  regionCount: number;
  cutLine: number;
  detailCount: number;
  detailsLeftOut: number;
  inPause: boolean; // the last pause has no cycle
  ended: boolean; // it has the event `end`
  blockStarts: number[];
  phrases: string[];
  head: Block[];
  overview: Block[];
  cycles: Block[];
  details: Block[];
}

interface Start {
  revision?: number;
  card_bytes: number;
  region_bytes: number;
  limit_bytes: number;
  max_age: number;
  workers: number;
  deterministic: boolean;
  policy: string;
  pause_target_ms: number;
  log_level: string;
}

interface Overview {
  kind: string;
  chosen: number[];
  pause_ms: number;
  start_ms: number;
  used_before_bytes: number;
  used_bytes: number;
  committed_bytes: number;
  allocated_bytes: number;
  pretenured_bytes?: number;
  aborted: boolean;
  copy_bytes: number;
  scan_bytes: number;
  cards_scanned: number;
  lists_overflowed: number;
  lists_made_stable: number;
  phase: string;
  started: boolean;
  marked_bytes: number;
  expected_bytes: number;
}

interface Member {
  region: number;
  group: number;
  reason: string;
  outcome: string;
  eden: boolean;
  pinned: boolean;
  used_bytes: number;
  projected_live_bytes: number;
  cards: number;
  survived_bytes: number;
}

interface Step {
  pass: string;
  group: number;
  regions: number;
  rate: number;
  left: number;
  budget: number;
}

interface Choice {
  policy: string;
  nursery_age: number;
  nursery_count: number;
  copy_forward: boolean;
  dynamic: boolean;
  return_regions: number;
  return_share: number;
  sample_regions: number;
  sample_share: number;
  return_budget: number;
  return_budget_left: number;
  sample_budget: number;
  sample_budget_left: number;
  sample_candidates: number;
  steps: [string, number, number, number, number, number, number][];
}

interface Mark {
  phase: string;
  started: boolean;
  finished: boolean;
  swept: boolean;
  marked_bytes: number;
  expected_bytes: number;
  concurrent_us: number;
  defragment_target_count: number;
}

interface Cycle {
  kind: string;
  cause: string;
  start_ms: number;
  pause_ms: number;
  stop_ms?: number;
  compacted: boolean;
  used_before_bytes: number;
  policy_faults: number;
  phases_us: Figures;
  selection?: Choice;
  collection_set: Member[];
  transfers: [number, number, number][];
  copy_forward: Figures;
  remembered_set: Figures;
  global: Figures;
  mark: Mark;
  groups: Figures[];
}

interface Region {
  kind: "free" | "small" | "spine" | "leaf";
  spine: number; // itself, unless it is a leaf
  group: number;
  used: number;
  projected: number;
  eden: boolean;
  pinned: boolean;
  target: boolean;
  cards: number;
  list: string;
}

/** One cycle, with the heap on either side of it. */
interface Frame {
  index: number;
  cycle: Cycle;
  pretenured: number; // the bytes since the last collection
  earlier: Region[]; // as the last pause left them
  before: Region[];
  after: Region[];
  members: Map<number, Member>;
  steps: Step[];
}

/** Where an object lay at the start of the pauses `first` to `last`. */
interface Stay {
  thing: Thing;
  address: number;
  first: number;
  last: number;
}

/** An object of the program. */
interface Thing {
  number: number;
  type: number;
  bytes: number;
  stay: Stay; // the latest
  events: Detail[]; // its allocation, and then one fate for each pause that examined it
  slots: Detail[]; // the stores into it, and the references that pauses found in it
}

/** An event of log_level=objects. History adds the members from `position` on. */
interface Detail {
  event: string;
  object: number;
  bytes: number;
  type: number;
  slot: number;
  target: number;
  barrier: number;
  card: number;
  region?: number;
  from: number;
  to: number;
  position: number;
  cycle: number; // the pause that it is in or before
  thing?: Thing; // the object, or what a slot refers to
  holder?: Thing;
  offset: number; // of the slot in its holder
  number: number; // of a store, from 1
  overwritten?: boolean; // by another store, before the next pause
  slid?: boolean; // a move of a compaction
}

interface Chapter {
  cycle: number;
  region: number;
  after: boolean; // what it tells of is seen after the pause
  title: string;
  text: string;
}

/** Something that went wrong in a pause, and the regions that it befell. */
interface Mishap {
  title: string;
  text: string;
  regions: number[];
}

/** What the reader has picked in one log. */
interface Picks {
  cycle: number;
  region?: number; // none: the page suggests one in each cycle
  span?: number; // the cycles that the timeline shows; none: all
  object?: number; // whose story is told, by its number
  store?: number; // likewise
  after?: boolean; // the close-up shows the region after the pause
  cardPage?: number; // none: the one with the object of the story
  storePage?: number;
}

type Picker = (change: Partial<Picks>) => void;
type Child = Node | string | false | undefined;
