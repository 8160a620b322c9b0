// How does a hit look in the widget?
import { copyText } from "../shared/clipboard.js";
import { isAllInTitle, pointAtMatch } from "../shared/matches.js";
import { make, script } from "./basics.js";
import { formats, isRightToLeft, language, pageDirection, say } from "./phrases.js";

const isWeb = (address) => /^https?:/.test(address);

/** The part of a snippet between two places. Those count code points, which JavaScript's own offsets do not. */
function highlighted({ snippet, highlights }, from = 0, to = Infinity) {
  const characters = [...snippet];
  const text = (start, end) => characters.slice(Math.max(start, from), Math.min(end, to)).join("");
  const marks = highlights.flatMap(([start, end], number) => [
    text(highlights[number - 1]?.[1] ?? 0, start),
    text(start, end) && make("mark", {}, text(start, end)),
  ]);
  return make("span", {}, ...marks, text(highlights.at(-1)?.[1] ?? 0, to));
}

/** As `direction_of` in the server. */
function directionOf(text, hitLanguage) {
  const leftward = text.match(/[\u05c0-\u07ff]/g)?.length;
  return leftward > text.match(/\p{L}/gu)?.length / (isRightToLeft(hitLanguage) ? 6 : 2) ? "rtl" : "ltr";
}

function sizeText(size) {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), 4);
  const unit = `${["", "kilo", "mega", "giga", "tera"][power]}byte`;
  const style = { style: "unit", unit, unitDisplay: power ? "short" : "long", maximumFractionDigits: 1 };
  return (size / 1024 ** power).toLocaleString(formats, style);
}

function dayText(time) {
  return language === "en" ? time.slice(0, 10) : new Date(time).toLocaleDateString(formats, { dateStyle: "medium", timeZone: "UTC" });
}

/** A web page's size and the time of its file tell nothing, unless hits are sorted by it. */
function factsOf({ kind, size, modified, ...hit }, isByDate) {
  const texts = [
    hit.pinned && say("Recommended"),
    hit.source_name,
    hit.place,
    size !== null && !["page", "folder"].includes(kind) && sizeText(size),
    modified && (kind !== "page" || hit.dated_by || isByDate) && dayText(modified),
  ];
  const parts = texts.filter(Boolean).flatMap((text) => [" · ", make("bdi", text === hit.place ? { dir: "ltr" } : {}, text)]);
  const isClose = !hit.exact && !hit.pinned;
  return make("small", { lang: language }, ...parts.slice(1), isClose && " ", isClose && make("i", {}, say("Close match")));
}

function sectionList({ sections, kind, ...hit }) {
  const items = sections.map((section) => {
    const [heading, snippet] = [make("b", {}, make("bdi", {}, section.heading)), highlighted(section)];
    const link = make("a", { href: section.url }, heading, " ", snippet);
    if (kind === "page") pointAtMatch(link, snippet, heading);
    return make("li", { dir: directionOf(section.snippet || section.heading, hit.language) }, link);
  });
  return make("ul", { className: "sections" }, ...items);
}

function copyList({ copies }) {
  const items = copies.map((href) => {
    const place = make("bdi", { dir: "ltr" }, href.replace(/^https?:../, ""));
    return make("li", {}, isWeb(href) ? make("a", { href }, place) : place);
  });
  const summary = make("summary", { lang: language }, make("bdi", {}, `${say("Other versions")} (${copies.length})`));
  return make("details", {}, summary, make("ul", {}, ...items));
}

/** A link, or else what copies the address, since browsers do not open those of file servers. */
function opener(hit, facts) {
  const address = hit.section_url || hit.url;
  const addFact = (text) => facts.appendChild(make("span", {}, " · ", make("bdi", {}, text))).lastChild;
  // Of a folder that is published nowhere, the server shows only pages and documents.
  if (!["page", "document"].includes(hit.kind) && address.startsWith(new URL("open/", script.src))) {
    addFact(say("Not published, so it has no link"));
    return make("div", {});
  }
  if (isWeb(address)) return make("a", { href: address });
  const label = Object.assign(addFact(say("Copy address")), { className: "action" });
  async function onclick() {
    await copyText(hit.address || address, button);
    label.textContent = say("Copied");
  }
  const button = make("button", { onclick });
  button.dataset.copy = address;
  return button;
}

export function hitItem(hit, isByDate) {
  const hasSnippet = !hit.place.endsWith(hit.snippet);
  const hasSection = !hit.title.includes(hit.section);
  // A heading that the snippet starts with is shown once, with its marks. A very long one stays in the snippet.
  const isRepeated = hasSection && hit.snippet.startsWith(hit.section.replace(/…$/, ""));
  const cut = isRepeated && hit.snippet.startsWith(`${hit.section} `) ? [...hit.section].length : 0;
  const snippet = highlighted(hit, cut);
  const heading = hasSection && (cut ? highlighted(hit, 0, cut) : !isRepeated && make("span", {}, hit.section));
  const isolated = (part, text) => make("bdi", { dir: directionOf(text, hit.language) }, part);
  const title = make("strong", { dir: directionOf(hit.title, hit.language) }, isolated(hit.title, hit.title));
  if (heading) title.append(" › ", isolated(heading, hit.section));
  const facts = factsOf(hit, isByDate);
  const main = Object.assign(opener(hit, facts), { className: "hit" });
  main.append(title, hasSnippet ? snippet : "", facts);
  const isWholePage = !hasSection && isAllInTitle(hit.title, snippet);
  if (main.href && hit.kind === "page" && !isWholePage) pointAtMatch(main, snippet, cut ? heading : null);
  const properties = { dir: hasSnippet ? directionOf(hit.snippet, hit.language) : pageDirection, lang: hit.language || language };
  return make("li", properties, main, main.href && hit.sections && sectionList(hit), hit.copies.length && copyList(hit));
}
