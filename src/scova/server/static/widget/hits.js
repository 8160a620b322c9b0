// How does a hit look in the widget?
import { copyText } from "../shared/clipboard.js";
import { formats, isRightToLeft, language, make, pageDirection, say, script } from "./basics.js";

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

/** As `direction_of` in the server. */
function directionOf(text, hitLanguage) {
  const leftward = text.match(/[\u05c0-\u07ff]/g)?.length;
  return leftward > text.match(/\p{L}/gu)?.length / (isRightToLeft(hitLanguage) ? 6 : 2) ? "rtl" : "ltr";
}

function fileFacts({ kind, size, modified }) {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), 4);
  const unit = `${["", "kilo", "mega", "giga", "tera"][power]}byte`;
  const style = { style: "unit", unit, unitDisplay: power ? "short" : "long", maximumFractionDigits: 1 };
  const day = () => new Date(modified).toLocaleDateString(formats, { dateStyle: "medium", timeZone: "UTC" });
  return [
    size !== null && kind !== "folder" && (size / 1024 ** power).toLocaleString(formats, style),
    modified && (language === "en" ? modified.slice(0, 10) : day()),
  ];
}

export function hitItem(hit) {
  const address = hit.section_url || hit.url;
  const facts = make("small", { lang: language });
  const addFact = (text, dir = "auto") => text && facts.append(facts.firstChild ? " · " : "", make("bdi", { dir }, text));
  addFact(hit.source_name);
  addFact(hit.place, "ltr");
  if (hit.kind !== "page") fileFacts(hit).forEach((text) => addFact(text));
  if (!hit.exact && !hit.pinned) facts.append(" ", make("i", {}, say("Close match")));
  const snippet = hit.place.endsWith(hit.snippet) ? "" : hit.snippet;
  const isolated = (text) => make("bdi", { dir: directionOf(text, hit.language) }, text);
  const title = make("strong", { dir: directionOf(hit.title, hit.language) }, isolated(hit.title));
  if (!hit.title.includes(hit.section) && !snippet.startsWith(hit.section)) title.append(" › ", isolated(hit.section));
  const item = (tag, properties) => {
    const parts = [title, snippet && highlighted(hit), facts];
    const dir = snippet ? directionOf(snippet, hit.language) : pageDirection;
    return make("li", { dir, ...(hit.language && { lang: hit.language }) }, make(tag, { className: "hit", ...properties }, ...parts));
  };
  // Of a folder that is published nowhere, the server shows only pages and documents.
  if (!["page", "document"].includes(hit.kind) && address.startsWith(new URL("open/", script.src))) {
    addFact(say("Not published, so it has no link"));
    return item("div");
  }
  if (/^https?:/.test(address)) return item("a", { href: address });
  // Browsers do not open the addresses of file servers.
  addFact(say("Copy address"));
  const label = Object.assign(facts.lastChild, { className: "action" });
  async function onclick({ currentTarget }) {
    await copyText(hit.address || address, currentTarget);
    label.textContent = say("Copied");
  }
  return item("button", { onclick });
}
