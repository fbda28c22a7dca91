// Light or dark: as the system's, until the reader says otherwise.

const darkSystem = matchMedia("(prefers-color-scheme: dark)");

/** Canvases do not follow the style, so they are told. @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.classList.toggle("dark", dark);
  dispatchEvent(new Event("themechange"));
}

export function toggleTheme() {
  setTheme(!document.documentElement.classList.contains("dark"));
}

darkSystem.addEventListener("change", () => setTheme(darkSystem.matches));
setTheme(darkSystem.matches);
