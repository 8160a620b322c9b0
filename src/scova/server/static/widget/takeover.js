// How does the widget take over a theme's own search box? It hears that box's events first, and the theme never does.
import { isComposing } from "../shared/keys.js";
import { options } from "./basics.js";

// Not the release of a pointer, which a page needs to end a drag.
const TAKEN_EVENTS = "click submit input compositionend keydown keypress keyup focus focusin pointerdown mousedown touchstart";

/** `open` takes the event, and the text in the theme's box. The result says whether the page has such a box. */
export function takeOver(open, signal) {
  const takeover = options.takeover;
  if (!takeover) return () => false;
  if (!CSS.supports(`selector(:not(${takeover}))`)) {
    console.error(`Scova: data-takeover is no CSS selector: ${takeover}`);
    return () => false;
  }

  function take(event) {
    const { type, target, key } = event;
    const box = target.closest?.(takeover);
    if (!box || ["Tab", "Escape"].includes(key)) return;
    event.stopImmediatePropagation();
    const fields = "input:is([type=search], [type=text], :not([type]))";
    const field = box.matches(fields) ? box : box.querySelector(fields);
    const isTyped = type === "compositionend" || (type === "input" && !event.isComposing);
    const isPressed = type === "keydown" && !isComposing(event) && (key === "Enter" || (key === " " && target !== field));
    if (!(isTyped || isPressed || type === "click" || type === "submit")) return;
    open(event, field?.value, isTyped);
    if (field) field.value = "";
  }

  for (const type of TAKEN_EVENTS.split(" ")) addEventListener(type, take, { capture: true, signal });
  return () => document.querySelector(takeover);
}
