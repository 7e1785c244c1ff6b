// Completion of the prefixes, classes and properties that the guide lists. Ctrl+Space also offers keywords and variables.
import { element, replaceRange, tokens } from "./editor-code.js";

const MOST_OFFERED = 50;
const listed = (selector) => [...document.querySelectorAll(`#guide ${selector}`)];
const namespaces = new Map(listed("[data-prefix]").map((code) => [code.textContent, code.dataset.prefix]));
// A property can serve several kinds of node. The first, which is the work, says what it carries.
const terms = new Map(listed("[data-term]").reverse().map((code) => [code.textContent, code.nextElementSibling.textContent]));

function offersAt(text, caret, keywords, isAsked) {
  const before = [...tokens(text.slice(0, caret))];
  const token = before.at(-1)?.end === caret ? before.pop() : { kind: "word", text: "", start: caret };
  const isDeclaring = before.at(-1)?.text.toUpperCase() === "PREFIX";
  const typed = token.text.toLowerCase();
  let known = [];
  if (isDeclaring && ["word", "name"].includes(token.kind) && (typed || isAsked)) {
    known = [...namespaces].map(([prefix, iri]) => [`${prefix} <${iri}>`, ""]);
  } else if (token.kind === "name") {
    known = [...terms].sort(([a], [b]) => a.localeCompare(b, "en"));
  } else if (token.kind === "word" && (isAsked || typed.length > 1)) {
    const isKeyword = keywords.includes(token.text.toUpperCase());
    known = isAsked ? [...namespaces, ...keywords.map((word) => [word, ""])] : isKeyword ? [] : [...namespaces];
  } else if (token.kind === "variable" && isAsked) {
    known = [...new Map([...tokens(text)].filter((other) => other.kind === "variable").map((other) => [other.text, ""]))];
  }
  const isWhole = known.some(([name]) => name === token.text);
  const fitting = known.filter(([name]) => name.toLowerCase().startsWith(typed) && name !== token.text);
  return { start: token.start, offers: isWhole && !isAsked ? [] : fitting.slice(0, MOST_OFFERED) };
}

function declarationFor(name, text) {
  const prefix = name.slice(0, name.indexOf(":") + 1);
  const words = [...tokens(text)].map((token) => token.text);
  const isDeclared = words.some((word, index) => word === prefix && words[index - 1]?.toUpperCase() === "PREFIX");
  return namespaces.has(prefix) && !isDeclared ? `PREFIX ${prefix} <${namespaces.get(prefix)}>\n` : "";
}

export function complete(area, keywords) {
  const list = Object.assign(element("ul", ""), { id: "completions", role: "listbox", ariaLabel: "Completions", hidden: true });
  area.after(list);
  area.ariaAutoComplete = "list";
  area.setAttribute("aria-controls", list.id);
  let start = 0;
  let offers = [];
  let chosen = 0;

  function close() {
    list.hidden = true;
    area.removeAttribute("aria-activedescendant");
  }

  function open(isAsked) {
    ({ start, offers } = offersAt(area.value, area.selectionEnd, keywords, isAsked));
    if (!offers.length) return close();
    list.replaceChildren(...offers.map(([name, about], index) =>
      Object.assign(element("li", "", name, element("small", "", about)), { id: `completion-${index}`, role: "option" })));
    list.hidden = false;
    place(list, area, start);
    choose(0);
  }

  function choose(index) {
    chosen = (index + offers.length) % offers.length;
    [...list.children].forEach((item, at) => (item.ariaSelected = at === chosen));
    list.children[chosen].scrollIntoView({ block: "nearest" });
    area.setAttribute("aria-activedescendant", `completion-${chosen}`);
  }

  function accept(index) {
    const [name] = offers[index];
    replaceRange(area, start, area.selectionEnd, name);
    const caret = area.selectionEnd;
    const declaration = declarationFor(name, area.value);
    if (declaration) replaceRange(area, 0, 0, declaration);
    area.setSelectionRange(caret + declaration.length, caret + declaration.length);
    if (name.endsWith(":")) open(false);
    else close();
  }

  area.addEventListener("input", (event) => (event.data?.length === 1 || (!list.hidden && !event.data) ? open(false) : close()));
  area.addEventListener("keydown", (event) => {
    const actions = {
      ArrowDown: () => choose(chosen + 1),
      ArrowUp: () => choose(chosen - 1),
      Enter: () => accept(chosen),
      Tab: () => accept(chosen),
      Escape: close,
    };
    if (event.ctrlKey && event.code === "Space") open(true);
    else if (list.hidden || event.isComposing) return;
    else if (actions[event.key] && !event.ctrlKey && !event.metaKey) actions[event.key]();
    else return /^(Arrow|Home|End|Page|Enter)/.test(event.key) ? close() : undefined;
    event.preventDefault();
  });
  for (const type of ["blur", "pointerdown"]) area.addEventListener(type, close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the text area keeps the focus
  list.addEventListener("click", (event) => {
    const index = [...list.children].indexOf(event.target.closest("li"));
    if (index >= 0) accept(index);
  });
}

// Under the word's start. All characters have the same width.
function place(list, area, offset) {
  const lines = area.value.slice(0, offset).split("\n");
  const style = getComputedStyle(area);
  const left = `${area.offsetLeft - area.scrollLeft}px + ${lines.at(-1).length}ch`;
  list.style.top = `${parseFloat(style.paddingTop) + lines.length * parseFloat(style.lineHeight) - area.scrollTop + 2}px`;
  list.style.left = `clamp(0px, ${left}, 100% - ${list.offsetWidth}px)`;
}
