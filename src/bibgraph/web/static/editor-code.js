// Line numbers and colours for a text area. It stays a text area, so undo, selection and screen readers work as ever.
const TOKENS = {
  comment: /#.*/u,
  string: /"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/u,
  iri: /<[^\s<>"{}|^`]*>/u,
  variable: /[?$][\p{L}\p{N}_]+/u,
  name: /(?:\p{L}[\p{L}\p{N}_-]*)?:(?:[\p{L}\p{N}_%-]|\.(?=[\p{L}\p{N}]))*/u,
  word: /\p{L}[\p{L}\p{N}_]*/u,
  number: /[0-9]+(?:\.[0-9]+)?/u,
};
const TOKEN = new RegExp(Object.entries(TOKENS).map(([kind, form]) => `(?<${kind}>${form.source})`).join("|"), "gu");
const numbers = element("div", "numbers");

export function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

export function* tokens(text) {
  for (const match of text.matchAll(TOKEN)) {
    const kind = Object.keys(TOKENS).find((name) => match.groups[name]);
    yield { kind, text: match[0], start: match.index, end: match.index + match[0].length };
  }
}

export function light(area, keywords) {
  const painted = element("div", "painted");
  const layers = [element("div", "under margin", numbers), element("div", "under", painted)];
  for (const layer of layers) layer.ariaHidden = true;
  area.before(...layers);
  area.parentElement.classList.add("lit");

  const follow = () => {
    painted.style.translate = `${-area.scrollLeft}px ${-area.scrollTop}px`;
    numbers.style.translate = `0 ${-area.scrollTop}px`;
  };
  const paint = () => {
    painted.replaceChildren(coloured(area.value, keywords));
    numbers.replaceChildren(...area.value.split("\n").map((_, index) => element("div", "", index + 1)));
    follow();
  };
  area.addEventListener("input", paint);
  area.addEventListener("scroll", follow);
  paint();
}

function coloured(text, keywords) {
  const pieces = new DocumentFragment();
  let done = 0;
  for (const token of tokens(text)) {
    const isKeyword = token.kind === "word" && (token.text === "a" || keywords.includes(token.text.toUpperCase()));
    pieces.append(text.slice(done, token.start), element("span", isKeyword ? "keyword" : token.kind, token.text));
    done = token.end;
  }
  pieces.append(text.slice(done));
  return pieces;
}

export function markLine(line) {
  [...numbers.children].forEach((number, index) => number.classList.toggle("faulty", index + 1 === line));
}

export function replaceRange(area, start, end, text) {
  area.focus();
  area.setSelectionRange(start, end);
  // Only this old command leaves an edit that Ctrl+Z can undo.
  if (!document.execCommand("insertText", false, text)) {
    area.setRangeText(text, start, end, "end");
    area.dispatchEvent(new Event("input"));
  }
}
