// The filters in an address, and the works that they leave.
import { about, load, lookUp, setOf, worksOf } from "./index.js";
import { findThings, identified } from "./search.js";
import { plain } from "./words.js";

const NAMES = { "author-name": "Under the name", "affiliation-name": "Affiliation as written", "funder-name": "Funder as written" };
const YES_OR_NO = new Map(Object.entries({ yes: true, true: true, 1: true, no: false, false: false, 0: false }));
const [NONE_STATED, MOST_OFFERED] = ["none stated", 5];
// The index has a list of its own for each word that means only a part of a type, as `erratum` is of Comment.
const TYPE_PART = "type part";
// Lists are shared by their addresses, so every spelling that the manual has given leads to its list.
const OTHER_NAMES = new Map(Object.entries({ licence: "license", "affiliation-country": "country" }));
const OTHER_FACTS = new Map(Object.entries({ year: "date", "ror id": "ror", "citation link": "citation-link" }));

const facetOf = (name) => about.facets?.find((facet) => facet.name === name);
const kindOf = (name) => facetOf(name)?.kind;
// A value's label, and the other words for it.
const wordsFor = (name, value) => (Object.hasOwn(about.values[name] ?? {}, value) ? about.values[name][value] : []);
export const isFact = (name) => name === "has" || name === "lacks";

// A work must fit every value of these. Of any other filter's values it must fit one.
export function needsEvery(name) {
  if (kindOf(name) === "node") return name !== "venue" && name !== "publisher";
  return name === "country" || isFact(name) || name in NAMES;
}

export function filterLabel(name) {
  return new Map([...about.facets.map((facet) => [facet.name, facet.label]), ...Object.entries(NAMES), ["has", "Has"]]).get(name);
}

export function valueLabel(name, value, label) {
  if (name === "year" && value === "none") return "No year";
  const [first, last] = (name === "year" && rangeOf(value)) || [];
  if (first || last) return first && last ? `${first}–${last}` : first ? `${first} and later` : `Up to ${last}`;
  if (isFact(name) && Object.hasOwn(about.facts, value)) return about.facts[value];
  return wordsFor(name, value)[0] || label || value;
}

// A filter as the index spells it, as [name, value]. Stored queries take yes, true and 1 alike, in any case.
function spelt([given, value]) {
  // A library's own field `unit` is `own-unit`. It also answers to `unit` where the built-in filter has no values.
  const isOwn = kindOf(`own-${given}`) && facetOf(given)?.isEmpty;
  const name = isOwn ? `own-${given}` : kindOf(given) ? given : (OTHER_NAMES.get(given) ?? given);
  const word = value.toLowerCase();
  if (kindOf(name) === "boolean" && YES_OR_NO.has(word)) return [name, String(YES_OR_NO.get(word))];
  if ((name === "open" && !YES_OR_NO.has(word)) || name === "access") return ["access", word];
  if (name === "license" && word === NONE_STATED) return ["lacks", "licence"];
  if (name === "topic" && value.includes("keyword/")) return ["keyword", value];
  const fact = word.replace(/^an? /, "");
  return [name, isFact(name) ? (OTHER_FACTS.get(fact) ?? fact) : value];
}

// The parameters of an address as the index spells them. A stored query's `from` and `until` are one range of years.
export function parametersOf(search) {
  const given = new URLSearchParams([...new URLSearchParams(search)].map(spelt));
  const years = ["from", "until"].map((name) => given.get(name) ?? "");
  if (given.has("year") || !years.some(Boolean)) return given;
  given.delete("from");
  given.delete("until");
  given.set("year", years.join("-"));
  return given;
}

// The first and last year of 2020-2024, 2020- or -2024, as text. Null for any other value.
export const rangeOf = (value) => /^(\d{0,4})[-–](\d{0,4})$/.exec(value)?.slice(1) ?? null;

// The value under which the index has it.
export function keyOf(name, value) {
  if (name in NAMES) return plain(value);
  return kindOf(name) === "node" ? value.replace(/\/?$/, "/") : value;
}

// A name's words in any order, so that "Tester, Ada" is "Ada Tester".
const sortedWords = (text) => plain(text).split(" ").sort().join(" ");

// As a stored query takes a node: by a unit's id, an identifier or a whole name. If the value fits none or several,
// there are `offers` in place of `keys`. Only a topic's name stands for all that have it.
async function nodesMeant(name, value) {
  const units = Object.keys(about.values[name] ?? {}).filter((page) => wordsFor(name, page).some((id) => id && plain(id) === plain(value)));
  if (units.length) return { keys: units };
  const isOfFilter = (thing) => thing[5].includes(name);
  const byIdentifier = (await identified(value)).things.filter(isOfFilter);
  const found = byIdentifier.length ? byIdentifier : (await findThings(value)).filter(isOfFilter);
  const meant = byIdentifier.length ? found : found.filter((thing) => thing[6].some((known) => sortedWords(known) === sortedWords(value)));
  if (meant.length === 1 || (meant.length && name === "topic")) return { keys: meant.map(([page]) => page) };
  return { offers: (meant.length ? meant : found).slice(0, MOST_OFFERED), areNamesakes: meant.length > 1 };
}

// Any other value: whatever its case and punctuation, by its label, as one of several types, or as a part of a date.
async function valuesMeant(name, value) {
  const choices = await load(facetOf(name).file);
  const folded = { class: (text) => plain(text).replaceAll(" ", ""), integer: Number }[kindOf(name)] ?? plain;
  const fits = ([key, label], text) => [key, label, ...wordsFor(name, key)].some((word) => word && folded(word) && folded(word) === folded(text));
  const fitting = (text) => choices.filter((choice) => (kindOf(name) === "date" ? choice[0].startsWith(text) : fits(choice, text)));
  const words = name === "type" ? value.split(",") : [value];
  const isPart = (word) => name === "type" && about.values[TYPE_PART].includes(folded(word));
  const keys = words.flatMap((word) => (isPart(word) ? [] : fitting(word))).map(([key]) => key);
  const parts = (await Promise.all(words.filter(isPart).map((word) => lookUp(TYPE_PART, folded(word))))).filter(Boolean);
  if (keys.length || parts.length) return { keys, choices: parts };
  const largest = [...choices].sort((a, b) => b[2].length - a[2].length).slice(0, MOST_OFFERED);
  return { offers: largest.map(([key, label]) => [key, valueLabel(name, key, label)]) };
}

// What a value means: the `keys` of the index, or many `choices` of the filter's file. `isNegated` takes the other works.
async function meaningOf(name, value) {
  const range = name === "year" && rangeOf(value);
  if (range) {
    const [first, last] = [Number(range[0]), Number(range[1] || Infinity)].sort((a, b) => a - b);
    return { choices: (await load(facetOf(name).file)).filter(([year]) => year >= first && year <= last) };
  }
  const key = keyOf(name, value);
  if (isFact(name)) return Object.hasOwn(about.facts, value) ? { keys: [key], isNegated: name === "has" } : { offers: Object.entries(about.facts) };
  if (!facetOf(name) || wordsFor(name, key).length || (await lookUp(name, key))) return { keys: [key] };
  if (plain(value) === NONE_STATED) return name === "year" ? { keys: ["none"] } : { choices: await load(facetOf(name).file), isNegated: true };
  return kindOf(name) === "node" ? nodesMeant(name, value) : valuesMeant(name, value);
}

// {name, label, fits}, the address's `parameter` and `value`, the `keys` of the choices that it ticks, and any `offers`.
// A value that only the library's own field of this name has is taken as that field's.
async function filterOf([name, value]) {
  const { keys = [], choices = [], isNegated = false, ...unclear } = await meaningOf(name, value);
  const own = unclear.offers && facetOf(`own-${name}`) && (await filterOf([`own-${name}`, value]));
  if (own && !own.offers) return { ...own, parameter: name };
  const lists = (await Promise.all(keys.map((key) => lookUp(name === "has" ? "lacks" : name, key)))).filter(Boolean);
  const isAmong = setOf([...lists, ...choices].flatMap((list) => worksOf(list.at(-1))));
  const labels = facetOf(name) && !choices.length ? lists.map(([known], n) => valueLabel(name, keys[n], known)) : [];
  const label = labels.length && labels.length <= MOST_OFFERED ? labels.join(", ") : valueLabel(name, value);
  return { name, parameter: name, value, label, keys, ...unclear, fits: (work) => Boolean(isAmong[work]) !== isNegated };
}

export function filtersOf(parameters) {
  return Promise.all([...parameters].filter(([name, value]) => value && filterLabel(name)).map(filterOf));
}

export function narrowed(works, filters) {
  for (const name of new Set(filters.map((filter) => filter.name))) {
    const same = filters.filter((filter) => filter.name === name);
    const both = (a, b) => (needsEvery(name) ? (work) => a(work) && b(work) : (work) => a(work) || b(work));
    works = works.filter(same.map(({ fits }) => fits).reduce(both));
  }
  return works;
}
