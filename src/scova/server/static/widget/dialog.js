// How does the widget work as a dialog, with a button and a shortcut that open it?
import { isComposing, isShortcut } from "../shared/keys.js";
import { lens, make, options } from "./basics.js";
import { hostOf, matchTheme } from "./hosts.js";
import { searchPanel } from "./panel.js";
import { say } from "./phrases.js";
import { takeOver } from "./takeover.js";

const shortcuts = (options.shortcut || "ctrl+k").trim().split(/\s+/);

function shortcutLabel() {
  const [shortcut] = shortcuts;
  const keys = shortcut.split("+").map((key) => key.charAt(0).toUpperCase() + key.slice(1).toLowerCase());
  const text = keys.join(" ").replace("Ctrl", /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl");
  return shortcut !== "none" && make("kbd", { ariaHidden: "true", dir: "ltr" }, text);
}

export function dialogWidget(signal) {
  const panel = searchPanel([make("button", { type: "button", className: "close", onclick: close }, say("Close"))]);
  const dialog = make("dialog", { ariaLabel: say("Search"), onclose: () => dialog.open || close() }, panel.element);
  // It is a child of <body>, since a modal dialog inside something hidden would freeze the page unseen.
  const dialogHost = hostOf("apart", dialog);
  const properties = { className: "opener", ariaHasPopup: "dialog", onclick: open };
  const button = make("button", properties, lens(), options.placeholder || say("Search"), shortcutLabel());
  const host = hostOf("inline", button);

  /** `text` comes from the theme's own box, where it `isTyped` just now or was there already. */
  function open(event, text, isTyped) {
    event.preventDefault();
    event.stopImmediatePropagation(); // or the theme's own search, or a second tag's, would open too
    if (!dialogHost.isConnected) {
      dialog.close();
      document.body.append(dialogHost);
    }
    matchTheme();
    if (text) panel.input.value = text;
    if (!dialog.open) dialog.showModal();
    dialogHost.toggleAttribute("data-open", true);
    panel.input.focus();
    if (isTyped) return void panel.input.dispatchEvent(new Event("input"));
    panel.input.select();
    panel.resume();
  }

  function close() {
    panel.stop();
    dialogHost.toggleAttribute("data-open", false);
    dialog.close();
    panel.input.blur(); // or it keeps the next key, until the browser notices that it is hidden
  }

  /** Whether the key is ours, so that the page must not see it. */
  function takesKey(event) {
    const isOpen = dialog.open && dialogHost.isConnected;
    if (event.type !== "keydown") return isOpen;
    const isAnotherOpen = !isOpen && document.querySelector("scova-search[data-open]");
    if (shortcuts.some((it) => isShortcut(event, it)) && !isAnotherOpen && document.body) {
      // A theme that listened before this script ran has opened its own search already.
      if (event.defaultPrevented) document.activeElement?.closest("dialog:modal")?.close();
      open(event);
    } else if (isOpen && event.key === "Escape" && !isComposing(event)) {
      event.preventDefault();
      close();
    } else if (isOpen) panel.onKey(event);
    return isOpen;
  }

  function placed(hasPlace) {
    host.dataset.placing = hasPlace ? "inline" : "apart";
    button.classList.toggle("floating", !hasPlace);
  }

  let pressed; // a selection that is dragged out of the box also ends in a click on the backdrop
  dialog.addEventListener("pointerdown", ({ target }) => (pressed = target));
  dialog.addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey }) => {
    const leavesPage = target.closest("a") && !(ctrlKey || metaKey || shiftKey);
    if (leavesPage || (target === dialog && pressed === dialog)) close();
  });
  addEventListener("click", (event) => event.target.closest?.("[data-scova-open]") && open(event), { signal });
  signal.addEventListener("abort", () => dialogHost.remove());
  addEventListener("pagehide", close, { signal }); // or Back would come to an open dialog
  const hasThemesBox = takeOver(open, signal);
  return { host, takesKey, placed, isWanted: () => !(hasThemesBox() || document.querySelector("[data-scova-open]")) };
}
