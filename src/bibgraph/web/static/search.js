// Searches the files that index/search.py describes. The two must split and fold words in the same way.
"use strict";

const STEP = 20;
const WORD = /(?=\p{L})[\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u3040-\u30ff\u3400-\u9fff])[\p{L}\p{N}])+/gu;
const [input, report, results, more] = ["q", "status", "results", "more"].map((id) => document.getElementById(id));
const files = new Map();
let found = [];
let turn = 0;
let timer;

function load(name) {
  if (!files.has(name)) {
    const reply = fetch(`${name}.json`).then((response) => response.json());
    reply.catch(() => files.delete(name));
    files.set(name, reply);
  }
  return files.get(name);
}

function wordsOf(text, letters) {
  const bare = text.replace(/(?:https?:\/\/)?(?:(?:dx\.)?doi\.org\/|doi:\s*)?\b10\.(?=\d{4,}\/)/gi, " ");
  const plain = bare.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return [...new Set(Array.from(plain, (letter) => letters[letter] ?? letter).join("").match(WORD))];
}

// Each work that has a word beginning so, with 1 if it has the very word.
async function matches(word, shards) {
  const [first, second] = Array.from(word, (letter) => letter.codePointAt(0));
  const scores = new Map();
  for (const [known, steps] of Object.entries(await load(`words-${(first * 131 + (second ?? 0)) % shards}`))) {
    if (known !== word && !(second && known.startsWith(word))) continue;
    let id = 0;
    for (const step of steps) {
      id += step;
      scores.set(id, scores.get(id) || Number(known === word));
    }
  }
  return scores;
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function item([page, title, people, year, type, venue, retracted]) {
  const row = document.createElement("li");
  if (retracted) row.append(element("strong", "Retracted", "tag bad"), " ");
  row.append(Object.assign(element("a", title), { href: `../${page}`, dir: "auto" }));
  row.append(element("p", people), element("p", [type, venue, year].filter(Boolean).join(" · "), "quiet"));
  return row;
}

async function rows(ids) {
  const { perFile } = await load("about");
  return Promise.all(ids.map(async (id) => item((await load(`works-${Math.floor(id / perFile)}`))[id % perFile])));
}

async function search() {
  const mine = ++turn;
  const { shards, letters } = await load("about");
  const words = wordsOf(input.value, letters);
  const lists = (await Promise.all(words.map((word) => matches(word, shards)))).sort((a, b) => a.size - b.size);
  const ids = [...(lists[0]?.keys() ?? [])]
    .filter((id) => lists.every((list) => list.has(id)))
    .map((id) => [id, lists.reduce((sum, list) => sum + list.get(id), 0)])
    .sort((a, b) => b[1] - a[1] || a[0] - b[0])
    .map(([id]) => id);
  const first = await rows(ids.slice(0, STEP));
  if (mine !== turn) return;
  found = ids;
  results.replaceChildren(...first);
  more.hidden = found.length <= STEP;
  const count = found.length === 1 ? "1 work" : `${found.length.toLocaleString("en")} works`;
  report.textContent = !words.length ? "" : found.length ? count : "No work has all of these words.";
}

async function showMore() {
  const [mine, shown] = [turn, results.children.length];
  const next = await rows(found.slice(shown, shown + STEP));
  if (mine !== turn || shown !== results.children.length) return;
  results.append(...next);
  more.hidden = results.children.length >= found.length;
  next[0]?.querySelector("a").focus();
}

function failed() {
  report.textContent = "The search index could not be loaded. Reload the page to try again.";
}

function start() {
  history.replaceState(null, "", input.value ? `?${new URLSearchParams({ q: input.value })}` : "./");
  search().catch(failed);
}

input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  start();
});
input.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(start, 150);
});
more.addEventListener("click", () => showMore().catch(failed));
input.value = new URLSearchParams(location.search).get("q") ?? input.value;
if (input.value) start();
