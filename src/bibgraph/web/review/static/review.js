// The keys, and the waiting. Every answer is a plain form, which names its keys in `data-key`.
let isSent = false;
let isTouched = false;

// A second press must not answer again before the next question is on the screen.
addEventListener("submit", (event) => {
  if (isSent) event.preventDefault();
  isSent = true;
});
addEventListener("pageshow", () => (isSent = false));
addEventListener("input", () => (isTouched = true));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isSent) return;
  if (event.target.matches("input[type=search]")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // Caps Lock does not count as Shift.
  const isLetter = /^[a-z]$/i.test(event.key);
  const key = !isLetter ? event.key : event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key.split(" ").includes(key));
  if (!control) return;
  event.preventDefault();
  if (control.type === "search") {
    control.focus();
    control.select();
  } else {
    isSent = control.matches("a"); // else a quick A after Skip would accept the question that was skipped
    control.click();
  }
});

for (const control of document.querySelectorAll("[data-key]")) {
  control.ariaKeyShortcuts = control.dataset.key.replace(/\b[A-Z]\b/, "Shift+$&");
}

document.getElementById("tick")?.addEventListener("click", () => {
  const boxes = [...document.querySelectorAll("input[name=work]")];
  const checked = !boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = checked;
  isTouched = true;
});

// Asks until `isOver` says so.
async function watch(isOver, pause) {
  while (!isOver(await (await fetch("status")).json())) await new Promise((wake) => setTimeout(wake, pause));
}

const bar = document.getElementById("progress");
const reading = document.getElementById("reading");
try {
  if (bar) {
    await watch(({ rebuilding, stage, done, total }) => {
      if (!rebuilding) return true;
      document.getElementById("stage").textContent = stage;
      if (total) Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute("value");
    }, 250);
    location.replace("apply");
  } else if (reading) {
    await watch((status) => !status.reading, 500);
    if (isTouched || isSent) reading.textContent = "The works have been read. The next page shows all the evidence.";
    else location.reload();
  }
} catch {
  (reading ?? document.getElementById("stage")).textContent = "bibgraph review has stopped. Start it again for a new link.";
}
