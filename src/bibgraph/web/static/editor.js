// The editor works without this. It adds a shortcut, and sends a query that is too long for an address by POST.
"use strict";

const editor = document.getElementById("editor");
const LONGEST_ADDRESS = 6000;

document.getElementById("shortcut").hidden = false;
editor.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
});
editor.addEventListener("submit", (event) => {
  const text = editor.elements.query.value;
  editor.method = encodeURIComponent(text).length > LONGEST_ADDRESS ? "post" : "get";
  // To a browser the same address with #result is only a place on this page, and it would send nothing.
  const shown = new URLSearchParams(location.search);
  if (editor.method === "get" && [...shown].length === 1 && shown.get("query")?.replaceAll("\r\n", "\n") === text) {
    event.preventDefault();
    location.hash = "result";
    location.reload();
  }
});
