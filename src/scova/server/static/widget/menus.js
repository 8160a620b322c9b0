// How does a visitor narrow the widget's hits? The server says which facets can, and what they are called.
import { make, options } from "./basics.js";
import { formats, say } from "./phrases.js";

const wantedMenus = options.facets?.split(/[\s,]+/);

/** `chosen` holds parameters of the API, and `onChoose` is called when the visitor has changed one. */
export function menuBar(onChoose, hasOrder) {
  const element = make("div", { className: "menus", role: "group" });
  const bar = { element, chosen: {}, show, isWanted: options.facets !== "none" };
  let shownFor;

  function menu(name, heading, [unchosen, ...choices]) {
    const onchange = ({ target }) => {
      delete bar.chosen[name];
      if (target.value) bar.chosen[name] = target.value;
      onChoose();
    };
    const items = choices.map(([value, label]) => make("option", { value }, label));
    return make("select", { name, ariaLabel: heading, onchange }, make("option", { value: "" }, unchosen), ...items);
  }

  function facetMenu({ parameter, heading, chosen, values }) {
    const choices = values.map((it) => [it.value, `${it.label} (${it.count.toLocaleString(formats)})`]);
    if (chosen) bar.chosen[parameter] = values[0].value;
    return menu(parameter, heading, [heading, ...choices]);
  }

  function show(q, { menus = [], total }) {
    const selects = menus.filter((it) => it.chosen || (wantedMenus?.includes(it.parameter) ?? true)).map(facetMenu);
    if (hasOrder && total > 1) selects.push(menu("sort", say("Order"), [say("Best match"), ["date", say("Newest")]]));
    const { activeElement: focused } = element.getRootNode();
    const fresh = selects.map((select) => {
      // A chosen facet is sent with one value. The menu in use keeps its others, so that arrow keys can reach them.
      const kept = q === shownFor && focused?.name === select.name && element.contains(focused) ? focused : select;
      kept.value = bar.chosen[kept.name] ?? "";
      kept.classList.toggle("chosen", Boolean(kept.value));
      if (kept.name !== "sort") kept.firstChild.text = kept.value ? say("All") : kept.ariaLabel;
      return kept;
    });
    // Taking the focused menu out would close it.
    const at = fresh.indexOf(focused);
    for (const child of [...element.children]) if (at < 0 || child !== focused) child.remove();
    element.prepend(...(at < 0 ? fresh : fresh.slice(0, at)));
    if (at >= 0) element.append(...fresh.slice(at + 1));
    element.ariaLabel = say("Filters");
    shownFor = q;
  }

  return bar;
}
