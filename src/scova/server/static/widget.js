// How does another site get a search box from one script tag? The server wraps this in a function of `settings`.
import { options, script } from "./widget/basics.js";
import { dialogWidget } from "./widget/dialog.js";
import { followTheme, matchTheme } from "./widget/hosts.js";
import { inlineWidget } from "./widget/inline.js";
import { pageWidget } from "./widget/page.js";
import { phrasesFetched } from "./widget/phrases.js";

const life = new AbortController();
const { signal } = life;
const boxWidget = { inline: inlineWidget, page: pageWidget }[options.mode];
// These listen before the page does, whose shortcuts cannot tell that a field in a shadow tree has the focus.
for (const type of ["keydown", "keypress", "keyup"]) {
  addEventListener(type, (event) => widget.takesKey(event) && event.stopImmediatePropagation(), { capture: true, signal });
}
const widget = (boxWidget ?? dialogWidget)(signal);

/** Site generators put scripts at the end of a page, where nobody looks for a search button. */
function isUnderThePage(tag) {
  const siblings = [...document.body.children];
  const isLast = !siblings.slice(siblings.indexOf(tag) + 1).some((it) => it.offsetParent && it.offsetHeight);
  const hasFooter = document.querySelector("footer, .footer, [role=contentinfo]");
  return siblings.includes(tag) && isLast && (hasFooter || document.body.scrollHeight > innerHeight);
}

/** Put the button or box in the page, at first and whenever a script has replaced that part of it. */
function place() {
  const { host } = widget;
  if (!widget.isWanted()) return host.remove();
  if (host.isConnected || !document.body) return;
  const target = options.target && document.querySelector(options.target);
  const tag = [script, ...document.scripts].find((it) => document.body.contains(it) && it.isEqualNode(script));
  const hasPlace = target || (tag && (boxWidget || !isUnderThePage(tag)));
  if (target) target.append(host);
  else if (options.target) return;
  else if (hasPlace) tag.after(host);
  else document.body.append(host);
  widget.placed(hasPlace);
  matchTheme();
}

function start() {
  const { target } = options;
  if (target && !document.querySelector(target)) console.error(`Scova: nothing on this page matches ${target}`);
  place();
  followTheme();
  const watcher = new MutationObserver(place);
  watcher.observe(document.documentElement, { childList: true, subtree: true });
  signal.addEventListener("abort", () => {
    watcher.disconnect();
    widget.host.remove();
  });
}

phrasesFetched();
// Turbo and its kin run the tag of each new <body>. The last page's widget then makes way.
dispatchEvent(new Event("scova-start"));
addEventListener("scova-start", () => script.isConnected || life.abort(), { signal });
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start, { signal });
else start();
