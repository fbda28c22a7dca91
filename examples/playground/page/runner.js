// One run of a program, in a worker of its own: see ../worker.js.
import { embeddedText, unzipped } from "./files.js";
import { LogReader } from "./log-reader.js";

export const MOST_LOG_BYTES = 64 * 1024 * 1024;

/** A module with a 64-bit table and a 64-bit memory, and nothing else. */
const PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 4, 4, 1, 0x70, 4, 0, 5, 3, 1, 4, 0];

export function canRunPrograms() {
  return typeof WebAssembly === "object" && WebAssembly.validate(new Uint8Array(PROBE));
}

export class Run {
  /** It starts at once. @param {Job} job */
  constructor(job) {
    this.job = job;
    this.startedAt = performance.now();
    /** @type {{error: boolean, text: string}[]} */
    this.output = [];
    /** @type {Map<string, LogReader>} by the job's name for the heap, or by "" if it has one */
    this.readers = new Map();
    this.logFull = false;
    /** @type {Fault | undefined} */
    this.fault = undefined;
    /** @type {Worker | undefined} */
    this.worker = undefined;
    /** @type {Ending | undefined} */
    this.ending = undefined;
    this.tookMs = 0;
    this.onEnd = () => {};
    /** @type {Promise<void>} */
    this.ended = new Promise((resolve) => (this.onEnd = resolve));
    this.start().catch((error) => this.end({ crash: String(error) }));
  }

  async start() {
    const { job } = this;
    const [script, binary] = await Promise.all(
      ["js", "wasm"].map((kind) => unzipped(embeddedText(`${job.program}.${kind}.gz`))),
    );
    const wasm = await binary.arrayBuffer();
    if (this.ending) return;
    const parts = ["(() => {", script, "})();"]; // so that a policy may use any name
    const address = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
    this.ended.then(() => URL.revokeObjectURL(address));
    this.worker = new Worker(address);
    this.worker.addEventListener("message", ({ data }) => this.receive(data));
    this.worker.addEventListener("error", (event) => this.failed(event));
    /** @type {Order} */
    const order = { ...job, wasm, mostLogBytes: MOST_LOG_BYTES };
    this.worker.postMessage(order, [wasm]);
  }

  /** The worker catches all errors but those in loading the policy. @param {ErrorEvent} event */
  failed(event) {
    event.preventDefault();
    const { policy } = this.job;
    if (!event.message) return this.end({ crash: "the browser did not start the worker" });
    const text = event.message.replace(/^Uncaught |Failed to execute 'importScripts'.*?: /g, "");
    if (policy === undefined) return this.end({ crash: text });
    // A bracket that is left open is noticed only after the last line.
    this.fault = { text, line: Math.min(event.lineno, policy.trimEnd().split("\n").length) };
    this.end({});
  }

  /** @param {WorkerMessage} message */
  receive(message) {
    if (this.ending) return;
    if (message.type === "output") {
      const last = this.output.at(-1);
      if (last?.error === message.error) last.text += message.text;
      else this.output.push(message);
    } else if (message.type === "log-opened") this.readers.set(message.heap, new LogReader());
    else if (message.type === "log") this.readLog(message.bytes);
    else if (message.type === "log-full") this.logFull = true;
    else if (message.type === "fault") this.fault = message;
    else if (message.type === "end") this.end(message);
  }

  /** A Scheme program can write into the log too. @param {Uint8Array} bytes */
  readLog(bytes) {
    try {
      [...this.readers.values()].at(-1)?.add(bytes);
    } catch (error) {
      this.readers.clear();
      this.end({ crash: `its log is damaged (${error})` });
    }
  }

  stop() {
    this.end({ stopped: true });
  }

  /** @param {Ending} ending */
  end(ending) {
    if (this.ending) return;
    this.worker?.terminate();
    this.ending = ending;
    this.tookMs = performance.now() - this.startedAt;
    this.onEnd();
  }

  /** What it has logged, by heap. @param {string} name */
  logs(name) {
    const begun = [...this.readers].filter(([, reader]) => reader.lineNumber > 0);
    return new Map(
      begun.map(([heap, reader]) => [heap, reader.finish(heap ? `${name}, ${heap}` : name)]),
    );
  }
}
