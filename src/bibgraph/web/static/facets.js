// The choices of each filter, with how many works each would leave.
import { NOT_LOADED, element, number, onPause } from "./elements.js";
import { isFact, narrowed, needsEvery, valueLabel } from "./filters.js";
import { about, load, setOf } from "./index.js";
import { plain } from "./words.js";

const [FEW, MORE] = [6, 30];
// Any other filter is fetched only when the reader opens it.
const OPEN_AT_FIRST = ["year", "type", "open"];

function countsOf(choices, works) {
  const isLeft = setOf(works);
  const counts = [];
  for (const [value, label, steps] of choices) {
    let work = 0;
    let count = 0;
    for (const step of steps) if (isLeft[(work += step)]) count++;
    if (count) counts.push({ value, label, count });
  }
  return counts;
}

class Facet {
  shown = FEW;

  constructor(description, toggle) {
    Object.assign(this, description, { toggle });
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
    onPause(this.finder, () => this.draw());
  }

  // `state` has the works that the search `found`, the `filters`, and the `works` that those leave.
  async update(state) {
    this.state = state;
    if (!this.box.open || !state) return;
    if (!this.list.children.length) this.list.append(element("li", { className: "quiet" }, "Loading…"));
    const choices = await load(this.file).catch(() => null);
    if (state !== this.state) return;
    if (!choices) return this.list.replaceChildren(element("li", {}, NOT_LOADED));
    this.choices = this.counted(choices, state);
    this.draw();
  }

  counted(choices, { found, filters, works }) {
    const others = filters.filter((filter) => filter.name !== this.name);
    let counts = countsOf(choices, needsEvery(this.name) || others.length === filters.length ? works : narrowed(found, others));
    if (this.name === "has") {
      const lacking = new Map(counts.map(({ value, count }) => [value, count]));
      counts = Object.keys(about.facts).map((value) => ({ value, count: works.length - (lacking.get(value) ?? 0) })).filter((c) => c.count);
    }
    return counts.sort(this.name === "year" ? (a, b) => (+b.value || 0) - (+a.value || 0) : (a, b) => b.count - a.count);
  }

  draw() {
    const chosen = new Set(this.state.filters.filter(({ name }) => name === this.name).map(({ value }) => value));
    const words = plain(this.finder.value).split(" ").filter(Boolean);
    const fits = (choice) => {
      choice.plain ??= ` ${plain(valueLabel(this.name, choice.value, choice.label))}`;
      return words.every((word) => choice.plain.includes(` ${word}`));
    };
    const fitting = words.length ? this.choices.filter(fits) : this.choices;
    const shown = fitting.length <= this.shown + 2 || isFact(this.name) ? fitting.length : this.shown;
    const visible = fitting.filter(({ value }, position) => position < shown || chosen.has(value));
    const focused = this.list.querySelector(":focus")?.value;
    this.list.replaceChildren(...visible.map((choice) => this.item(choice, chosen.has(choice.value))));
    if (!visible.length) this.list.append(element("li", { className: "quiet" }, "None in this list"));
    [...this.list.querySelectorAll("input")].find((box) => box.value === focused)?.focus();
    this.more.hidden = visible.length === fitting.length;
    this.finder.hidden = !words.length && (this.choices.length <= FEW + MORE || this.name === "year");
  }

  item({ value, label, count }, checked) {
    const box = element("input", { type: "checkbox", value, checked, onchange: () => this.toggle(this.name, value) });
    const name = element("span", { dir: "auto" }, valueLabel(this.name, value, label));
    return element("li", {}, element("label", {}, box, name, " ", element("small", {}, number(count))));
  }
}

// Puts the filters into `panel`, and gives the function that updates them.
export function facetsIn(panel, toggle) {
  const has = { ...about.facets.find(({ name }) => name === "lacks"), name: "has", label: "Has" };
  const facets = [...about.facets.filter(({ isEmpty }) => !isEmpty), has].map((description) => new Facet(description, toggle));
  panel.append(...facets.map(({ box }) => box));
  return (state) => Promise.all(facets.map((facet) => facet.update(state)));
}
