// Back returns to the same place in a list. A browser cannot see to that, because the list is made after it loads.
import { onPause } from "./elements.js";

// Notes in the history how many items `list` has, and how far down it the reader is.
export function keepPlaceIn(list) {
  const keep = () => {
    if (list.ariaBusy === "true") return;
    history.scrollRestoration = list.children.length ? "manual" : "auto";
    history.replaceState({ shown: list.children.length, top: scrollY ? list.getBoundingClientRect().top : null }, "");
  };
  addEventListener("click", keep, { capture: true });
  onPause(window, keep, "scroll");
}

// `place` is the history's state.
export function returnTo(place, list) {
  if (place?.shown) scrollTo(0, place.top === null ? 0 : scrollY + list.getBoundingClientRect().top - place.top);
}
