// The filters in an address, and the works that they leave.
import { about, load, lookUp, setOf, worksOf } from "./index.js";
import { plain } from "./words.js";

const NAMES = { "author-name": "Under the name", "affiliation-name": "Affiliation as written", "funder-name": "Funder as written" };
const YES_OR_NO = new Map(Object.entries({ yes: true, true: true, 1: true, no: false, false: false, 0: false }));
const COUNTRIES = new Intl.DisplayNames("en", { type: "region" });
// Lists are shared by their addresses, so every spelling that the manual has given leads to its list.
const OTHER_NAMES = new Map(Object.entries({ licence: "license", "affiliation-country": "country" }));
const OTHER_FACTS = new Map(Object.entries({ year: "date", "ror id": "ror", "citation link": "citation-link" }));

const kindOf = (name) => about.facets?.find((facet) => facet.name === name)?.kind;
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
  if (name === "country" && /^[A-Z]{2}$/.test(value)) return COUNTRIES.of(value);
  if (name === "license" && /^cc(?:0|-by)/.test(value)) return value.toUpperCase().replace("-", " ");
  if (name === "open" && value === "false") return "No, or not stated";
  if (name === "access") return value === "open" ? "Open, route not stated" : value[0].toUpperCase() + value.slice(1);
  if (isFact(name) && Object.hasOwn(about.facts, value)) return about.facts[value];
  if (kindOf(name) === "boolean" && YES_OR_NO.has(value)) return YES_OR_NO.get(value) ? "Yes" : "No";
  return label || value;
}

// A filter as the index spells it, as [name, value]. Stored queries take yes, true and 1 alike, in any case.
export function spelt([given, value]) {
  // A library's own field `unit` is `own-unit`. It also answers to `unit` where the built-in filter has no values.
  const isOwn = kindOf(`own-${given}`) && about.facets.find((facet) => facet.name === given)?.isEmpty;
  const name = isOwn ? `own-${given}` : kindOf(given) ? given : (OTHER_NAMES.get(given) ?? given);
  const word = value.toLowerCase();
  if (kindOf(name) === "boolean" && YES_OR_NO.has(word)) return [name, String(YES_OR_NO.get(word))];
  if ((name === "open" && !YES_OR_NO.has(word)) || name === "access") return ["access", word];
  if (name === "license" && word === "none stated") return ["lacks", "licence"];
  if (name === "topic" && value.includes("keyword/")) return ["keyword", value];
  const fact = word.replace(/^an? /, "");
  if (isFact(name)) return [name, OTHER_FACTS.get(fact) ?? fact];
  return [name, name === "notice" ? word : value];
}

// The first and last year of 2020-2024, 2020- or -2024, as text. Null for any other value.
export const rangeOf = (value) => /^(\d{0,4})[-–](\d{0,4})$/.exec(value)?.slice(1) ?? null;

// The value under which the index has it.
export function keyOf(name, value) {
  if (name in NAMES) return plain(value);
  return kindOf(name) === "node" ? value.replace(/\/?$/, "/") : value;
}

// What the index has for a filter's value, each as [label, works].
async function listsOf(name, value) {
  const range = name === "year" && rangeOf(value);
  if (!range) return [await lookUp(name === "has" ? "lacks" : name, keyOf(name, value))].filter(Boolean);
  const [first, last] = [Number(range[0]), Number(range[1] || Infinity)].sort((a, b) => a - b);
  const years = await load(about.facets.find((facet) => facet.name === name).file);
  return years.filter(([year]) => year >= first && year <= last).map(([, ...list]) => list);
}

// {name, value, label, fits}.
async function filterOf([name, value]) {
  const found = await listsOf(name, value);
  const isAmong = setOf(found.flatMap(([, steps]) => worksOf(steps)));
  const isNegated = name === "has" && Object.hasOwn(about.facts, value);
  return { name, value, label: valueLabel(name, value, found[0]?.[0]), fits: (work) => Boolean(isAmong[work]) !== isNegated };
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
