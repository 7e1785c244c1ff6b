// Running a query without leaving the page. Without scripts the editor is a plain form, and the server does the rest.
import { complete } from "./editor-completion.js";
import { light, markLine, replaceRange } from "./editor-code.js";
import { offerCopy } from "./editor-share.js";

const LONGEST_ADDRESS = 6000;
const form = document.getElementById("editor");
const area = form.elements.query;
const cancel = document.getElementById("cancel");
const state = document.getElementById("state");
const keywords = form.dataset.keywords.split(" ");
const outcome = () => document.getElementById("outcome");
let running = null;
// Each entry of the browser's history has an id and the query that it began with. What is typed since is kept under that id.
let entry = history.state ?? newEntry(area.value);

function newEntry(query) {
  return { id: `draft-${Date.now()}-${Math.random()}`, query };
}

// A browser may refuse storage. The editor then works without drafts.
function withDrafts(action) {
  try {
    return action(sessionStorage);
  } catch {
    return null;
  }
}

const keepDraft = () => withDrafts((drafts) => drafts.setItem(entry.id, area.value));

// The server stops a query as soon as its request is dropped.
async function run(parameters) {
  running?.abort();
  const mine = (running = new AbortController());
  const started = performance.now();
  showBusy(true, "Running…");
  try {
    const request = { method: "POST", body: parameters, headers: { Accept: "text/html" }, signal: mine.signal };
    const reply = await fetch("sparql", request);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const found = page.getElementById("outcome");
    if (found) outcome().replaceWith(found);
    else showFailure(page.querySelector(".about")?.textContent ?? `The server answered ${reply.status}.`);
    remember(parameters);
    showBusy(false, reply.ok ? `Answered in ${((performance.now() - started) / 1000).toFixed(1)} s.` : "");
    prepareOutcome();
    document.querySelector("#result > *")?.scrollIntoView({ block: "nearest" });
  } catch {
    if (running !== mine) return;
    if (!mine.signal.aborted) showFailure("The server cannot be reached. Try again.");
    showBusy(false, mine.signal.aborted ? "Cancelled." : "");
  }
}

function showBusy(isBusy, text) {
  if (!isBusy && document.activeElement === cancel) area.focus();
  cancel.hidden = !isBusy;
  outcome().ariaBusy = isBusy;
  state.textContent = text;
}

function showFailure(text) {
  const box = Object.assign(document.createElement("p"), { className: "mistake", role: "alert", textContent: text });
  outcome().replaceChildren(box);
}

function remember(parameters) {
  const search = String(parameters).length > LONGEST_ADDRESS ? "" : `?${parameters}`;
  const query = parameters.get("query");
  if (search === location.search && query === entry.query) return;
  // Text that has been run belongs to the new entry, so Back shows the query before it.
  withDrafts((drafts) => drafts.removeItem(entry.id));
  entry = newEntry(query);
  history.pushState(entry, "", location.pathname + search);
  keepDraft();
}

function prepareOutcome() {
  markLine(Number(document.getElementById("result")?.dataset.line));
  document.getElementById("mend")?.removeAttribute("hidden");
  offerCopy();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  run(new URLSearchParams({ query: area.value }));
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
cancel.addEventListener("click", () => running.abort());
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-view]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    await run(new URL(link.href).searchParams);
    const links = [...document.querySelectorAll("a[data-view]")];
    (links.find((other) => other.dataset.view === link.dataset.view) ?? links.at(-1))?.focus({ preventScroll: true });
  } else if (event.target.id === "mend") {
    replaceRange(area, 0, 0, `${document.getElementById("to-add").textContent}\n`);
    form.requestSubmit();
  }
});
addEventListener("popstate", () => {
  if (!history.state) history.replaceState(entry, ""); // a link within the page
  else if (history.state.id !== entry.id) location.reload();
});
area.addEventListener("input", keepDraft);

history.replaceState(entry, "");
area.value = withDrafts((drafts) => drafts.getItem(entry.id)) ?? entry.query;
document.getElementById("shortcut").hidden = false;
light(area, keywords);
complete(area, keywords);
prepareOutcome();
