// How do the widget's box and its results work together?
import { arrowStep, hasUnfinishedWord, isComposing, keepingFocus, onTypingPause, stopAfter } from "../shared/keys.js";
import { answerWith, countSearch, Requests, SETTLE_MS } from "../shared/requests.js";
import { lens, make, options, plural, say, script, wishedLanguage } from "./basics.js";
import { hitItem } from "./hits.js";

const PAGE_SIZE = 8;

function searchUrl(parameters) {
  const [sources, filter] = [options.source, options.filter];
  const scope = { ...(sources && { sources }), ...(filter && { filter }), ui: wishedLanguage, widget: location.origin };
  const query = new URLSearchParams({ prefix: !parameters.exact, ...parameters, ...scope });
  return new URL(`api/search?${query}`, script.src);
}

function explanation({ answer, cause, status }) {
  if (answer) return answer.error;
  if (cause === "slow") return say("The search is taking too long. Try again in a moment.");
  if (status) return say("The search server answered with error {status}. Try again in a moment.", { status });
  return say("The search did not answer. Try again in a moment.");
}

/** `extras` go beside the box. */
export function searchPanel(...extras) {
  const label = options.placeholder || say("Search");
  const properties = { placeholder: label, ariaLabel: label, dir: "auto", autocomplete: "off", enterKeyHint: "search" };
  const input = make("input", properties);
  const status = make("div", { className: "status", role: "status" });
  const exactness = make("div", { className: "exactness" });
  const list = make("ul", { onclick: settle });
  const found = make("div", { className: "found" }, list);
  const results = make("div", { className: "results" }, make("div", { className: "summary" }, status, exactness), found);
  const form = make("form", { role: "search", ariaLabel: label, onsubmit }, lens(), input, ...extras);
  const more = make("button", { className: "more", onclick: () => search(shown.page + 1) }, say("More results"));
  const requests = new Requests(settings.querySeconds, showWaiting);
  const forgetTyping = onTypingPause(input, () => search(1, hasUnfinishedWord(input) ? { typing: true } : {}));
  const firstHit = () => list.querySelector("a, button");
  let shown; // what the hits in sight answer: `q`, their last `page`, and `matching`, which may hold `typing` and `exact`
  let isNewQuery, settleTimer, counted;

  function settle() {
    if (shown && shown.q !== counted) countSearch(searchUrl({ q: shown.q, ...shown.matching }));
    counted = shown?.q;
  }

  function clear() {
    shown = null;
    for (const part of [status, exactness, list]) part.replaceChildren();
    more.remove();
    found.scrollTop = 0;
  }

  function showWaiting() {
    if (isNewQuery) keepingFocus(input, firstHit, clear);
    status.textContent = say("Searching…");
  }

  function searchButton(text, query, matching) {
    const onclick = () => {
      settle();
      input.value = query;
      input.focus();
      search(1, matching);
    };
    return make("button", { dir: "auto", onclick }, text);
  }

  function describe({ total, hits, relaxed, prefix, corrected, suggestion }) {
    const { q, matching } = shown;
    const { exact, ...loosely } = matching;
    const mayNarrow = !relaxed && !prefix && (total > hits.length || hits.some((hit) => !hit.exact));
    const parts = [
      [total ? plural("{count} result", "{count} results", total) : say("No results")],
      corrected && [`${say("Showing results for")} `, make("strong", { dir: "auto" }, corrected)],
      corrected && [`${say("Search instead for")} `, searchButton(q, q, { exact: true })],
      suggestion && [`${say("Did you mean:")} `, searchButton(suggestion, suggestion, {})],
      relaxed && !matching.typing && [say("These results are the closest to your words.")],
    ];
    status.replaceChildren(...parts.filter(Boolean).flatMap((part) => [" · ", ...part]).slice(1));
    if (exact) exactness.replaceChildren(searchButton(say("Include close matches"), q, loosely));
    else if (!mayNarrow) exactness.replaceChildren();
    else exactness.replaceChildren(searchButton(say("Exact matches only"), corrected ?? q, { ...matching, exact: true }));
  }

  function stop() {
    forgetTyping();
    requests.cancel();
    found.ariaBusy = null;
  }

  /** Whether its hits were shown. */
  async function search(page, matching = shown.matching) {
    stop();
    clearTimeout(settleTimer);
    isNewQuery = page === 1;
    const q = isNewQuery ? input.value.trim() : shown.q;
    if (!q) return clear();
    found.ariaBusy = "true";
    const url = searchUrl({ q, page, limit: PAGE_SIZE, count: 0, ...matching });
    const outcome = await requests.send(url, answerWith("hits"));
    if (!outcome) return false;
    found.ariaBusy = null;
    const items = outcome.answer?.hits?.map(hitItem);
    keepingFocus(input, firstHit, () => {
      if (isNewQuery) clear();
      if (!items) return void (status.textContent = explanation(outcome));
      shown = { q, page, matching };
      list.append(...items);
      describe(outcome.answer);
      if (!isNewQuery) items[0]?.firstChild.focus();
      if (page * PAGE_SIZE >= outcome.answer.total) more.remove();
      else if (!more.isConnected) found.append(more);
      settleTimer = setTimeout(settle, SETTLE_MS);
    });
    if (!items && !outcome.answer?.column) console.error(`Scova: ${status.textContent} (${url})`);
    return Boolean(items);
  }

  const isUpToDate = () => input.value.trim() === (shown?.q ?? "");

  async function onsubmit(event) {
    event.preventDefault();
    // If this query's hits are in sight, Enter opens the first of those, which a new search might not put first.
    if ((isUpToDate() || (await search(1, {}))) && isUpToDate()) list.querySelector(".hit")?.click();
  }

  /** Arrows move among the results, and whatever is typed there goes to the box. */
  function onKey(event) {
    const [target] = event.composedPath();
    const step = arrowStep(event);
    if (step) {
      event.preventDefault();
      // The first hit is one step from the box, so the buttons above the hits come last.
      const stops = [input, ...[found, exactness, status].flatMap((part) => [...part.querySelectorAll("a, button")])];
      stopAfter(stops, target, step).focus();
    } else if (!isComposing(event) && !event.ctrlKey && !event.metaKey && /^(\S|Backspace)$/u.test(event.key)) {
      input.focus();
    }
  }

  addEventListener("pagehide", settle);
  const resume = () => isUpToDate() || search(1, {});
  return { element: make("div", { className: "panel" }, form, results), input, results, onKey, stop, resume };
}
