// Finds works, and people, organisations, venues and topics, by their words or an identifier.
import { about, fileOf, load, lookUp, root, shardOf, worksOf } from "./index.js";
import { PREFIX, begins, doiWithin, fitOfName, identifiersOf, plain, runsOfName, start, withoutAddress, wordsOf } from "./words.js";

const [TEXT, GIVEN_NAME, WHOLE_NAME] = ["", "*", "="];
const MOST_WORDS = 40;
const [MOST_CITED_WORDS, MOST_CITED_WORKS, TELLING_TITLE] = [80, 12, 4];
const WHOLE_FIT = 3;
const SMALL_BYTES = 100_000;

const joined = (words) => words.map(({ text }) => text).join(" ");
const shardsOf = (texts) => Promise.all(texts.map((text) => load(`words-${shardOf(start(text))}`)));
const isYear = ({ text }) => /^\d{4}$/.test(text);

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
  const shards = await shardsOf(words.map(({ text }) => text));
  const found = new Map();
  for (const [position, { text }] of words.entries()) {
    for (const [known, sense, steps] of shards[position]) {
      if (!begins(known, text) || sense.startsWith(WHOLE_NAME)) continue;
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

// Each run of words that is the whole name of an organisation, venue or topic, as {from, until, thing}.
// Almost any word is some topic's name, so a topic counts only alone or with a year.
async function namesAmong(words) {
  const shards = await shardsOf(words.map(({ text }) => text));
  const found = [];
  for (const [position, { text }] of words.entries()) {
    for (const [known, sense, pages] of shards[position]) {
      if (known !== text || !sense.startsWith(WHOLE_NAME)) continue;
      const name = sense.slice(1).split(" ");
      const from = position - name.indexOf(known);
      if (!name.every((word, n) => words[from + n]?.text === word)) continue;
      const isAlone = [...words.slice(0, from), ...words.slice(from + name.length)].every(isYear);
      for (const page of pages) if (isAlone || !page.startsWith("term/")) found.push({ from, until: from + name.length, page });
    }
  }
  return Promise.all(found.map(async (run) => ({ ...run, thing: await lookUp("page", run.page) })));
}

// Gives {scores, named}. For each thing whose name was typed, `named` has its `own` works, and where the name begins.
async function withAllWords(words) {
  const [runs, names] = await Promise.all([runsByWork(words), namesAmong(words)]);
  const lists = await Promise.all(names.map(async ({ thing }) => new Set(await worksOfThings([thing]))));
  const scores = new Map();
  const score = (work) => {
    const value = scoreOf(runs.get(work), words);
    if (value) scores.set(work, value);
  };
  for (const work of runs.keys()) score(work);
  const byOwnWords = new Set(scores.keys());
  for (const [n, { from, until }] of names.entries()) {
    for (const work of lists[n]) runs.set(work, [...(runs.get(work) ?? []), [from, until, until - from, TEXT]]);
  }
  for (const list of lists) list.forEach(score);
  const named = new Map();
  for (const [n, { from, until, thing }] of names.entries()) {
    const works = [...lists[n]].filter((work) => scores.has(work));
    if (until - from === words.length || works.some((work) => !byOwnWords.has(work))) named.set(thing, { own: new Set(works), from });
  }
  return { scores, named };
}

// A DOI is found by its words. A longer DOI that begins with them scores less.
async function withDoiIn(typed) {
  const doi = doiWithin(typed);
  if (!doi) return [];
  const { scores } = await withAllWords(wordsOf(withoutAddress(`https://doi.org/${doi}`)).slice(0, MOST_WORDS));
  const best = [...scores.values()].reduce((a, b) => Math.max(a, b), 0);
  return [...scores.keys()].filter((work) => scores.get(work) === best);
}

// The works that a citation means, in any style. It has the whole title, and if that is short, an author or the venue.
// Of several such works, those that have most of its words are taken.
async function cited(typed) {
  const whole = ` ${plain(typed)} `;
  const texts = [...new Set(whole.split(" "))].filter((text) => text.length > 1 || text > "z").slice(0, MOST_CITED_WORDS);
  const [counts, byAuthor] = [new Map(), new Set()];
  for (const [position, shard] of (await shardsOf(texts)).entries()) {
    const having = new Set();
    for (const [known, sense, steps] of shard) {
      if (known !== texts[position] || sense === GIVEN_NAME || sense.startsWith(WHOLE_NAME)) continue;
      for (const work of worksOf(steps)) {
        having.add(work);
        if (sense !== TEXT) byAuthor.add(work);
      }
    }
    // A rare word says more than "of" does.
    for (const work of having) counts.set(work, (counts.get(work) ?? 0) + 1 / Math.log2(1 + having.size));
  }
  const likely = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, MOST_CITED_WORKS);
  const has = (text) => Boolean(plain(text)) && whole.includes(` ${plain(text)} `);
  const shown = await Promise.all(likely.map(async (work) => (await load(`works-${fileOf(work)}`))[work]));
  const fitting = likely.filter((work, n) => {
    const [, title, , year, , venue] = shown[n];
    return has(title) && (plain(title).split(" ").length >= TELLING_TITLE || byAuthor.has(work) || has(venue || String(year ?? "")));
  });
  return fitting.filter((work) => counts.get(work) === counts.get(fitting[0]));
}

// Gives the `scores` of the works that fit, the things that were `named`, and whether the text `isCitation`.
export async function findWorks(typed) {
  const alike = (works, more) => ({ scores: new Map(works.map((work) => [work, 1])), named: new Map(), ...more });
  const { works, things } = await identified(typed);
  works.push(...(await worksOfThings(things)));
  if (works.length) return alike(works);
  const found = await withAllWords(wordsOf(withoutAddress(typed)).slice(0, MOST_WORDS));
  if (found.scores.size) return found;
  const byDoi = await withDoiIn(typed);
  const meant = byDoi.length ? byDoi : await cited(typed);
  return alike(meant, { isCitation: meant.length > 0 });
}

function fitOfThing(words, name) {
  const known = name.split(/[ |]/);
  const hasAll = words.every(({ text }) => known.some((word) => word.startsWith(text)));
  if (!words.some(({ text }) => known.some((word) => begins(word, text)))) return 0;
  if (name.includes("|")) return fitOfName(words, name) || Number(hasAll && words.length === 1);
  if (name === joined(words)) return WHOLE_FIT;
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
  const fits = new Map(candidates.map((thing) => [thing[0], [Math.max(...thing[6].map((name) => fitOfThing(words, name))), thing]]));
  for (const { from, until, thing } of await namesAmong(words)) {
    if (until - from === words.length) fits.set(thing[0], [WHOLE_FIT, thing]);
  }
  return [...fits.values()]
    .filter(([fit]) => fit)
    .sort((a, b) => b[0] - a[0] || b[1][4] - a[1][4])
    .map(([, thing]) => thing);
}
