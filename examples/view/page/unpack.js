// The inverse of pack.c, which explains the scheme. Both sides must guess alike.

const CONTEXTS = 1 << 14;

/**
 * The lines of one block, each with its newline.
 * @param {string} block
 * @param {string[]} phrases
 * @returns {string[]}
 */
export function unpack(block, phrases) {
  let at = 0;
  const readNumber = () => {
    let number = 0;
    for (let weight = 1; ; weight *= 32) {
      const code = block.charCodeAt(at++);
      if (code >= 93) number += (code - 93) * weight;
      else return number + (code === 33 ? 12 : code - 48) * weight;
    }
  };
  let rightGuesses = readNumber();
  /** The next correction, or -1 if the guess was right. */
  const correction = () => {
    if (rightGuesses-- > 0) return -1;
    const value = readNumber();
    rightGuesses = readNumber();
    return value;
  };

  const guesses = new Int32Array(CONTEXTS);
  const lasts = new Float64Array(CONTEXTS);
  const steps = new Float64Array(CONTEXTS);
  const steady = new Uint8Array(CONTEXTS);
  const lines = [];
  let line = "";
  for (let context = 0; rightGuesses > 0 || at < block.length;) {
    const other = correction();
    if (other >= 0) guesses[context] = other;
    const phrase = phrases[guesses[context]];
    line += phrase;
    if (phrase.endsWith("\n")) {
      lines.push(line);
      line = "";
      context = 0;
      continue;
    }
    const brief = phrase === "" || phrase === "," || phrase === ".";
    context = ((brief ? context * 1021 : 0) + guesses[context] + 1) % CONTEXTS;
    const code = correction();
    const guess = steady[context] ? steps[context] : 0;
    const step = code < 0 ? guess : code % 2 ? -(code + 1) / 2 : code / 2;
    steady[context] = Number(step === steps[context]);
    steps[context] = step;
    lasts[context] += step;
    line += lasts[context];
  }
  return lines;
}
