// Runs one program in a worker, so that the page stays alive and can end it. The worker's script is
// what Emscripten made of the program, and then this. page/runner.js is the other side.
/* global createProgram, importScripts, policy */

const LOG_PATH = "/dev/events";
/** For each of the two streams. A short write counts for more, as each is a message. */
const MOST_OUTPUT_BYTES = 256 * 1024;
const LEAST_WRITE_BYTES = 16;
/** No region has this index, so the collector counts a fault. */
const NO_REGION = 2 ** 32 - 1;

/** @param {WorkerMessage} message */
function report(message) {
  postMessage(message);
}

// ---- Output and logs ----

/** @param {boolean} error */
function outputStream(error) {
  const decoder = new TextDecoder();
  let left = MOST_OUTPUT_BYTES;
  /** @param {Uint8Array} bytes */
  return (bytes) => {
    if (left < 0) return;
    const text = decoder.decode(bytes.subarray(0, left), { stream: true });
    left -= Math.max(bytes.length, LEAST_WRITE_BYTES);
    report({ type: "output", error, text: left < 0 ? `${text}\n[The rest is left out.]\n` : text });
  };
}

const [writeOutput, writeError] = [false, true].map(outputStream);

/** An operation of Emscripten's files.
 * @param {(bytes: Uint8Array, fd: number) => void} take */
function writer(take) {
  /** @param {{fd: number}} stream @param {Int8Array} memory @param {number} at
   * @param {number} length */
  return ({ fd }, memory, at, length) => {
    if (length) take(new Uint8Array(memory.buffer, memory.byteOffset + at, length).slice(), fd);
    return length;
  };
}

/** Each heap opens the device anew.
 * @param {Job["heaps"]} heaps @param {number} mostBytes of all of them together */
function logDevice(heaps, mostBytes) {
  let left = mostBytes;
  let count = 0;
  let wanted = false;
  const open = () => {
    const heap = heaps ? heaps[++count] : "";
    wanted = heap !== undefined;
    if (wanted && left >= 0) report({ type: "log-opened", heap });
  };
  const write = writer((bytes) => {
    if (!wanted || left < 0) return;
    left -= bytes.length;
    report(left < 0 ? { type: "log-full" } : { type: "log", bytes });
  });
  return { open, write };
}

// ---- The policy ----

/** Where the reader's policy was loaded from, which is how a stack names it. */
let policyAddress = "";

/** @param {unknown} error */
function reportFault(error) {
  const [, place] = String(Object(error).stack).split(`${policyAddress}:`);
  report({ type: "fault", text: String(error), line: parseInt(place, 10) || undefined });
}

/** What bridge.js calls. A policy that throws has chosen nothing, and the program goes on.
 * @param {Policy | undefined} choose */
function policyHost(choose) {
  /** @type {number[]} */
  let rates = [];
  /** @type {Omit<PolicyRegion, "age">[]} */
  let regions = [];
  /** @type {number[]} */
  let choices = [];
  let failed = false;

  /** @param {PolicyHeap} heap */
  const ask = (heap) => {
    const answer = choose?.(heap);
    if (!Array.isArray(answer)) throw new TypeError("policy must return an array of regions");
    // More than this could only name regions twice.
    return Array.from(answer.slice(0, 2 * regions.length), (item) => {
      const index = item?.index ?? item;
      return Number.isInteger(index) && index >= 0 ? Math.min(index, NO_REGION) : NO_REGION;
    });
  };
  return {
    hasPolicy: () => Boolean(choose),
    addGroup: (/** @type {number} */ rate) => rates.push(rate),
    /** @param {number[]} figures */
    addRegion(...figures) {
      const [index, group, eligible, eden, large, usedBytes, projectedLiveBytes, cards] = figures;
      const flags = { eligible: eligible > 0, eden: eden > 0, large: large > 0 };
      const survivalRate = rates[group];
      regions.push({ index, group, ...flags, usedBytes, projectedLiveBytes, cards, survivalRate });
    },
    /** @param {number} regionBytes @param {number} nurseryAge @param {number} maxAge */
    decide(regionBytes, nurseryAge, maxAge) {
      const aged = regions.map((region) => ({ ...region, age: region.group % (maxAge + 1) }));
      try {
        choices = ask({ regions: aged, regionBytes, nurseryAge, maxAge });
      } catch (error) {
        if (!failed) reportFault(error);
        failed = true;
        choices = [];
      }
      [rates, regions] = [[], []];
      return choices.length;
    },
    choice: (/** @type {number} */ number) => choices[number],
  };
}

/** What it throws is left to the page, as only then do browsers tell the line of a syntax error.
 * @param {string} text */
function loadPolicy(text) {
  console.log = (...values) => {
    const texts = values.map((v) => (typeof v === "object" ? JSON.stringify(v) : String(v)));
    writeOutput(new TextEncoder().encode(`${texts.join(" ")}\n`));
  };
  policyAddress = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  importScripts(policyAddress);
  return typeof policy === "function" ? policy : undefined;
}

// ---- The program ----

/** @param {Order} order @param {Policy | undefined} choose */
async function runProgram({ wasm, args, files, options, heaps, mostLogBytes }, choose) {
  await createProgram({
    arguments: args,
    stdin: () => null,
    printErr() {}, // Emscripten's own remarks; what it throws says the same
    wasmBinary: wasm,
    host: policyHost(choose),
    /** @param {any} program */
    preRun({ ENV, FS, TTY }) {
      ENV.VLHGC_OPTIONS = `${options} log=${LOG_PATH}`;
      for (const [name, text] of Object.entries(files)) FS.writeFile(name, text);
      TTY.stream_ops.write = writer((bytes, fd) => (fd === 2 ? writeError : writeOutput)(bytes));
      const device = FS.makedev(100, 0);
      FS.registerDevice(device, logDevice(heaps, mostLogBytes));
      FS.mkdev(LOG_PATH, device);
    },
    onExit: (/** @type {number} */ status) => report({ type: "end", status }),
  });
}

addEventListener("message", (/** @type {MessageEvent<Order>} */ { data: order }) => {
  const choose = order.policy === undefined ? undefined : loadPolicy(order.policy);
  if (order.policy !== undefined && !choose) {
    report({ type: "fault", text: "there is no function named policy" });
    return report({ type: "end" });
  }
  runProgram(order, choose).catch((error) => report({ type: "end", crash: String(error) }));
});
