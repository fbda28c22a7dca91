// Builds elements. Strings become text nodes, so nothing in a log is ever read as markup.

/**
 * @param {string} name a tag, with any classes after dots
 * @param {Child[]} children
 */
export function tag(name, ...children) {
  const [kind, ...classes] = name.split(".");
  const element = document.createElement(kind);
  if (classes.length) element.classList.add(...classes);
  return fill(element, ...children);
}

/** Replaces the children. @param {HTMLElement} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/** @param {HTMLElement} element @param {Record<string, string | number>} properties */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties))
    element.style.setProperty(name, String(value));
  return element;
}

/** @param {string} name @param {() => void} action @param {Child[]} children */
export function button(name, action, ...children) {
  const element = tag(`button.${name}`, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {ParentNode} parent @param {string} selector */
export function part(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = tag("thead", tag("tr", ...headings.map((heading) => tag("th", heading))));
  const lines = rows.map((row) => tag("tr", ...row.map((cell) => tag("td", cell))));
  return tag("table", head, tag("tbody", ...lines));
}

/** @param {string} colour a variable of style.css @param {number} share @param {string} label */
export function meter(colour, share, label) {
  const width = `${100 * Math.min(share || 0, 1)}%`;
  const bar = styled(tag("i"), { width, background: `var(--${colour})` });
  return tag("span.meter", tag("span.track", bar), tag("span", label));
}

/** Clears a canvas and fits it to its box, in sharp pixels.
 * @param {HTMLElement} element */
export function startDrawing(element) {
  const canvas = /** @type {HTMLCanvasElement} */ (element);
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  const style = getComputedStyle(canvas);
  /** @type {Record<string, string>} */
  const colours = {};
  return {
    pen,
    width,
    height,
    em: parseFloat(style.fontSize),
    /** @param {string} name */
    colour: (name) => (colours[name] ??= style.getPropertyValue(`--${name}`)),
    /** @param {number} pixels */
    font: (pixels, weight = 400) => `${weight} ${pixels}px ${style.fontFamily}`,
  };
}

/** @typedef {ReturnType<typeof startDrawing>} Drawing */
