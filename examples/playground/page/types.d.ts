// What the playground's page and its worker tell each other, and what a policy is given.

/** A program to run. */
interface Job {
  program: string; // lox, scheme or lessons
  args: string[];
  files: Record<string, string>;
  options: string;
  policy?: string; // the text of one in JavaScript
  heaps?: Record<number, string>; // if it makes several: those to log, counted from 1, and names
}

/** The same, as the worker gets it. */
interface Order extends Job {
  wasm: ArrayBuffer;
  mostLogBytes: number;
}

/** A mistake in the policy. */
interface Fault {
  text: string;
  line?: number;
}

/** How a run ended. With none of these, it never began, because of its policy. */
interface Ending {
  status?: number;
  crash?: string;
  stopped?: boolean;
}

type WorkerMessage =
  | { type: "output"; error: boolean; text: string }
  | { type: "log"; bytes: Uint8Array }
  | { type: "log-opened"; heap: string }
  | { type: "log-full" }
  | ({ type: "fault" } & Fault)
  | ({ type: "end" } & Ending);

interface PolicyRegion {
  index: number;
  group: number;
  age: number;
  eligible: boolean;
  eden: boolean;
  large: boolean;
  usedBytes: number;
  projectedLiveBytes: number;
  cards: number;
  survivalRate: number;
}

interface PolicyHeap {
  regions: PolicyRegion[];
  regionBytes: number;
  nurseryAge: number;
  maxAge: number;
}

/** A program or a policy, as the reader has it. A policy has only its text. */
interface Draft {
  text: string;
  language?: string;
  options?: string;
}

/** What a link holds. */
interface Work {
  language: string;
  program: string;
  options: string;
  policy: string;
}

type Policy = (heap: PolicyHeap) => unknown;

// What worker.js finds: from the browser, from the reader, and from Emscripten.
declare function importScripts(address: string): void;
declare const policy: Policy | undefined;
declare function createProgram(settings: object): Promise<unknown>;

// What Emscripten gives to bridge.js.
type BridgeFunctions = Record<string, (...figures: number[]) => unknown>;
declare function addToLibrary(functions: BridgeFunctions): void;
declare const Module: { host: BridgeFunctions };
