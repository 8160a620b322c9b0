// What does every part of the widget use? `settings` come from the server, and `options` from the tag.
export const script = document.currentScript;
export const options = script.dataset;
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
const translation = (english) => settings.languages[language][settings.phrases.indexOf(english)];

/** The server finds the phrases to send by reading the calls of this and `plural`, so give both a literal. */
export function say(english, values) {
  return translation(english).replace(/{(\w+)}/g, (_, name) => values[name]);
}

export function plural(one, many, count) {
  const forms = translation(one);
  const form = forms[new Intl.PluralRules(language).select(count)] ?? forms.other ?? many;
  return form.replaceAll("{count}", count.toLocaleString(formats));
}

/** Elements are built one by one, so that the widget works under a strict Content-Security-Policy. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function lens() {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  path.setAttribute("d", "M18 11a7 7 0 1 1-14 0 7 7 0 0 1 14 0zm-2 5 5 5");
  svg.append(path);
  return svg;
}
