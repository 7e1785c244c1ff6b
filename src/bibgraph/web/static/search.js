// Finds works, and people, organisations, venues and topics, by their words or an identifier.
import { about, load, lookUp, root, shardOf, worksOf } from "./index.js";
import { PREFIX, begins, fitOfName, identifiersOf, runsOfName, start, withoutAddress, wordsOf } from "./words.js";

const [TEXT, GIVEN_NAME] = ["", "*"];
const MOST_WORDS = 40;
const SMALL_BYTES = 100_000;

const joined = (words) => words.map(({ text }) => text).join(" ");

// What has this identifier or address: {works, things}.
async function identified(typed) {
  const bases = [root.href, document.querySelector("[data-base]").dataset.base];
  const [works, things] = [[], []];
  for (const identifier of identifiersOf(typed, bases)) {
    const [own, page] = await Promise.all([lookUp("id", identifier), lookUp("at", identifier)]);
    const thing = await lookUp("page", page ?? `${identifier}/`);
    works.push(...worksOf(own?.[1] ?? []));
    if (thing && !things.includes(thing)) things.push(thing);
  }
  return { works, things };
}

// For each work, the runs of typed words that it has, as [from, until, score, sense].
async function runsByWork(words) {
  const shards = await Promise.all(words.map(({ text }) => load(`words-${shardOf(start(text))}`)));
  const found = new Map();
  for (const [position, { text }] of words.entries()) {
    for (const [known, sense, steps] of shards[position]) {
      if (!begins(known, text)) continue;
      const runs =
        sense === TEXT || sense === GIVEN_NAME
          ? [[position, position + 1, known === text ? 2 : 1, sense]]
          : Array.from(runsOfName(words, position, sense), ([from, until, fit]) => {
              return [from, until, (fit + 0.5) * (until - from), sense];
            });
      for (const work of worksOf(steps)) {
        if (found.has(work)) found.get(work).push(...runs);
        else found.set(work, [...runs]);
      }
    }
  }
  return found;
}

// The best score of runs that together are all the words, or 0.
// A given name on its own may not stand beside another name, or two authors would pass for one.
function scoreOf(runs, words) {
  if (runs.length === 1) {
    const [[from, until, score]] = runs;
    if (until - from === words.length) return score;
  }
  const best = [{ text: 1 }];
  for (const [position, word] of words.entries()) {
    if (!best[position]) continue;
    const { text = 0, given = 0, family = 0 } = best[position];
    const reach = (until, last, before, score) => {
      if (before) (best[until] ??= {})[last] = Math.max(best[until][last] ?? 0, before + score);
    };
    if (word.text === "and" && words.length > 1) reach(position + 1, "text", Math.max(text, given, family), 0);
    for (const [from, until, score, sense] of runs) {
      if (from !== position) continue;
      if (sense === TEXT) reach(until, "text", Math.max(text, given, family), score);
      // Each character of a Chinese or Japanese name is a word.
      else if (sense === GIVEN_NAME) reach(until, "given", word.text.length > 1 ? text : Math.max(text, given), score);
      else reach(until, "family", Math.max(text, family), score);
    }
  }
  return Math.max(0, ...Object.values(best[words.length] ?? {}));
}

async function worksOfThings(things) {
  const lists = things.flatMap(([page, , , , , parameters]) => parameters.map((name) => lookUp(name, page)));
  return (await Promise.all(lists)).flatMap((list) => worksOf(list?.[1] ?? []));
}

// The `scores` of the works that fit. If no work has the words, they are those of the things that are `named` so.
export async function findWorks(typed) {
  const alike = (works) => new Map(works.map((work) => [work, 1]));
  const { works, things } = await identified(typed);
  const scores = alike([...works, ...(await worksOfThings(things))]);
  if (scores.size) return { scores, named: [] };
  const words = wordsOf(withoutAddress(typed)).slice(0, MOST_WORDS);
  for (const [work, runs] of await runsByWork(words)) {
    const score = scoreOf(runs, words);
    if (score) scores.set(work, score);
  }
  if (scores.size) return { scores, named: [] };
  const named = (await findThings(typed)).filter((thing) => thing[6].includes(joined(words)));
  return { scores: alike(await worksOfThings(named)), named };
}

function fitOfThing(words, name) {
  const known = name.split(/[ |]/);
  const hasAll = words.every(({ text }) => known.some((word) => word.startsWith(text)));
  if (!words.some(({ text }) => known.some((word) => begins(word, text)))) return 0;
  if (name.includes("|")) return fitOfName(words, name) || Number(hasAll && words.length === 1);
  if (name === joined(words)) return 3;
  return hasAll && words.every(({ text }) => known.includes(text)) ? 2 : Number(hasAll);
}

// Best first. A thing is in the shard of each of its words.
export async function findThings(typed) {
  const { things } = await identified(typed);
  const words = wordsOf(typed).slice(0, MOST_WORDS);
  if (things.length || !words.length) return things;
  const long = words.filter(({ text, inCapitals }) => text.length >= PREFIX && !inCapitals);
  const shards = (long.length ? long : words).map(({ text }) => shardOf(start(text)));
  shards.sort((a, b) => about.thingSizes[a] - about.thingSizes[b]);
  // One shard would miss a person whose record has only the initial of a given name that was typed.
  const needed = new Set(shards.filter((shard, n) => !n || (n < 4 && about.thingSizes[shard] < SMALL_BYTES)));
  const candidates = (await Promise.all(Array.from(needed, (shard) => load(`things-${shard}`)))).flat();
  return [...new Map(candidates.map((thing) => [thing[0], thing])).values()]
    .map((thing) => [Math.max(...thing[6].map((name) => fitOfThing(words, name))), thing])
    .filter(([fit]) => fit)
    .sort((a, b) => b[0] - a[0] || b[1][4] - a[1][4])
    .map(([, thing]) => thing);
}
