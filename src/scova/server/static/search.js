// How does the search page answer as you type? The server draws the results; this fetches them and keeps the URL true.
import { copyText } from "./shared/clipboard.js";
import { arrowStep, hasUnfinishedWord, isComposing, isShortcut } from "./shared/keys.js";
import { keepingFocus, onTypingPause, stopAfter } from "./shared/keys.js";
import { isAllInTitle, pointAtMatch } from "./shared/matches.js";
import { answerWith, countClicks, countSearch, Requests, SETTLE_MS } from "./shared/requests.js";

const PROBLEM_PAUSE_MS = 700; // a half-typed filter is no mistake yet

const form = document.querySelector("form[role=search]");
const input = form.elements.q;
const results = document.getElementById("results");
const announcer = document.getElementById("announcer");
const completions = document.getElementById("completions");
const waiting = document.getElementById("waiting");
const querySeconds = Number(results?.dataset.querySeconds);
const searches = new Requests(querySeconds, showWaiting);
const completing = new Requests(querySeconds);
const hitLinks = () => [...results.querySelectorAll(".hits h3 a")];

let forgetTyping, settleTimer, crawlTimer;
let isEditing = false; // the newest history entry belongs to a query that is still being typed
let typed = ""; // what was in the box before a completion was picked
let counted = input.defaultValue.trim();

function showWaiting() {
  waiting.hidden = false;
  announcer.textContent = waiting.textContent;
}

function showFailure({ cause, status }) {
  const notice = document.getElementById("failures").content.querySelector(`[data-cause=${cause}]`).cloneNode(true);
  notice.textContent = notice.textContent.replace("{status}", status);
  results.replaceChildren(notice);
}

/** Show the results of a search URL, unless a newer request cancels this one; the answer says whether they were. */
async function show(url, problemPauseMs = 0) {
  clearTimeout(crawlTimer);
  const address = new URL(url);
  address.searchParams.set("part", "results");
  results.ariaBusy = "true";
  const outcome = await searches.send(address, async (reply) => {
    const html = reply.headers.has("Scova-Part") && (await reply.text());
    if (html && !reply.ok) await new Promise((resume) => setTimeout(resume, problemPauseMs));
    return html;
  });
  if (!outcome) return false;
  const change = () => (outcome.answer ? (results.innerHTML = outcome.answer) : showFailure(outcome));
  keepingFocus(input, () => hitLinks()[0], change);
  pointAtMatches();
  document.title = results.querySelector("[data-title]")?.dataset.title ?? document.title;
  results.ariaBusy = null;
  waiting.hidden = true;
  announcer.textContent = [...results.querySelectorAll("[data-announce]")].map((it) => it.textContent).join(" ");
  watchCrawl();
  return true;
}

/** A hit's title leads to the match too, unless the title itself is what was found. */
function pointAtMatches() {
  for (const hit of results.querySelectorAll(".hits > .page")) {
    const [title, section, snippet] = ["h3 a", ".section", "p .snippet"].map((it) => hit.querySelector(it));
    const heading = section?.querySelector("bdi:has(mark)");
    if (section) pointAtMatch(section, snippet, heading);
    if (title && snippet && !isAllInTitle(title.textContent, snippet, heading)) {
      if (section) title.href = section.href;
      else pointAtMatch(title, snippet);
    }
    for (const link of hit.querySelectorAll(".sections a")) pointAtMatch(link, link.nextElementSibling, link);
  }
}

function clickedHit(link) {
  const [hit, shown] = [link.closest(".hits > li"), new URLSearchParams(location.search)];
  const q = shown.get("q")?.trim();
  if (!hit || !q || shown.get("count") === "0") return;
  settle();
  return { hit, q, rank: hit.parentNode.start + [...hit.parentNode.children].indexOf(hit) };
}

/** While a first crawl fills the index, ask again now and then, but never under the visitor's keyboard focus. */
function watchCrawl() {
  if (!results.querySelector("[data-crawling]")) return;
  crawlTimer = setTimeout(() => {
    if (results.contains(document.activeElement) || document.hidden) watchCrawl();
    else show(location.href);
  }, 2000);
}

/** The URL says whether the last word is unfinished, so that whoever is given it sees the same hits. */
function typedUrl(isTyping) {
  const url = new URL(location.href);
  const { searchParams } = url;
  if (searchParams.get("q") !== input.value) searchParams.delete("exact"); // it was chosen for other words
  searchParams.delete("page");
  for (const notice of results.querySelectorAll("[data-ignored]")) searchParams.delete(notice.dataset.ignored);
  searchParams.set("q", input.value);
  if (!input.value.trim()) searchParams.delete("q");
  if (isTyping && hasUnfinishedWord(input)) searchParams.set("typing", "true");
  else searchParams.delete("typing");
  url.hash = "";
  return url;
}

function searchTyped(isTyping = false) {
  forgetTyping();
  const url = typedUrl(isTyping);
  const before = new URLSearchParams(location.search);
  // Compared as parameters, since a link may have spelt a space as %20.
  if (`${url.searchParams}` !== `${before}`) {
    before.delete("typing"); // finishing a query is no step for Back to undo
    history[isEditing || `${url.searchParams}` === `${before}` ? "replaceState" : "pushState"](null, "", url);
    isEditing = true;
  }
  clearTimeout(settleTimer);
  settleTimer = setTimeout(settle, SETTLE_MS);
  show(url, isTyping ? PROBLEM_PAUSE_MS : 0);
}

/** The query is finished: Back will return to it, and it counts once in the statistics, unlike each keystroke. */
function settle() {
  clearTimeout(settleTimer);
  isEditing = false;
  const shown = new URLSearchParams(location.search);
  const q = (shown.get("q") ?? "").trim();
  if (q && q !== counted) {
    const asked = new URLSearchParams({ q, prefix: 1 });
    for (const name of ["typing", "sources"]) if (shown.has(name)) asked.set(name, shown.get(name));
    countSearch(new URL(`api/search?${asked}`, location.href));
  }
  counted = q;
}

function offer(texts) {
  completing.cancel();
  completions.replaceChildren(
    ...texts.map((textContent, number) =>
      Object.assign(document.createElement("li"), { id: `completion-${number}`, role: "option", dir: "auto", textContent }),
    ),
  );
  completions.hidden = false;
  for (const option of [...completions.children]) {
    if (option.offsetTop > completions.firstChild.offsetTop) option.remove(); // it wrapped out of sight
  }
  completions.hidden = !texts.length;
  input.ariaExpanded = String(texts.length > 0);
  input.removeAttribute("aria-activedescendant");
}

async function complete() {
  const q = input.value;
  const chosen = Object.fromEntries(new URLSearchParams(location.search)); // completions obey the facets
  const url = `api/complete?${new URLSearchParams({ ...chosen, q, limit: 7 })}`;
  const outcome = await completing.send(url, answerWith("completions"));
  if (outcome) offer(outcome.answer?.completions?.filter((text) => text !== q) ?? []);
}

function submit() {
  offer([]);
  searchTyped();
  settle();
  if (matchMedia("(pointer: coarse)").matches) input.blur(); // the keyboard would cover the results
}

function onTyping() {
  searchTyped(true);
  complete();
}

function onKey(event) {
  if (isComposing(event)) return;
  const options = [...completions.children];
  const step = arrowStep(event);
  if (step && options.length) {
    // The typed text is a stop of its own, before the first completion and after the last.
    const current = options.find((option) => option.ariaSelected === "true");
    const next = stopAfter([undefined, ...options], current, step);
    if (!current) typed = input.value;
    for (const option of options) option.ariaSelected = String(option === next);
    input.setAttribute("aria-activedescendant", next?.id ?? "");
    input.value = next?.textContent ?? typed;
    searchTyped(!next);
  } else if (step === 1) hitLinks()[0]?.focus();
  else if (event.key === "Escape" && options.length) offer([]);
  else return;
  event.preventDefault();
}

function onHitKey(event) {
  const stops = [input, ...hitLinks()];
  const step = arrowStep(event);
  const next = step && stops.includes(event.target) && stops[stops.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

function visit(url) {
  forgetTyping();
  offer([]);
  input.value = new URL(url).searchParams.get("q") ?? "";
  return show(url);
}

async function onResultsClick(event) {
  const link = event.target.closest("a");
  if (!link) return;
  if (link.matches(".skip")) {
    event.preventDefault(); // a fragment would be a step for Back, and fetch the results again
    return results.querySelector(".facets a").focus();
  }
  settle();
  const isPlainClick = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!isPlainClick || !link.getAttribute("href").startsWith("./?")) return;
  event.preventDefault();
  history.replaceState({ scrollY }, "");
  history.pushState(null, "", link.href);
  if (!(await visit(link.href))) return;
  results.focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function copyAddress(button) {
  await copyText(button.dataset.copy, button);
  const label = button.querySelector("span");
  label.dataset.before ??= label.textContent;
  label.textContent = announcer.textContent = announcer.dataset.copied;
  button.classList.add("copied");
  setTimeout(() => {
    label.textContent = label.dataset.before;
    button.classList.remove("copied");
  }, 1500);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (button) copyAddress(button);
  const language = event.target.closest("footer a[hreflang]");
  if (language && results) {
    const url = new URL(location.href);
    url.searchParams.set("ui", language.hreflang);
    language.href = url;
  }
});
document.addEventListener("keydown", (event) => {
  if (!isShortcut(event, "/")) return;
  event.preventDefault();
  input.focus();
  input.select();
});

if (results) {
  Object.assign(input, { role: "combobox", ariaExpanded: "false", ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", completions.id);
  forgetTyping = onTypingPause(input, onTyping);
  input.addEventListener("keydown", onKey);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  completions.addEventListener("click", (event) => {
    if (event.target.role !== "option") return;
    input.value = event.target.textContent;
    input.focus();
    submit();
  });
  results.addEventListener("click", onResultsClick);
  results.addEventListener("keydown", onHitKey);
  countClicks(results, location.href, clickedHit);
  pointAtMatches();
  addEventListener("pagehide", settle);
  addEventListener("popstate", async ({ state }) => {
    clearTimeout(settleTimer);
    isEditing = false;
    const shown = visit(location.href);
    counted = input.value.trim();
    // The browser restores the position too soon: the results of the other entry, perhaps shorter, are still there.
    if ((await shown) && state) scrollTo(0, state.scrollY);
  });
  watchCrawl();
  // A browser acts on autofocus only when it next paints, and keys pressed before that would be lost.
  if (input.autofocus && document.activeElement === document.body) input.focus();
  if (input.value !== input.defaultValue) onTyping(); // typed before this script arrived
}
