// Filters a directory by name, over all of its pages.
import { NOT_LOADED, number, onPause, thingItem } from "./elements.js";
import { openIndex } from "./index.js";
import { keepPlaceIn, returnTo } from "./place.js";
import { findThings } from "./search.js";

const MOST = 100;
const [input, report, matches, whole] = ["filter", "status", "matches", "whole"].map((id) => document.getElementById(id));
const { directory } = input.dataset;

function belongs([page, , , , works, parameters]) {
  return works && (directory === "org/funder/" ? parameters.includes("funder") : page?.startsWith(directory));
}

function summary(count, text) {
  if (count > MOST) return `The first ${MOST} of ${number(count)}`;
  if (count) return `${number(count)} found`;
  return text.length < 3 ? "Type three letters or more." : "No name has all of these words.";
}

async function filter() {
  const text = input.value.trim();
  history.replaceState(null, "", text ? `?${new URLSearchParams({ q: text })}` : location.pathname);
  await openIndex();
  const found = (await findThings(text)).filter(belongs);
  if (text !== input.value.trim()) return;
  matches.replaceChildren(...found.slice(0, MOST).map(thingItem));
  report.textContent = text && summary(found.length, text);
  whole.hidden = Boolean(text);
}

const start = () => filter().catch(() => (report.textContent = NOT_LOADED));

onPause(input, start);
input.hidden = false;
input.value = new URLSearchParams(location.search).get("q") ?? "";
const place = history.state;
if (input.value) start().then(() => returnTo(place, matches));
keepPlaceIn(matches);
