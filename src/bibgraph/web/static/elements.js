// Parts of pages. A record's text only ever becomes a text node.
import { about, root } from "./index.js";

export const NOT_LOADED = "The index could not be loaded. Reload the page to try again.";

export const number = (count) => count.toLocaleString("en");
export const counted = (count) => `${number(count)} ${count === 1 ? "work" : "works"}`;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const link = (page, text, className = "") => element("a", { href: root + page, dir: "auto", className }, text);

export function workItem([page, title, people, year, type, venue, standing, citations]) {
  const details = [type, venue, year, citations && `cited by ${number(citations)} here`].filter(Boolean);
  return element(
    "li",
    {},
    standing && element("strong", { className: `tag ${about.void.includes(standing) ? "bad" : "warn"}` }, standing),
    standing && " ",
    link(page, title),
    people && element("p", {}, people),
    element("p", { className: "quiet" }, details.join(" · ")),
  );
}

export function thingItem([page, name, type, identifier, works, parameters, , filter]) {
  const kind = parameters.includes("funder") && !parameters.includes("institution") ? "Funder" : type;
  const note = element("small", {}, [identifier.includes("ORCID") ? "" : kind, identifier].filter(Boolean).join(" · "));
  const list = filter ? `explore/?${filter}=${encodeURIComponent(page ?? name)}` : page;
  const count = element("span", {}, works && link(list, counted(works), "quiet"));
  return element("li", {}, element("span", {}, link(page ?? list, name, "name"), " ", note), count);
}

// Calls `act` when the reader pauses in typing, or in whatever else raises `event`.
export function onPause(input, act, event = "input") {
  let timer;
  input.addEventListener(event, () => {
    clearTimeout(timer);
    timer = setTimeout(act, 150);
  });
}
