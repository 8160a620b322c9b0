// How does the search page answer as you type? The server draws the results; this fetches them and keeps the URL true.
const TYPING_PAUSE_MS = 70;
const PROBLEM_PAUSE_MS = 700; // a half-typed filter is no mistake yet
const SETTLE_MS = 1500;
// Android's keyboards compose every word, in any language, and keep pinyin out of the box.
const COMPOSES_ALL_WORDS = /Android/.test(navigator.userAgent);

const form = document.querySelector("form[role=search]");
const input = form.elements.q;
const results = document.getElementById("results");
const announcer = document.getElementById("announcer");
const completions = document.getElementById("completions");

let request, completing, typingTimer, settleTimer;
let isEditing = false; // the newest history entry belongs to a query that is still being typed
let typed = ""; // what was in the box before a completion was picked
let counted = input.defaultValue.trim();

/** Show the results of a search URL, unless a newer request cancels this one; the answer says whether they were. */
async function show(url, problemPauseMs = 0) {
  request?.abort();
  const { signal } = (request = new AbortController());
  const address = new URL(url);
  address.searchParams.set("part", "results");
  results.ariaBusy = "true";
  try {
    const reply = await fetch(address, { signal });
    if (!reply.headers.has("Scova-Part")) throw new Error(reply.statusText);
    const html = await reply.text();
    if (!reply.ok) await new Promise((resume) => setTimeout(resume, problemPauseMs));
    signal.throwIfAborted();
    results.innerHTML = html;
    document.title = results.firstElementChild.dataset.title;
  } catch {
    if (signal.aborted) return false;
    results.replaceChildren(document.getElementById("failure").content.cloneNode(true));
  }
  results.ariaBusy = null;
  announcer.textContent = [...results.querySelectorAll("[data-announce]")].map((it) => it.textContent).join(" ");
  watchCrawl();
  return true;
}

/** While a first crawl fills the index, ask again now and then, but never under the visitor's keyboard focus. */
function watchCrawl() {
  if (!results.querySelector("[data-crawling]")) return;
  const shown = request;
  setTimeout(() => {
    if (request !== shown) return;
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
  searchParams.set("q", input.value);
  if (!input.value.trim()) searchParams.delete("q");
  if (isTyping && /\S$/.test(input.value)) searchParams.set("typing", "true");
  else searchParams.delete("typing");
  url.hash = "";
  return url;
}

function searchTyped(isTyping = false) {
  clearTimeout(typingTimer);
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
    const asked = new URLSearchParams({ q, limit: 1, prefix: 1, count: 1 });
    for (const name of ["typing", "sources"]) if (shown.has(name)) asked.set(name, shown.get(name));
    fetch(`api/search?${asked}`, { keepalive: true }).catch(() => {});
  }
  counted = q;
}

function offer(texts) {
  completing?.abort();
  completions.replaceChildren(
    ...texts.map((textContent, number) =>
      Object.assign(document.createElement("li"), { id: `completion-${number}`, role: "option", textContent }),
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
  completing?.abort();
  const { signal } = (completing = new AbortController());
  const q = input.value;
  try {
    const chosen = Object.fromEntries(new URLSearchParams(location.search)); // completions obey the facets
    const reply = await fetch(`api/complete?${new URLSearchParams({ ...chosen, q, limit: 7 })}`, { signal });
    offer((await reply.json()).completions.filter((text) => text !== q));
  } catch {
    if (!signal.aborted) offer([]);
  }
}

function submit() {
  offer([]);
  searchTyped();
  settle();
  if (matchMedia("(pointer: coarse)").matches) input.blur(); // the keyboard would cover the results
}

function onTyping(event) {
  clearTimeout(typingTimer);
  if (event.isComposing && !COMPOSES_ALL_WORDS) return; // an input method's letters are not the query yet
  typingTimer = setTimeout(() => {
    searchTyped(true);
    complete();
  }, TYPING_PAUSE_MS);
}

function onKey(event) {
  if (event.isComposing || event.keyCode === 229) return; // Safari ends the composition before it sends the key
  const options = [...completions.children];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && options.length) {
    // The typed text is a stop of its own, before the first completion and after the last.
    const stops = [undefined, ...options];
    const current = options.find((option) => option.ariaSelected === "true");
    const next = stops.at((stops.indexOf(current) + step) % stops.length);
    if (!current) typed = input.value;
    for (const option of options) option.ariaSelected = String(option === next);
    input.setAttribute("aria-activedescendant", next?.id ?? "");
    input.value = next?.textContent ?? typed;
    searchTyped(!next);
  } else if (event.key === "ArrowDown") results.querySelector(".hits h3 a")?.focus();
  else if (event.key === "Escape" && options.length) offer([]);
  else return;
  event.preventDefault();
}

function onHitKey(event) {
  const stops = [input, ...results.querySelectorAll(".hits h3 a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = stops.includes(event.target) && stops[stops.indexOf(event.target) + step];
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  next.focus();
}

function visit(url) {
  clearTimeout(typingTimer);
  offer([]);
  input.value = new URL(url).searchParams.get("q") ?? "";
  return show(url);
}

async function onResultsClick(event) {
  const link = event.target.closest("a");
  if (!link) return;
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
  if (navigator.clipboard) await navigator.clipboard.writeText(button.dataset.copy);
  else {
    // A page on plain HTTP has no clipboard API.
    const field = Object.assign(document.createElement("textarea"), { value: button.dataset.copy });
    button.after(field);
    field.select();
    document.execCommand("copy");
    field.remove();
    button.focus();
  }
  const label = button.querySelector("span");
  label.dataset.before ??= label.textContent;
  label.textContent = announcer.textContent = announcer.dataset.copied;
  setTimeout(() => (label.textContent = label.dataset.before), 1500);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (button) copyAddress(button);
  const language = event.target.closest("footer a[hreflang]");
  if (language) {
    const url = new URL(location.href);
    url.searchParams.set("ui", language.hreflang);
    language.href = url;
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  input.focus();
  input.select();
});

if (results) {
  Object.assign(input, { role: "combobox", ariaExpanded: "false", ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", completions.id);
  input.addEventListener("input", onTyping);
  input.addEventListener("compositionend", onTyping);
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
  if (input.value !== input.defaultValue) onTyping({}); // typed before this script arrived
}
