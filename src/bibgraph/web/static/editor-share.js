// The link to a result is copied by a click. Browsers allow that only over https or on loopback; elsewhere it stays a link.
export function offerCopy() {
  const link = document.getElementById("share");
  if (!link || !navigator.clipboard) return;
  Object.assign(link, { textContent: "Copy link to this result", ariaLive: "polite" });
  link.addEventListener("click", (event) => {
    event.preventDefault();
    navigator.clipboard.writeText(link.href).then(
      () => (link.textContent = "Link copied"),
      () => location.assign(link.href),
    );
  });
}
