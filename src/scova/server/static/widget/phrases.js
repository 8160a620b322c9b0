// Which language does the widget speak? Its file has the labels of the empty box, and the other phrases are fetched.
import { options, script } from "./basics.js";

const PHRASES_PATIENCE_MS = 3000;
// The page's own language comes first among the hits, even if the widget cannot speak it.
export const wishedLanguage = options.lang || document.documentElement.lang || navigator.language;

/** As the server chooses: "pt" for pt-BR, and "zh-hant" for zh_TW. */
function spoken(tag) {
  const found = [tag, settings.aliases[tag]].find((it) => Object.hasOwn(settings.languages, it));
  return found ?? (tag.includes("-") ? spoken(tag.slice(0, tag.lastIndexOf("-"))) : "en");
}

export const language = spoken(wishedLanguage.trim().toLowerCase().replaceAll("_", "-"));
export const isRightToLeft = (tag) => settings.rightToLeft.includes(tag.split("-")[0]);
export const pageDirection = isRightToLeft(language) ? "rtl" : "ltr";
export const formats = `${language}-u-nu-latn`; // the digits of the search page
const phrases = settings.languages[language];
let fetching = language === "en" && Promise.resolve();

/** It never fails. Until the phrases have come, they are English, and each call tries again. */
export function phrasesFetched() {
  const url = new URL(`widget.json?ui=${language}&v=${settings.version}`, script.src);
  return (fetching ||= fetch(url, { signal: AbortSignal.timeout(PHRASES_PATIENCE_MS) })
    .then((reply) => reply.json())
    .then((fetched) => Object.assign(phrases, fetched))
    .catch(() => (fetching = null)));
}

/** The server finds the phrases to send by reading the calls of this and `plural`, so give both a literal. */
export function say(english, values) {
  return (phrases[english] ?? english).replace(/{(\w+)}/g, (_, name) => values[name]);
}

export function plural(one, many, count) {
  const forms = phrases[one] ?? { one };
  const form = forms[new Intl.PluralRules(language).select(count)] ?? forms.other ?? many;
  return form.replaceAll("{count}", count.toLocaleString(formats));
}
