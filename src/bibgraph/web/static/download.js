// Saves a list from the entries that web/pages/contents.py prepared.
import { element } from "./elements.js";
import { fetched, fileOf, load } from "./index.js";

const AT_ONCE = 6;

// `report` is told what share has been fetched.
export async function download(works, format, report) {
  const { name, type, head, between, tail } = (await load("formats"))[format];
  const entries = new Map(works.map((work) => [work, null]));
  const waiting = [...new Set(works.map(fileOf))];
  const total = waiting.length;
  async function fetchAll() {
    while (waiting.length) {
      for (const [work, written] of Object.entries(await fetched(`entries-${waiting.pop()}`))) {
        if (entries.has(Number(work))) entries.set(Number(work), written[format]);
      }
      report(1 - waiting.length / total);
    }
  }
  try {
    await Promise.all(Array.from({ length: AT_ONCE }, fetchAll));
  } finally {
    waiting.length = 0;
  }
  if ([...entries.values()].includes(null)) throw new Error("the site has changed since this page was loaded");
  const href = URL.createObjectURL(new Blob([head, [...entries.values()].join(between), tail], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
