// The controls for the main options. They only read and rewrite the field that holds all the
// options, as VLHGC_OPTIONS would, so the library remains the one judge of them.
import { fill, part, tag } from "../../view/page/dom.js";

/** The playground's own value of `policy`: the one in JavaScript. */
export const MY_POLICY = "mine";

/** Each menu's first value is the library's default.
 * @type {[option: string, label: string, values: string[]][]} */
const MENUS = [
  ["heap_limit", "Heap limit", ["auto", "256K", "1M", "4M", "16M", "32M", "64M", "256M"]],
  ["region_size", "Region", ["auto", "4K", "16K", "64K", "256K", "1M"]],
  ["eden_size", "Eden", ["auto", "16K", "64K", "256K", "1M", "4M", "16M"]],
  ["policy", "Policy", ["rate_of_return", "projected_survival", "nursery_only", MY_POLICY]],
  ["pause_target", "Pause target", ["10ms", "500us", "1ms", "2ms", "5ms", "50ms"]],
  ["log_level", "Log", ["cycles", "objects"]],
];

/** @param {string} options */
export function pairsOf(options) {
  return [...options.matchAll(/(?:"[^"]*"|[^\s,])+/g)].map(([pair]) => pair);
}

/** The last value of a name wins. @param {string} options @param {string} name */
export function optionValue(options, name) {
  const pair = pairsOf(options).findLast((other) => other.startsWith(`${name}=`));
  return pair?.slice(name.length + 1);
}

/** @param {string} options @param {string} name @param {string | undefined} value none drops it */
export function withOption(options, name, value) {
  const others = pairsOf(options).filter((pair) => !pair.startsWith(`${name}=`));
  return [...others, ...(value === undefined ? [] : [`${name}=${value}`])].join(" ");
}

export class OptionControls {
  /** @param {HTMLElement} root @param {(options: string) => void} onChange */
  constructor(root, onChange) {
    this.field = /** @type {HTMLInputElement} */ (part(root, "input"));
    this.menus = MENUS.map(([name, , [usual]]) => {
      const menu = Object.assign(document.createElement("select"), { name, autocomplete: "off" });
      menu.addEventListener("change", () => {
        const value = menu.value === usual ? undefined : menu.value;
        this.show(withOption(this.field.value, name, value));
        onChange(this.field.value);
      });
      return menu;
    });
    const labels = MENUS.map(([, label], i) =>
      tag("label", tag("span.note", label), this.menus[i]),
    );
    fill(part(root, ".menus"), ...labels);
    this.field.addEventListener("input", () => {
      this.show(this.field.value);
      onChange(this.field.value);
    });
  }

  /** @param {string} options */
  show(options) {
    if (this.field.value !== options) this.field.value = options;
    MENUS.forEach(([name, , values], i) => {
      const value = optionValue(options, name) ?? values[0];
      fill(this.menus[i], ...[...new Set([...values, value])].map((text) => tag("option", text)));
      this.menus[i].value = value;
    });
  }
}
