// What does every part of the widget use? `settings` come from the server, and `options` from the tag.
export const script = document.currentScript;
export const options = script.dataset;

/** Elements are built one by one, so that the widget works under a strict Content-Security-Policy. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function lens() {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  path.setAttribute("d", "M18 11a7 7 0 1 1-14 0 7 7 0 0 1 14 0zm-2 5 5 5");
  svg.append(path);
  return svg;
}
