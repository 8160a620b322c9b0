// How does another site get a search box from one script tag? The server calls this function with its settings.
// It builds elements one by one and adopts its style sheet, so it works under a strict Content-Security-Policy.
(function (settings) {
  "use strict";
  const { css, languages } = settings;
  const PAGE_SIZE = 8;
  const TYPING_PAUSE_MS = 70;
  const SETTLE_MS = 1500;
  // Android's keyboards compose every word, in any language, and keep pinyin out of the box.
  const COMPOSES_ALL_WORDS = /Android/.test(navigator.userAgent);
  const script = document.currentScript;
  const options = script.dataset;
  const asked = (options.lang || document.documentElement.lang || navigator.language).slice(0, 2).toLowerCase();
  const language = asked in languages ? asked : "en";
  const say = (english, count) => languages[language][english].replace("{count}", count?.toLocaleString(language));

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter(Boolean));
    return element;
  }

  function lens() {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.ariaHidden = "true";
    path.setAttribute("d", "M18 11a7 7 0 1 1-14 0 7 7 0 0 1 14 0zm-2 5 5 5");
    svg.append(path);
    return svg;
  }

  /** Highlights count code points, which JavaScript's own string offsets do not. */
  function highlighted({ snippet, highlights }) {
    const characters = [...snippet];
    const text = (start, end) => characters.slice(start, end).join("");
    const marks = highlights.flatMap(([start, end], number) => [
      text(highlights[number - 1]?.[1] ?? 0, start),
      make("mark", {}, text(start, end)),
    ]);
    return make("span", {}, ...marks, text(highlights.at(-1)?.[1] ?? 0));
  }

  function fileFacts({ kind, size, modified }) {
    const power = Math.min(Math.floor(Math.log2(size || 1) / 10), 4);
    const amount = (size / 1024 ** power).toLocaleString(language, { maximumFractionDigits: 1 });
    const shownSize = size !== null && kind !== "folder" && `${amount} ${["B", "KB", "MB", "GB", "TB"][power]}`;
    return [shownSize, modified?.slice(0, 10)].filter(Boolean);
  }

  function hitItem(hit) {
    const address = hit.section_url || hit.url;
    const facts = [hit.source_name, hit.place, ...(hit.kind === "page" ? [] : fileFacts(hit))];
    const place = make("small", {}, facts.filter(Boolean).join(" · "));
    if (!hit.exact && !hit.pinned) place.append(" ", make("i", { lang: language }, say("Close match")));
    const title = make("strong", {}, hit.title, !hit.title.includes(hit.section) && ` › ${hit.section}`);
    const parts = [title, hit.snippet && !hit.place.endsWith(hit.snippet) && highlighted(hit), place];
    const item = (element) => make("li", hit.language ? { lang: hit.language } : {}, element);
    if (/^https?:/.test(address)) return item(make("a", { className: "hit", href: address }, ...parts));
    if (!/^ftps?:/.test(address)) return item(make("div", { className: "hit" }, ...parts));
    // Browsers do not open FTP links. Without a clipboard (plain HTTP), the address is selected for the visitor to copy.
    place.append(` · ${say("Copy address")}`);
    const onclick = async () => {
      place.textContent = address;
      if (!navigator.clipboard) return getSelection().selectAllChildren(place);
      await navigator.clipboard.writeText(address);
      place.append(` · ${say("Copied")}`);
    };
    return item(make("button", { className: "hit", onclick }, ...parts));
  }

  function searchPanel(...extras) {
    const label = options.placeholder || say("Search");
    const input = make("input", { placeholder: label, ariaLabel: label, autocomplete: "off", enterKeyHint: "search" });
    const status = make("div", { className: "status", role: "status" });
    const exactness = make("div", { className: "exactness" });
    const summary = make("div", { className: "summary" }, status, exactness);
    const list = make("ul", {});
    const found = make("div", { className: "found" }, list);
    const form = make("form", { role: "search", ariaLabel: label }, lens(), input, ...extras);
    const more = make("button", { className: "more" }, say("More results"));
    let request, typingTimer, settleTimer, shownQuery, counted;
    let matching = {}; // how the words of the shown query were taken: `typing` and `exact`

    function ask(parameters, init) {
      const [sources, filter] = [options.source, options.filter];
      const scope = { ...(sources && { sources }), ...(filter && { filter }) };
      const query = new URLSearchParams({ prefix: !parameters.exact, ...scope, ...parameters });
      return fetch(new URL(`api/search?${query}`, script.src), init);
    }

    /** A finished query counts once in the statistics, unlike each keystroke. */
    function settle() {
      const parameters = { q: shownQuery, limit: 1, count: 1, ...matching };
      if (shownQuery && shownQuery !== counted) ask(parameters, { keepalive: true }).catch(() => {});
      counted = shownQuery;
    }

    function searchButton(label, query, wanted) {
      const onclick = () => {
        settle();
        input.value = query;
        input.focus();
        search(1, wanted);
      };
      return make("button", { onclick }, label);
    }

    function describe({ total, hits, relaxed, prefix, corrected, suggestion }) {
      const count = say(total === 0 ? "No results" : total === 1 ? "1 result" : "{count} results", total);
      const { exact, ...loosely } = matching;
      const mayNarrow = !relaxed && !prefix && (total > hits.length || hits.some((hit) => !hit.exact));
      const parts = [
        [count],
        corrected && [`${say("Showing results for")} `, make("strong", {}, corrected)],
        corrected && [`${say("Search instead for")} `, searchButton(shownQuery, shownQuery, { exact: true })],
        suggestion && [`${say("Did you mean:")} `, searchButton(suggestion, suggestion, {})],
        relaxed && !matching.typing && [say("These results are the closest to your words.")],
      ];
      status.replaceChildren(...parts.filter(Boolean).flatMap((part) => [" · ", ...part]).slice(1));
      if (exact) exactness.replaceChildren(searchButton(say("Include close matches"), shownQuery, loosely));
      else if (!mayNarrow) exactness.replaceChildren();
      else {
        const wanted = { ...matching, exact: true };
        exactness.replaceChildren(searchButton(say("Exact matches only"), corrected ?? shownQuery, wanted));
      }
    }

    /** Starting one request cancels the last, so a slow reply cannot come after it. */
    async function search(page, wanted = matching) {
      clearTimeout(typingTimer);
      clearTimeout(settleTimer);
      request?.abort();
      const { signal } = (request = new AbortController());
      const q = page > 1 ? shownQuery : input.value.trim();
      let answer = { error: "" };
      found.ariaBusy = "true";
      try {
        if (q) answer = await (await ask({ q, page, limit: PAGE_SIZE, count: 0, ...wanted }, { signal })).json();
      } catch {
        answer = { error: say("The search did not answer. Try again in a moment.") };
      }
      if (signal.aborted) return;
      found.ariaBusy = null;
      if (page === 1) {
        shownQuery = answer.hits && q; // after a failure, Enter asks again
        matching = wanted;
        exactness.replaceChildren();
        list.replaceChildren();
        more.remove();
        found.scrollTop = 0;
      }
      if (!answer.hits) return void (status.textContent = answer.error);
      const items = answer.hits.map(hitItem);
      list.append(...items);
      describe(answer);
      if (page > 1) items[0]?.firstChild.focus();
      if (page * PAGE_SIZE < answer.total) found.append(Object.assign(more, { onclick: () => search(page + 1) }));
      else more.remove();
      settleTimer = setTimeout(settle, SETTLE_MS);
    }

    function onTyping(event) {
      clearTimeout(typingTimer);
      const wanted = /\S$/.test(input.value) ? { typing: true } : {};
      if (!event.isComposing || COMPOSES_ALL_WORDS) typingTimer = setTimeout(search, TYPING_PAUSE_MS, 1, wanted);
    }

    function onArrowKey(event) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      const stops = [input, ...found.querySelectorAll("a, button")];
      stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    }

    input.addEventListener("input", onTyping);
    input.addEventListener("compositionend", onTyping);
    list.addEventListener("click", settle);
    addEventListener("pagehide", settle);
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      // If this query's hits are in sight, Enter opens the first of those, which a new search might not put first.
      if (input.value.trim() !== shownQuery) await search(1, {});
      if (input.value.trim() === shownQuery) list.querySelector(".hit")?.click();
    });
    const panel = make("div", { className: "panel", onkeydown: onArrowKey }, form, summary, found);
    // The page's own shortcuts must not take what is typed: from outside the shadow tree, it does not look like a field.
    for (const type of ["keydown", "keypress", "keyup"]) {
      panel.addEventListener(type, (event) => event.target === input && event.stopPropagation());
    }
    return panel;
  }

  function dialogWithOpener(isFloating) {
    const close = make("button", { type: "button", className: "close", onclick: () => dialog.close() }, say("Close"));
    const dialog = make("dialog", { ariaLabel: say("Search") }, searchPanel(close));
    let pressed; // a selection that is dragged out of the box also ends in a click on the backdrop
    dialog.addEventListener("pointerdown", ({ target }) => (pressed = target));
    dialog.addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey }) => {
      const leavesPage = target.closest("a") && !(ctrlKey || metaKey || shiftKey);
      if (leavesPage || (target === dialog && pressed === dialog)) dialog.close();
    });

    function open(event) {
      event.preventDefault();
      if (!dialog.open) dialog.showModal();
      dialog.querySelector("input").select();
    }

    const isShortcut = (event) => (event.ctrlKey || event.metaKey) && event.key?.toLowerCase() === "k";
    addEventListener("keydown", (event) => isShortcut(event) && open(event), true);
    addEventListener("click", (event) => event.target.closest?.("[data-scova-open]") && open(event));
    if (document.querySelector("[data-scova-open]")) return [dialog];
    const keys = make("kbd", { ariaHidden: "true" }, /Mac|iP/.test(navigator.platform) ? "⌘ K" : "Ctrl K");
    const properties = { className: isFloating ? "opener floating" : "opener", ariaHasPopup: "dialog", onclick: open };
    return [make("button", properties, lens(), options.placeholder || say("Search"), keys), dialog];
  }

  /** A page with light text is dark, whatever the system prefers. The canvas turns any colour notation into RGB. */
  function isDark(host) {
    if (options.theme) return options.theme === "dark";
    const pen = make("canvas", {}).getContext("2d");
    pen.fillStyle = getComputedStyle(host.parentElement ?? document.body).color;
    pen.fillRect(0, 0, 1, 1);
    const [red, green, blue] = pen.getImageData(0, 0, 1, 1).data;
    return red + green + blue > 480;
  }

  function start() {
    const host = make("scova-search", {});
    const target = options.target && document.querySelector(options.target);
    if (options.target && !target) return console.error(`Scova: nothing on this page matches ${options.target}`);
    const hasPlace = target || document.body.contains(script);
    if (target) target.append(host);
    else if (hasPlace) script.after(host);
    else document.body.append(host);
    const isInline = options.mode === "inline";
    host.toggleAttribute("data-dialog", !isInline);
    const widget = make("div", { lang: language }, ...(isInline ? [searchPanel()] : dialogWithOpener(!hasPlace)));
    const matchPage = () => (widget.className = isDark(host) ? "widget dark" : "widget");
    matchPage();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", matchPage);
    const watcher = new MutationObserver(matchPage); // sites switch their theme by an attribute on one of these
    for (const element of [document.documentElement, document.body]) watcher.observe(element, { attributes: true });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    Object.assign(host.attachShadow({ mode: "open" }), { adoptedStyleSheets: [sheet] }).append(widget);
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})
