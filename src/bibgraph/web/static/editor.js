// The editor works without this. It adds a shortcut, and sends a query that is too long for an address by POST.
"use strict";

const editor = document.getElementById("editor");
const LONGEST_ADDRESS = 6000;

document.getElementById("shortcut").hidden = false;
editor.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
});
editor.addEventListener("submit", () => {
  editor.method = encodeURIComponent(editor.elements.query.value).length > LONGEST_ADDRESS ? "post" : "get";
});
