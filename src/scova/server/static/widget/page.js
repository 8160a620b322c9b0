// How does the widget work as a site's own results page? The address holds the search, so Back and bookmarks work.
import { addressedSearch, pageAddress } from "./addresses.js";
import { make } from "./basics.js";
import { hostOf } from "./hosts.js";
import { searchPanel } from "./panel.js";
import { say } from "./phrases.js";

export function pageWidget(signal) {
  const panel = searchPanel([], { record, pager });
  const { element, input } = panel;
  const host = hostOf("block", element);
  let isEditing; // the newest history entry belongs to a query that is still being typed

  function record(q, parameters, cause) {
    const address = pageAddress(location.href, q, parameters);
    const method = isEditing && cause !== "choice" ? "replaceState" : "pushState";
    if (address !== location.href && cause !== "address") history[method](history.state, "", address);
    isEditing = cause === "typing";
  }

  function pager({ q, page, matching }, chosen, last) {
    const link = (to, label) => {
      async function onclick(event) {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        if (await panel.search(to, matching, "choice")) host.scrollIntoView();
      }
      const href = pageAddress(location.href, q, { ...chosen, ...matching, page: to });
      return to > 0 && to <= last ? make("a", { href, onclick }, label) : make("span", {});
    };
    const parts = [link(page - 1, `‹ ${say("Previous")}`), make("bdi", { dir: "ltr" }, `${page} / ${last}`), link(page + 1, `${say("Next")} ›`)];
    return last > 1 && make("nav", { ariaLabel: say("Pages") }, ...parts);
  }

  function placed() {
    const { q, page, matching, chosen } = addressedSearch();
    input.value = q;
    panel.menus.chosen = chosen;
    panel.search(page, matching, "address");
  }

  /** Whether the key is ours, so that the page must not see it. */
  function takesKey(event) {
    if (!event.composedPath().includes(element) || event.ctrlKey || event.metaKey) return false;
    if (event.type === "keydown") panel.onKey(event);
    return true;
  }

  element.classList.add("whole");
  addEventListener("popstate", () => host.isConnected && placed(), { signal });
  return { host, takesKey, placed, isWanted: () => true };
}
