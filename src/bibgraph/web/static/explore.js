// The Explore page. Its whole state is in its address.
import { download } from "./download.js";
import { NOT_LOADED, counted, element, number, onPause, thingItem, workItem } from "./elements.js";
import { facetsIn } from "./facets.js";
import { filterLabel, filtersOf, keyOf, narrowed, parametersOf } from "./filters.js";
import { fileOf, load, lookUp, openIndex } from "./index.js";
import { keepPlaceIn, returnTo } from "./place.js";
import { findThings, findWorks, withoutRepeats } from "./search.js";

const [STEP, FEW_THINGS, MORE_THINGS] = [20, 4, 20];
const ORDERS = ["newest", "oldest", "title", "cited"];
const part = (id) => document.getElementById(id);
const [input, report, results, more, sort] = ["q", "status", "results", "more", "sort"].map(part);
const parameters = () => parametersOf(location.search);

let [works, things] = [[], []];
let search = {};
let turn = 0;
let isTyping = false;
// Resolves when the list is that of the address, to whether it could be made.
let showing;
let updateFacets;

function go(change, replace = false) {
  const next = parameters();
  change(next);
  if (String(next) === String(parameters())) return;
  const query = String(next).replaceAll("%2F", "/");
  history[replace ? "replaceState" : "pushState"](null, "", query ? `?${query}` : location.pathname);
  isTyping = false;
  showing = show();
}

function toggle(name, value) {
  go((next) => {
    const values = next.getAll(name);
    next.delete(name);
    const kept = values.includes(value) ? values.filter((other) => other !== value) : [...values, value];
    for (const one of kept) next.append(name, one);
  });
}

// Makes it the filter's only value. An empty one takes the filter away.
function choose(name, value) {
  go((next) => (value ? next.set(name, value) : next.delete(name)));
}

// One run of typing is one step for Back.
function typed() {
  const text = input.value.trim();
  if (text === (parameters().get("q") ?? "")) return;
  go((next) => (text ? next.set("q", text) : next.delete("q")), isTyping);
  isTyping = true;
}

async function items(some) {
  return Promise.all(some.map(async (work) => workItem((await load(`works-${fileOf(work)}`))[work])));
}

function searched(text) {
  if (!text) return { named: new Map() };
  if (search.text !== text) {
    search = { text, outcome: findWorks(text) };
    search.outcome.catch(() => (search = {}));
  }
  return search.outcome;
}

// Says why the list has works that lack the typed words.
function searchNotes({ named, isCitation, mended }) {
  if (mended?.size) {
    const words = new Intl.ListFormat("en", { type: "disjunction" }).format(Array.from(mended, (word) => `“${word}”`));
    return [`No work has these words as they were typed. This list is for ${words}.`];
  }
  if (isCitation) return ["No work has all of these words, so they were read as a citation."];
  const parts = [...named].map(([thing, { own, from }]) => [thing, works.filter((work) => own.has(work)).length, from]).filter(([, count]) => count);
  if (!parts.length) return [];
  const hasNamesake = (name) => parts.filter(([thing]) => thing[1].toLowerCase() === name.toLowerCase()).length > 1;
  const told = parts
    .sort((a, b) => b[1] - a[1])
    .map(([[page, name, , identifier], count]) => {
      const word = { venue: "in", term: "on" }[page.split("/")[0]] ?? "of";
      return `${counted(count)} ${word} ${name}${hasNamesake(name) && identifier ? ` (${identifier})` : ""}`;
    });
  const lists = [...named.values()];
  const others = works.filter((work) => !lists.some(({ own }) => own.has(work))).length;
  if (others) told.push(`${number(others)} more with these words in the title, names or DOI`);
  const notes = [`This list has ${new Intl.ListFormat("en").format(told)}.`];
  const isShared = new Set(parts.map(([, , from]) => from)).size < parts.length;
  return isShared ? [...notes, "The name fits several. For the works of one alone, choose it above."] : notes;
}

// For a filter whose value fits nothing or several things, with a link for each that it may mean.
function hintFor({ name, parameter, value, offers, areNamesakes }) {
  const links = offers.map(([key, label, , identifier]) => {
    const next = new URLSearchParams([...parameters()].map((pair) => (pair[0] === parameter && pair[1] === value ? [parameter, key] : pair)));
    return element("a", { href: `?${next}`, dir: "auto" }, identifier ? `${label} (${identifier})` : label);
  });
  const fault = areNamesakes ? "fits several. Choose one" : `is not in this collection${links.length ? ". Try" : ""}`;
  return [`${filterLabel(name)} “${value}” ${fault}`, ...links.flatMap((link, n) => [n ? "; " : ": ", link]), ". "];
}

function showChosen(filters, given, outcome) {
  const chips = filters.map(({ name, parameter, value, label }) => {
    const text = `${filterLabel(name)}: ${label}`;
    return element("button", { ariaLabel: `Remove ${text}`, dir: "auto", onclick: () => toggle(parameter, value) }, text);
  });
  const clear = () => go((next) => filters.forEach(({ parameter }) => next.delete(parameter)));
  if (chips.length > 1) chips.push(element("button", { className: "clear", onclick: clear }, "Clear all"));
  part("chosen").replaceChildren(...chips);
  const unknown = [...new Set(given.keys())].filter((name) => !["q", "sort"].includes(name) && !filterLabel(name));
  const notes = unknown.map((name) => `This collection has no filter “${name}”, so it was left out.`);
  if (filters.some(({ name }) => name === "author-name")) notes.push("Works under one name can be by different people.");
  part("notes").replaceChildren(...filters.filter(({ offers }) => offers).flatMap(hintFor), [...notes, ...searchNotes(outcome)].join(" "));
}

// The search knows a name's works only in one spelling, and the name's list has them in all.
async function withWholeCount(thing) {
  if (thing[0]) return thing;
  const [, steps] = await lookUp("author-name", keyOf("author-name", thing[1]));
  return Object.assign([...thing], { 4: steps.length });
}

async function showThings(count) {
  const mine = turn;
  const shown = await Promise.all(things.slice(0, count).map(withWholeCount));
  if (mine !== turn) return;
  part("things").hidden = !things.length;
  part("things-list").replaceChildren(...shown.map(thingItem));
  part("more-things").hidden = things.length <= count;
  part("more-things").textContent = `${number(things.length - count)} more`;
}

async function update(mine, place) {
  await openIndex();
  const given = parameters();
  const text = given.get("q")?.trim() ?? "";
  const order = ORDERS.includes(given.get("sort")) ? given.get("sort") : "";
  const [all, filters, outcome] = await Promise.all([
    load(`order-${order || "newest"}`),
    filtersOf(given),
    searched(text),
  ]);
  const { scores, named } = outcome;
  const found = text ? all.filter((work) => scores.has(work)) : all;
  const left = narrowed(found, filters);
  if (text && !order) left.sort((a, b) => scores.get(b) - scores.get(a));
  const first = await items(left.slice(0, Math.max(STEP, place?.shown ?? 0)));
  if (mine !== turn) return;
  works = left;
  results.replaceChildren(...first);
  more.hidden = works.length <= first.length;
  report.textContent = works.length ? counted(works.length) : `No work ${filters.length ? "fits all of this" : "has all of these words"}.`;
  sort.options[0].hidden = !text;
  sort.value = order || (text ? "" : "newest");
  part("tools").hidden = !works.length;
  showChosen(filters, given, outcome);
  updateFacets ??= facetsIn(part("facets"), { toggle, choose });
  const mayMend = !scores?.size || outcome.mended?.size > 0;
  const [matching] = await Promise.all([text && !outcome.isTitle ? findThings(text, mayMend) : [], updateFacets({ found, filters, works })]);
  if (mine !== turn) return;
  things = withoutRepeats([...matching, ...named.keys()]);
  await showThings(FEW_THINGS);
  returnTo(place, results);
}

async function show(place) {
  const mine = ++turn;
  results.ariaBusy = "true";
  const isMade = await update(mine, place).then(() => true, () => false);
  if (mine !== turn) return showing;
  if (!isMade) report.textContent = NOT_LOADED;
  results.ariaBusy = "false";
  return isMade;
}

async function showMore() {
  const [mine, shown] = [turn, results.children.length];
  const next = await items(works.slice(shown, shown + STEP));
  if (mine !== turn || shown !== results.children.length) return;
  results.append(...next);
  more.hidden = results.children.length >= works.length;
  next[0]?.querySelector("a").focus();
}

async function save(format) {
  const [progress, buttons] = [part("progress"), part("formats")];
  buttons.disabled = true;
  try {
    typed();
    if (!(await showing)) throw new Error("the list on the page is not that of the address");
    await download(works, format, (share) => (progress.textContent = `Fetching… ${Math.round(100 * share)}%`));
    progress.textContent = "";
  } catch {
    progress.textContent = "The list could not be fetched. Reload the page to try again.";
  }
  buttons.disabled = false;
}

function arrive() {
  input.value = parameters().get("q") ?? "";
  isTyping = false;
  showing = show(history.state);
}

input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  typed();
  isTyping = false;
});
onPause(input, typed);
sort.addEventListener("change", () => choose("sort", sort.value));
more.addEventListener("click", () => showMore().catch(() => (report.textContent = NOT_LOADED)));
part("more-things").addEventListener("click", () => showThings(part("things-list").children.length + MORE_THINGS));
part("formats").addEventListener("click", ({ target }) => target.value && save(target.value));
// Following the link would change the address, and so make the list again.
for (const link of document.querySelectorAll("main .skip")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const target = document.querySelector(link.hash);
    ([...target.querySelectorAll("a, summary")].find((first) => first.offsetParent) ?? input).focus();
  });
}
addEventListener("popstate", arrive);
keepPlaceIn(results);
part("facets").open = matchMedia("(min-width: 56rem)").matches;
part("explore").hidden = false;
arrive();
