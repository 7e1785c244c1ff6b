// What else a reader may have meant. A reading is a list of words, as wordsOf gives them.
import { about, load, shardOf } from "./index.js";
import { begins, start, wordsOf } from "./words.js";

const [MOST_READINGS, MOST_SUSPECTS, SHORTEST_MENDED] = [16, 3, 3];
// Each reading may fetch another file, and together they may fetch this much.
const MENDING_BYTES = 150_000;
const ENDINGS = [[/ies$/, "y"], [/y$/, "ies"], [/es$/, ""], [/s$/, ""], [/ses$/, "sis"], [/sis$/, "ses"], [/men$/, "man"], [/man$/, "men"], [/^children$/, "child"]];

export const joined = (words) => words.map(({ text }) => text).join(" ");
export const wordFile = (text) => load(`words-${shardOf(start(text))}`);

// Its English singular or plural. A plural that only adds letters is found anyway, since a word finds all that it begins.
export function inflections(text) {
  const others = ENDINGS.filter(([ending]) => ending.test(text)).map(([ending, other]) => text.replace(ending, other));
  return others.filter((other) => other.length > 2 && start(other) === start(text));
}

// The words as typed; with ö as oe; with covid19 as two words; and with covid 19 as one.
export function readingsOf(typed) {
  const words = wordsOf(typed);
  const speltOut = wordsOf(typed.normalize().replace(/\P{ASCII}/gu, (letter) => about.speltOut[letter.toLowerCase()] ?? letter));
  const parts = (word) => (/^\p{L}{2,}\d{1,4}$/u.test(word.text) ? word.text.match(/\D+|\d+/g).map((text) => ({ text })) : [word]);
  const readings = [words, speltOut, words.flatMap(parts)];
  for (const [position, word] of words.entries()) {
    const next = words[position + 1]?.text ?? "";
    readings.push([...words.slice(0, position), ...parts(word), ...words.slice(position + 1)]);
    if (/^\p{L}{2,} \d{1,3}$/u.test(`${word.text} ${next}`)) readings.push([...words.slice(0, position), { text: word.text + next }, ...words.slice(position + 2)]);
  }
  return [...new Map(readings.map((reading) => [joined(reading), reading])).values()].slice(0, MOST_READINGS / 2);
}

// Whether one letter was added, left out, changed, or swapped with the next.
export function isOneSlip(a, b) {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2);
  return isSwap || [[1, 1], [1, 0], [0, 1]].some(([inA, inB]) => a.slice(at + inA) === b.slice(at + inB));
}

// The collection's words that are one slip away. A changed letter fits most words by chance, so those come last.
async function nearWords(text) {
  const letters = Array.from(text);
  const pairs = [letters[0] + letters[1], `-${letters.slice(-2).join("")}`];
  // Swapping the middle letters of a short word spoils both of its ends.
  if (letters.length <= 4) pairs.push(letters[0] + letters[2]);
  const files = await Promise.all(pairs.map((pair) => load(`spellings-${shardOf(pair)}`)));
  const isChanged = (known) => known.length === text.length && String([...known].sort()) !== String([...letters].sort());
  return [...new Set(files.flatMap((file) => file.split(" ").filter((known) => isOneSlip(known, text))))].sort((a, b) => isChanged(a) - isChanged(b));
}

// The first items whose words' shards fit into `bytes`, and at least one. `sizes` has the bytes of each shard.
export function affordable(items, textsOf, sizes, bytes) {
  const shards = new Set();
  return items.filter((item, position) => {
    const more = [...new Set(textsOf(item).map((text) => shardOf(start(text))))].filter((shard) => !shards.has(shard));
    const cost = more.reduce((sum, shard) => sum + sizes[shard], 0);
    if (position && cost > Math.max(bytes, 0)) return false;
    bytes -= cost;
    for (const shard of more) shards.add(shard);
    return true;
  });
}

export const mendedIn = (reading) => reading.filter(({ isMended }) => isMended).map(({ text }) => text);

// Readings with a typo mended, in one of the rarest words or in all that no work has. A mended word `isMended`.
// `sizes` are those of the shards in which they will be looked up.
export async function mendedReadings(words, sizes, { onlyUnknown } = {}) {
  const candidates = words.filter(({ text, inCapitals }) => text.length >= SHORTEST_MENDED && !inCapitals && !/\d/.test(text));
  const uses = await Promise.all(
    candidates.map(async ({ text }) => {
      const others = inflections(text);
      const rows = (await wordFile(text)).filter(([known]) => begins(known, text) || others.includes(known));
      return rows.reduce((sum, [, , works]) => sum + works.length, 0);
    }),
  );
  const ranked = candidates.map((word, n) => ({ word, uses: uses[n] })).sort((a, b) => a.uses - b.uses);
  const suspects = ranked.filter(({ uses }) => !(onlyUnknown && uses)).slice(0, MOST_SUSPECTS);
  await Promise.all(suspects.map(async (suspect) => (suspect.near = await nearWords(suspect.word.text))));
  const mend = (reading, { word, near }) => near.map((text) => reading.map((other) => (other === word ? { text, isMended: true } : other)));
  const unknown = suspects.filter(({ uses, near }) => !uses && near.length);
  const together = unknown.length > 1 ? unknown.reduce((readings, suspect) => readings.flatMap((reading) => mend(reading, suspect)), [words]) : [];
  const readings = [...together.slice(0, MOST_READINGS / 2), ...suspects.flatMap((suspect) => mend(words, suspect))];
  return affordable(readings.slice(0, MOST_READINGS), mendedIn, sizes, MENDING_BYTES);
}
