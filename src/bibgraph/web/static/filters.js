// The filters in an address, and the works that they leave.
import { about, lookUp, setOf, worksOf } from "./index.js";
import { plain } from "./words.js";

const NAMES = { "author-name": "Under the name", "affiliation-name": "Affiliation as written", "funder-name": "Funder as written" };
// A work must fit every value of these. Of any other filter's values it must fit one.
const EVERY = ["person", "institution", "funder", "topic", "affiliation-country", "has", "lacks", ...Object.keys(NAMES)];
const PAGES = ["venue", "funder", "institution", "person", "topic", "publisher"];
const OPEN = { yes: "Open, by any route", open: "Open, route not stated", no: "Closed or not stated" };
const YES_OR_NO = new Map(Object.entries({ yes: true, true: true, 1: true, no: false, false: false, 0: false }));
const COUNTRIES = new Intl.DisplayNames("en", { type: "region" });

export const needsEvery = (name) => EVERY.includes(name);

const isYesOrNo = (name) => about.facets.some((facet) => facet.name === name && facet.yesOrNo);

export function filterLabel(name) {
  const labels = new Map([...about.facets.map((facet) => [facet.name, facet.label]), ...Object.entries(NAMES)]);
  return name === "lacks" ? "Lacks" : labels.get(name);
}

export function valueLabel(name, value, label) {
  if (name === "year" && value === "none") return "No year";
  if (name === "affiliation-country" && /^[A-Z]{2}$/.test(value)) return COUNTRIES.of(value);
  if (name === "licence" && /^cc(?:0|-by)/.test(value)) return value.toUpperCase().replace("-", " ");
  if (isYesOrNo(name)) return { true: "Yes", false: "No" }[value] ?? value;
  if (name === "open") return Object.hasOwn(OPEN, value) ? OPEN[value] : value[0].toUpperCase() + value.slice(1);
  return label || value;
}

// A value as the index spells it. Stored queries take yes, true and 1 alike, in any case.
export function spelt(name, value) {
  const word = value.toLowerCase();
  if (name === "open" && YES_OR_NO.has(word)) return YES_OR_NO.get(word) ? "yes" : "no";
  if (isYesOrNo(name)) return String(YES_OR_NO.get(word) ?? value);
  return name === "open" || name === "notice" ? word : value;
}

// The values under which the index has it.
function keysOf(name, value) {
  const years = name === "year" && /^(\d{1,4})[-–](\d{1,4})$/.exec(value);
  if (years) return Array.from({ length: Math.max(0, years[2] - years[1] + 1) }, (_, n) => Number(years[1]) + n);
  if (name in NAMES) return [plain(value)];
  if (name === "lacks" || name === "has") return [value === "year" ? "date" : value];
  return [PAGES.includes(name) ? value.replace(/\/?$/, "/") : value];
}

// {name, value, label, fits}.
async function filterOf(name, value) {
  const keys = keysOf(name, value);
  const found = (await Promise.all(keys.map((key) => lookUp(name === "lacks" ? "has" : name, key)))).filter(Boolean);
  const isAmong = setOf(found.flatMap(([, steps]) => worksOf(steps)));
  const isNegated = name === "lacks" && about.facts.includes(keys[0]);
  return { name, value, label: valueLabel(name, value, found[0]?.[0]), fits: (work) => Boolean(isAmong[work]) !== isNegated };
}

export function filtersOf(parameters) {
  const given = [...parameters].filter(([name, value]) => value && filterLabel(name));
  return Promise.all(given.map(([name, value]) => filterOf(name, spelt(name, value))));
}

export function narrowed(works, filters) {
  for (const name of new Set(filters.map((filter) => filter.name))) {
    const same = filters.filter((filter) => filter.name === name);
    const both = (a, b) => (needsEvery(name) ? (work) => a(work) && b(work) : (work) => a(work) || b(work));
    works = works.filter(same.map(({ fits }) => fits).reduce(both));
  }
  return works;
}
