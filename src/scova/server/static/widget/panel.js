// How do the widget's box and its results work together?
import { arrowStep, hasUnfinishedWord, isComposing, keepingFocus, onTypingPause, stopAfter } from "../shared/keys.js";
import { answerWith, countClicks, countSearch, Requests, SETTLE_MS } from "../shared/requests.js";
import { pageAddress } from "./addresses.js";
import { lens, make, options, script } from "./basics.js";
import { hitItem } from "./hits.js";
import { menuBar } from "./menus.js";
import { phrasesFetched, say, wishedLanguage } from "./phrases.js";
import { forgetRecent, recentQueries, remember, withStorage } from "./recent.js";
import { exactnessButton, explanation, summaryOf } from "./summary.js";

const MAX_DEPTH = 10000; // hits that the server pages through
const COUNTED_KEY = "scova-counted"; // tells the results page that the dialog has counted its query
const STOPS = ":is(a, button, summary):not(details:not([open]) a)";

function searchUrl(parameters) {
  const [sources, filter] = [options.source, options.filter];
  const scope = { ...(sources && { sources }), ...(filter && { filter }), ui: wishedLanguage, widget: location.origin };
  const query = new URLSearchParams({ prefix: !parameters.exact, ...parameters, ...scope });
  return new URL(`api/search?${query}`, script.src);
}

/** `extras` go beside the box. A `resultsPage` shows one page of hits at a time, with its `pager`, and `record`s each search. */
export function searchPanel(extras = [], resultsPage) {
  const limit = resultsPage ? 10 : 8;
  const label = options.placeholder || say("Search");
  const properties = { placeholder: label, ariaLabel: label, dir: "auto", autocomplete: "off", enterKeyHint: "search" };
  const input = make("input", { ...properties, onfocus: offerRecent });
  const status = make("div", { className: "status", role: "status" });
  const actions = make("div", { className: "actions" });
  const menus = menuBar(() => search(1, shown?.matching, "choice"), resultsPage);
  const list = make("ul", { className: "hits" });
  const footer = make("div", { className: "footer" });
  const found = make("div", { className: "found" }, list, footer);
  const summary = make("div", { className: "summary" }, status, actions);
  const results = make("div", { className: "results" }, summary, menus.element, found);
  const form = make("form", { role: "search", ariaLabel: label, onsubmit }, lens(), input, ...extras);
  const requests = new Requests(settings.querySeconds, showWaiting);
  const forgetTyping = onTypingPause(input, () => search(1, hasUnfinishedWord(input) ? { typing: true } : {}, "typing"));
  const firstHit = () => list.querySelector(STOPS);
  let shown; // what the hits in sight answer: `q`, their last `page`, and `matching`, which may hold `typing` and `exact`
  let isNewList, settleTimer;
  let counted = resultsPage && withStorage("sessionStorage", (it) => [it.getItem(COUNTED_KEY), it.removeItem(COUNTED_KEY)][0]);

  function settle() {
    if (shown && shown.q !== counted) countSearch(searchUrl({ q: shown.q, ...shown.matching }));
    counted = shown?.q;
  }

  function clear() {
    shown = null;
    for (const part of [status, actions, list, footer]) part.replaceChildren();
    found.scrollTop = 0;
  }

  function showWaiting() {
    if (isNewList) keepingFocus(input, firstHit, clear);
    status.textContent = say("Searching…");
  }

  function button(text, act) {
    const onclick = () => {
      settle();
      act();
      input.focus();
    };
    return make("button", { dir: "auto", onclick }, text);
  }

  function searchButton(text, query, matching) {
    return button(text, () => {
      input.value = query;
      search(1, matching, "choice");
    });
  }

  async function offerRecent() {
    await phrasesFetched();
    if (input.value.trim()) return;
    const queries = recentQueries();
    keepingFocus(input, firstHit, clear);
    menus.chosen = {};
    menus.show("", {});
    if (!queries.length) return;
    status.textContent = say("Recent searches");
    actions.append(button(say("Clear"), () => forgetRecent() || clear()));
    list.append(...queries.map((q) => make("li", { className: "recent" }, searchButton(q, q, {}))));
  }

  /** The address of the site's results page, to which the visitor is about to go. */
  function handOver(q, matching) {
    if (q === counted) withStorage("sessionStorage", (storage) => storage.setItem(COUNTED_KEY, q));
    remember(q);
    return pageAddress(options.results, q, { ...menus.chosen, ...matching });
  }

  function onward(total) {
    const { q, page, matching } = shown;
    const last = Math.ceil(Math.min(total, MAX_DEPTH) / limit);
    if (resultsPage) return resultsPage.pager(shown, menus.chosen, last);
    if (page >= last) return;
    if (!options.results) return make("button", { onclick: () => search(page + 1, matching) }, say("More results"));
    const href = pageAddress(options.results, q, { ...menus.chosen, ...matching });
    return make("a", { href, onclick: () => settle() ?? handOver(q) }, say("All results"));
  }

  function stop() {
    forgetTyping();
    requests.cancel();
    found.ariaBusy = null;
  }

  function showHits(answer, asked) {
    const items = answer.hits.map((hit) => hitItem(hit, menus.chosen.sort));
    items.forEach((item, place) => (item.value = (asked.page - 1) * limit + place + 1));
    shown = asked;
    list.append(...items);
    status.replaceChildren(...summaryOf(answer, asked, searchButton));
    actions.replaceChildren(exactnessButton(answer, asked, searchButton));
    if (isNewList) menus.show(asked.q, answer);
    else items[0]?.firstChild.focus();
    footer.replaceChildren(onward(answer.total) || "");
    settleTimer = setTimeout(settle, SETTLE_MS);
  }

  /** Whether its hits were shown. `cause` is "typing", "choice", "address", or nothing for Enter. */
  async function search(page, matching = {}, cause) {
    stop();
    clearTimeout(settleTimer);
    isNewList = page === 1 || Boolean(resultsPage);
    const q = page === 1 || cause === "address" ? input.value.trim() : shown.q;
    resultsPage?.record(q, { ...menus.chosen, ...matching, page }, cause);
    if (!q) return void offerRecent();
    found.ariaBusy = "true";
    const wanted = { count: 0, sections: true, menus: isNewList && menus.isWanted };
    const url = searchUrl({ ...menus.chosen, q, page, limit, ...wanted, ...matching });
    const spoken = phrasesFetched();
    const outcome = await requests.send(url, (reply) => spoken.then(() => answerWith("hits")(reply)));
    if (!outcome) return false;
    const { hits, total, column } = outcome.answer ?? {};
    if (total && !hits.length && resultsPage) return search(Math.ceil(total / limit), matching, cause); // a stale bookmark
    found.ariaBusy = null;
    keepingFocus(input, firstHit, () => {
      if (isNewList) clear();
      if (hits) showHits(outcome.answer, { q, page, matching });
      else status.textContent = explanation(outcome);
      if (!outcome.answer || total || !Object.keys(menus.chosen).length) return;
      const unfiltered = () => {
        menus.chosen = {};
        search(1, matching, "choice");
      };
      actions.replaceChildren(button(say("Search again without the filters"), unfiltered));
    });
    if (!hits && !column) console.error(`Scova: ${status.textContent} (${url})`);
    return Boolean(hits);
  }

  const isUpToDate = () => input.value.trim() === (shown?.q ?? "");

  async function onsubmit(event) {
    event.preventDefault();
    const q = input.value.trim();
    if (!q) return;
    if (resultsPage) {
      remember(q);
      if (matchMedia("(pointer: coarse)").matches) input.blur(); // the keyboard would cover the results
      if (await search(1)) settle();
    } else if (options.results) {
      stop();
      if (isUpToDate()) settle();
      location.assign(handOver(q, isUpToDate() && shown.matching.exact && { exact: true }));
      // If this query's hits are in sight, Enter opens the first of those, which a new search might not put first.
    } else if ((isUpToDate() || (await search(1))) && isUpToDate()) list.querySelector(".hit")?.click();
  }

  /** Arrows move among the results, and whatever is typed there goes to the box. A menu keeps its keys. */
  function onKey(event) {
    const [target] = event.composedPath();
    const step = arrowStep(event);
    if (target.closest?.("select")) return;
    if (step) {
      event.preventDefault();
      // The first hit is one step from the box, so the buttons above the hits come last.
      const stops = [input, ...[found, actions, status].flatMap((part) => [...part.querySelectorAll(STOPS)])];
      stopAfter(stops, target, step).focus();
    } else if (!isComposing(event) && !event.ctrlKey && !event.metaKey && /^(\S|Backspace)$/u.test(event.key)) {
      input.focus();
    }
  }

  countClicks(list, script.src, (link) => {
    const hit = link.closest(".hits > li");
    settle();
    remember(shown.q);
    return { hit, q: shown.q, rank: hit.value };
  });
  addEventListener("pagehide", settle);
  const resume = () => isUpToDate() || search(1);
  const element = make("div", { className: "panel" }, form, results);
  return { element, input, results, menus, onKey, search, stop, resume, isBlank: () => !status.firstChild };
}
