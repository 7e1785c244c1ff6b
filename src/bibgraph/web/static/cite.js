// Adds buttons to the citations on a work's page. Without a script, their text is there to select.
{
  const button = (label, act) => {
    const made = Object.assign(document.createElement("button"), { type: "button", className: "plain", textContent: label });
    made.addEventListener("click", act);
    return made;
  };

  // HTML turns every line end into LF, and RIS wants CR LF. Reference managers take CSL-JSON as a list.
  const fileText = ({ textContent: text, dataset: { file = "" } }) => {
    if (file.endsWith(".ris")) return text.replaceAll("\n", "\r\n");
    return file.endsWith(".json") ? `[${text.trim()}]\n` : text;
  };

  const copy = async (source, status) => {
    try {
      await navigator.clipboard.writeText(fileText(source));
      status.textContent = "Copied.";
    } catch {
      // A page that is served over plain http has no clipboard.
      getSelection().selectAllChildren(source);
      status.textContent = "The text is selected. Copy it with your keyboard or menu.";
    }
  };

  const download = (source) => {
    const href = URL.createObjectURL(new Blob([fileText(source)], { type: source.dataset.type }));
    Object.assign(document.createElement("a"), { href, download: source.dataset.file }).click();
  };

  for (const source of document.querySelectorAll("#cite [data-label]")) {
    const { label, file } = source.dataset;
    const actions = Object.assign(document.createElement("p"), { className: "actions" });
    const status = document.createElement("small");
    status.setAttribute("aria-live", "polite");
    actions.append(button(`Copy ${label}`, () => copy(source, status)));
    if (file) actions.append(button(`Download ${label}`, () => download(source)));
    actions.append(status);
    source.after(actions);
  }
}
