// How does a part of the widget stand in a page, untouched by its CSS, and as light or dark as the page is?
import { make, options } from "./basics.js";
import { language, pageDirection } from "./phrases.js";

const sheet = new CSSStyleSheet();
sheet.replaceSync(settings.css);
const pen = make("canvas", {}).getContext("2d", { willReadFrequently: true });
const themed = [];

/** `placing` is "block", "inline", or "apart" for what takes no room where it stands. */
export function hostOf(placing, ...parts) {
  const widget = make("div", { className: "widget", lang: language, dir: pageDirection }, ...parts);
  const host = make("scova-search", {});
  host.dataset.placing = placing;
  Object.assign(host.attachShadow({ mode: "open" }), { adoptedStyleSheets: [sheet] }).append(widget);
  // A site's router would take our links for its own, and lose their text fragments.
  widget.addEventListener("click", (event) => event.target.closest("a") && event.stopPropagation());
  themed.push(widget);
  return host;
}

/** From 0 to 255, or nothing for a colour that hardly covers. The canvas turns any notation into RGB. */
function lightness(colour) {
  pen.clearRect(0, 0, 1, 1);
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
  return alpha > 127 ? 0.3 * red + 0.59 * green + 0.11 * blue : undefined;
}

/** By what is behind the page's main text, so a dark header does not count. A picture is judged by the text on it. */
function isDark() {
  const { body } = document;
  const tall = () => [...body.children].find((it) => it.offsetParent && it.offsetHeight > innerHeight / 2);
  const main = body.querySelector("main, [role=main]") ?? tall() ?? body;
  const { color, colorScheme } = getComputedStyle(main);
  for (let element = main; element; element = element.parentElement) {
    const { backgroundColor, backgroundImage } = getComputedStyle(element);
    if (backgroundImage !== "none") return lightness(color) > 127;
    if (lightness(backgroundColor) !== undefined) return lightness(backgroundColor) < 127;
  }
  const prefersDark = !colorScheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches;
  return (colorScheme.includes("dark") && prefersDark) || lightness(color) > 200;
}

export function matchTheme() {
  const wanted = options.theme ? options.theme === "dark" : isDark();
  for (const widget of themed) widget.classList.toggle("dark", wanted);
}

/** Sites switch their theme by an attribute of <html> or <body>, and may fade to the new colours. */
export function followTheme() {
  matchTheme();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", matchTheme);
  // Bootstrap sends its own such events, which name no property.
  addEventListener("transitionend", ({ propertyName }) => propertyName?.endsWith("color") && matchTheme(), true);
  const watcher = new MutationObserver((changes) => {
    if (changes.some(({ target }) => target === document.body || target === document.documentElement)) matchTheme();
  });
  watcher.observe(document.documentElement, { attributes: true, subtree: true });
}
