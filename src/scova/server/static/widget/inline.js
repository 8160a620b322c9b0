// How does the widget work as a box in the page? In a header or sidebar, its results drop down over the page.
import { isComposing } from "../shared/keys.js";
import { hostOf } from "./hosts.js";
import { searchPanel } from "./panel.js";

const LEAST_WIDTH_PX = 440;
const GAP_PX = 8;

export function inlineWidget(signal) {
  const panel = searchPanel();
  const { element, input, results } = panel;
  const host = hostOf("block", element);
  let dropsDown;

  function follow() {
    if (!dropsDown || results.hidden) return;
    const box = element.getBoundingClientRect();
    const room = document.documentElement.clientWidth - GAP_PX;
    const width = Math.min(Math.max(box.width, LEAST_WIDTH_PX), room - GAP_PX);
    const left = Math.max(GAP_PX, box.left + width > room ? Math.min(box.right, room) - width : box.left);
    const top = box.bottom + GAP_PX / 2;
    const lengths = { left, top, width, maxHeight: Math.max(innerHeight - top - GAP_PX, 160) };
    for (const [name, pixels] of Object.entries(lengths)) results.style[name] = `${pixels}px`;
  }

  /** As a popover, the list is above everything, and no header can clip it. */
  function show(isShown) {
    results.hidden = !isShown;
    if (dropsDown && host.isConnected) results.togglePopover?.(isShown);
    follow();
  }

  function dismiss() {
    panel.stop();
    show(false);
  }

  function recall() {
    if (!results.hidden) return;
    show(true);
    panel.resume();
  }

  /** Whether the key is ours, so that the page must not see it. */
  function takesKey(event) {
    if (!event.composedPath().includes(element) || event.ctrlKey || event.metaKey) return false;
    if (event.type !== "keydown") return true;
    if (event.key === "Escape" && !isComposing(event)) {
      if (results.hidden || panel.isBlank()) return false; // it may close what the box is in
      input.focus();
      dismiss();
      event.preventDefault();
    } else if (results.hidden && ["Enter", "ArrowDown"].includes(event.key)) {
      event.preventDefault();
      recall();
    } else if (!results.hidden) panel.onKey(event);
    return true;
  }

  function placed() {
    const region = host.closest("header, nav, aside, main, article, [role=main]");
    dropsDown = !region?.matches("main, article, [role=main]");
    element.classList.toggle("drops", dropsDown);
    results.popover = dropsDown ? "manual" : null;
    results.removeAttribute("style");
    show(!dropsDown);
  }

  input.addEventListener("input", () => show(true));
  for (const type of ["focus", "click"]) input.addEventListener(type, recall);
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, (event) => dropsDown && !event.composedPath().includes(host) && dismiss(), { signal });
  }
  results.addEventListener("click", ({ target, ctrlKey, metaKey }) => {
    if (dropsDown && target.closest("a") && !(ctrlKey || metaKey)) dismiss();
  });
  for (const type of ["scroll", "resize"]) addEventListener(type, follow, { capture: true, signal });
  return { host, takesKey, placed, isWanted: () => true };
}
