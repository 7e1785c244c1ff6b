// A stored query's form: suggestions that follow what is typed, and an address without the blank fields.
import { offerCopy } from "./editor-share.js";

const PAUSE_MS = 150;
const form = document.getElementById("question");
let waiting = 0;

async function suggest(input) {
  const typed = input.value;
  const reply = await fetch(`../suggestions?${new URLSearchParams({ parameter: input.name, typed })}`);
  const offers = reply.ok ? await reply.json() : [];
  if (input.value === typed) input.list.replaceChildren(...offers.map((offer) => new Option(offer.label, offer.value)));
}

for (const type of ["input", "focusin"]) {
  form?.addEventListener(type, ({ target }) => {
    if (!target.list) return;
    clearTimeout(waiting);
    waiting = setTimeout(() => suggest(target).catch(() => target.list.replaceChildren()), PAUSE_MS);
  });
}
form?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
offerCopy();
