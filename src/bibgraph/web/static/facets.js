// The choices of each filter, with how many works each would leave.
import { NOT_LOADED, element, number, onPause } from "./elements.js";
import { isFact, keyOf, narrowed, needsEvery, rangeOf, valueLabel } from "./filters.js";
import { about, load, setOf } from "./index.js";
import { findThings } from "./search.js";
import { plain } from "./words.js";

const [FEW, MORE] = [6, 30];
// Any other filter is fetched only when the reader opens it.
const OPEN_AT_FIRST = ["year", "type", "open"];

const BY_NAME = "author-name";

// The choices of the filter `name` that leave any of the works.
function countsOf(name, choices, works) {
  const isLeft = setOf(works);
  const counts = [];
  for (const [value, label, steps] of choices) {
    let work = 0;
    let count = 0;
    for (const step of steps) if (isLeft[(work += step)]) count++;
    if (count) counts.push({ name, value, label, count });
  }
  return counts;
}

class Facet {
  shown = FEW;
  // The places of the things that the search finds for the text in the Find box, by their pages or names.
  ranks = new Map();

  constructor(description, actions) {
    Object.assign(this, description, actions);
    this.list = element("ul");
    this.finder = element("input", { type: "text", hidden: true, placeholder: "Find", ariaLabel: `Find in ${this.label}` });
    this.more = element("button", { type: "button", hidden: true }, "More");
    this.more.ariaLabel = `More of ${this.label}`;
    const open = OPEN_AT_FIRST.includes(this.name);
    this.box = element("details", { open }, element("summary", {}, this.label), this.finder, this.list, this.more);
    this.box.dataset.filter = this.name;
    this.box.addEventListener("toggle", () => this.update(this.state));
    this.more.addEventListener("click", () => {
      this.shown += MORE;
      this.draw();
    });
    onPause(this.finder, () => this.find());
    if (this.name === "year") this.list.before(this.rangeForm());
  }

  rangeForm() {
    const field = (placeholder) => element("input", { type: "text", inputMode: "numeric", pattern: " *[0-9]{4} *", title: "A year, such as 2020", placeholder, ariaLabel: `${placeholder} year` });
    this.range = ["From", "To"].map(field);
    const onsubmit = (event) => {
      event.preventDefault();
      const years = this.range.map(({ value }) => value.trim());
      this.choose("year", years.some(Boolean) ? (years.every(Boolean) ? years.sort() : years).join("-") : "");
    };
    return element("form", { className: "range", onsubmit }, ...this.range, element("button", { ariaLabel: "Apply the range of years" }, "Apply"));
  }

  // The search knows acronyms, other names, identifiers and typos. If it fails, the labels' own words are still found.
  async find() {
    const text = this.finder.value;
    const things = this.kind === "node" ? await findThings(text).catch(() => []) : [];
    if (text !== this.finder.value) return;
    this.ranks = new Map(things.map(([page, name], rank) => [page ?? plain(name), rank]));
    this.draw();
  }

  // `state` has the works that the search `found`, the `filters`, and the `works` that those leave.
  async update(state) {
    this.state = state;
    if (!this.box.open || !state) return;
    if (!this.list.children.length) this.list.append(element("li", { className: "quiet" }, "Loading…"));
    const [choices, names] = await Promise.all([load(this.file), this.name === "person" ? load("names") : []]).catch(() => []);
    if (state !== this.state) return;
    if (!choices) return this.list.replaceChildren(element("li", {}, NOT_LOADED));
    this.choices = this.counted(choices, names, state);
    this.draw();
  }

  counted(choices, names, { found, filters, works }) {
    const others = filters.filter((filter) => filter.name !== this.name);
    let counts = countsOf(this.name, choices, needsEvery(this.name) || others.length === filters.length ? works : narrowed(found, others));
    if (names.length) counts = counts.concat(countsOf(BY_NAME, names, works));
    if (this.name === "has") {
      const lacking = new Map(counts.map(({ value, count }) => [value, count]));
      counts = Object.keys(about.facts).map((value) => ({ name: this.name, value, count: works.length - (lacking.get(value) ?? 0) })).filter((c) => c.count);
    }
    return counts.sort(this.name === "year" ? (a, b) => (+b.value || 0) - (+a.value || 0) : (a, b) => b.count - a.count);
  }

  draw() {
    const { filters } = this.state;
    const own = filters.filter(({ name }) => name === this.name || (name === BY_NAME && this.name === "person"));
    const chosen = ({ name, value }) => own.find((filter) => filter.name === name && filter.keys.includes(keyOf(name, value)));
    const words = plain(this.finder.value).split(" ").filter(Boolean);
    const fits = (choice) => {
      choice.plain ??= ` ${plain(valueLabel(this.name, choice.value, choice.label))}`;
      return words.every((word) => choice.plain.includes(` ${word}`));
    };
    const rankOf = (choice) => this.ranks.get(choice.name === BY_NAME ? choice.plain.slice(1) : choice.value) ?? this.ranks.size;
    const isFound = (choice) => fits(choice) || rankOf(choice) < this.ranks.size;
    const fitting = words.length ? this.choices.filter(isFound).sort((a, b) => rankOf(a) - rankOf(b)) : this.choices;
    const shown = fitting.length <= this.shown + 2 || isFact(this.name) ? fitting.length : this.shown;
    const visible = fitting.filter((choice, position) => position < shown || chosen(choice));
    const focused = this.list.querySelector(":focus")?.value;
    this.list.replaceChildren(...visible.map((choice) => this.item(choice, chosen(choice))));
    if (!visible.length) this.list.append(element("li", { className: "quiet" }, "None in this list"));
    [...this.list.querySelectorAll("input")].find((box) => box.value === focused)?.focus();
    this.more.hidden = visible.length === fitting.length;
    this.finder.hidden = !words.length && (this.choices.length <= FEW + 2 || isFact(this.name) || this.name === "year");
    const range = own.map(({ value }) => rangeOf(value)).find(Boolean) ?? ["", ""];
    // Only a change of the address may overwrite what the reader is typing.
    if (String(range) !== this.shownRange) this.range?.forEach((field, n) => (field.value = range[n]));
    this.shownRange = String(range);
  }

  // `filter` is that of the address, if this choice is there.
  item({ name, value, label, count }, filter) {
    // A year takes the place of a range, or ticking one within the range would change nothing.
    const endsRange = !filter && this.range && this.state.filters.some((other) => other.name === name && rangeOf(other.value));
    const onchange = () => (endsRange ? this.choose(name, value) : this.toggle(filter?.parameter ?? name, filter?.value ?? value));
    const box = element("input", { type: "checkbox", value, checked: Boolean(filter), onchange });
    const text = element("span", { dir: "auto" }, valueLabel(name, value, label), name === BY_NAME && element("i", { className: "quiet" }, " (by name)"));
    return element("li", {}, element("label", {}, box, text, " ", element("small", {}, number(count))));
  }
}

// Puts the filters into `panel`, and gives the function that updates them. `actions` are `toggle` and `choose`.
export function facetsIn(panel, actions) {
  const has = { ...about.facets.find(({ name }) => name === "lacks"), name: "has", label: "Has" };
  const facets = [...about.facets.filter(({ isEmpty }) => !isEmpty), has].map((description) => new Facet(description, actions));
  panel.append(...facets.map(({ box }) => box));
  return (state) => Promise.all(facets.map((facet) => facet.update(state)));
}
