// Finds works, and people, organisations, venues and topics, by their words or an identifier.
import { about, fileOf, load, lookUp, root, shardOf, worksOf } from "./index.js";
import { affordable, inflections, isOneSlip, joined, mendedIn, mendedReadings, readingsOf, wordFile } from "./spelling.js";
import { LONGEST_NAME, PREFIX, begins, doiWithin, fitOfName, identifiersOf, plain, runsOfName, start, withoutAddress, wordsOf } from "./words.js";

const [TEXT, GIVEN_NAME, WHOLE_NAME, INITIALS] = ["", "*", "=", "^"];
const [MOST_CITED_WORDS, MOST_CITED_WORKS, TELLING_TITLE] = [80, 12, 4];
const WHOLE_FIT = 3;
const [SMALL_BYTES, WORD_BYTES, RARE_WORD_BYTES] = [60_000, 250_000, 80_000];
const LONG_TITLE = 5;

const shardsOf = (texts) => Promise.all(texts.map(wordFile));
const leadsToPages = (sense) => sense.startsWith(WHOLE_NAME) || sense === INITIALS;
const isYear = ({ text }) => /^\d{4}$/.test(text);

// What has this identifier or address: {works, things}.
export async function identified(typed) {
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
    const others = inflections(text);
    for (const [known, sense, steps] of shards[position]) {
      const isInflected = sense === TEXT && others.includes(known);
      if (!(begins(known, text) || isInflected) || leadsToPages(sense)) continue;
      const runs =
        sense === TEXT || sense === GIVEN_NAME
          ? [[position, position + 1, known === text ? 2 : isInflected || known === `${text}s` ? 1.5 : 1, sense]]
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
    if (word.isOptional) reach(position + 1, "text", Math.max(text, given, family), 0);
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

// A title that has the words and no others goes first. The index has the length of a short title as a word, such as #2.
async function favourWholeTitles(scores, words) {
  const length = `#${words.length}`;
  const [, , steps = []] = (await wordFile(length)).find(([known]) => known === length) ?? [];
  for (const work of worksOf(steps)) if (scores.has(work)) scores.set(work, scores.get(work) + 0.2);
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
  for (const [n, { from, until, thing }] of names.entries()) {
    // The works of MIT go before those on mitochondria, and if it was typed in capitals, before German titles.
    const weight = words[from].isAcronym && until - from === 1 && !thing[0].startsWith("term/") ? 3 : 1.25;
    for (const work of lists[n]) runs.set(work, [...(runs.get(work) ?? []), [from, until, weight * (until - from), TEXT]]);
  }
  for (const list of lists) list.forEach(score);
  if (scores.size > 1) await favourWholeTitles(scores, words);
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
  const { works } = await identified(doi);
  if (works.length) return works;
  const { scores } = await withAllWords(wordsOf(withoutAddress(`https://doi.org/${doi}`)));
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
      if (known !== texts[position] || sense === GIVEN_NAME || leadsToPages(sense)) continue;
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

// As withAllWords, for the best of several readings. `mended` has the words that stand for a typo and found something.
async function withAnyReading(readings) {
  const all = { scores: new Map(), named: new Map(), mended: new Set() };
  for (const [n, { scores, named }] of (await Promise.all(readings.map(withAllWords))).entries()) {
    for (const [work, score] of scores) all.scores.set(work, Math.max(score, all.scores.get(work) ?? 0));
    for (const [thing, found] of named) if (!all.named.has(thing)) all.named.set(thing, found);
    if (scores.size) for (const text of mendedIn(readings[n])) all.mended.add(text);
  }
  return all;
}

const textsOf = (words) => words.map(({ text }) => text);

function isCostly(words) {
  const shards = new Set(words.map(({ text }) => shardOf(start(text))));
  return words.length >= LONG_TITLE && [...shards].reduce((sum, shard) => sum + about.wordSizes[shard], 0) > WORD_BYTES;
}

// The few works that have most of the rarest words.
async function withRareWords(words) {
  const sizeOf = (text) => about.wordSizes[shardOf(start(text))];
  const texts = [...new Set(textsOf(words))].sort((a, b) => sizeOf(a) - sizeOf(b));
  const rare = [...new Set([...texts.slice(0, 3), ...affordable(texts, (text) => [text], about.wordSizes, RARE_WORD_BYTES)])];
  const counts = new Map();
  for (const [position, shard] of (await shardsOf(rare)).entries()) {
    const rows = shard.filter(([known, sense]) => sense === TEXT && begins(known, rare[position]));
    for (const work of new Set(rows.flatMap(([, , steps]) => worksOf(steps)))) counts.set(work, (counts.get(work) ?? 0) + 1);
  }
  const most = [...counts.values()].reduce((a, b) => Math.max(a, b), 0);
  const best = [...counts.keys()].filter((work) => counts.get(work) === most);
  return best.length > 2 * MOST_CITED_WORKS ? [] : best;
}

// The words of a title that stand for typos, or null if it lacks any other word of the reading.
function slipsIn(known, reading) {
  const has = ({ text, isOptional }) => isOptional || known.some((word) => begins(word, text) || inflections(text).includes(word));
  const slips = reading.filter((word) => !has(word)).map(({ text }) => known.find((word) => isOneSlip(word, text)));
  return slips.length <= 2 && slips.every(Boolean) ? slips : null;
}

// In a large collection, the files of all the words of a title are too much to fetch. So a title is looked up by its
// rarest words, and compared with those of the works that have them. Null if the words are no title, or also a name.
async function asTitle(readings) {
  const [works, things] = await Promise.all([withRareWords(readings[0]), withWordsInName(readings[0])]);
  if (things.some(([fit]) => fit === WHOLE_FIT)) return null;
  const compared = await Promise.all(
    works.map(async (work) => {
      const spellings = readingsOf((await load(`works-${fileOf(work)}`))[work][1]);
      const [slips] = readings.map((reading) => slipsIn(textsOf(spellings.flat()), reading)).filter(Boolean).sort((a, b) => a.length - b.length);
      return { work, slips, isWhole: spellings[0].length <= readings[0].length + 1 };
    }),
  );
  const fewest = Math.min(...compared.map(({ slips }) => slips?.length ?? Infinity));
  const fitting = compared.filter(({ slips }) => slips?.length === fewest);
  if (!fitting.some(({ isWhole }) => isWhole)) return null;
  const scores = new Map(fitting.map(({ work, isWhole }) => [work, isWhole ? 2 : 1]));
  return { scores, named: new Map(), mended: new Set(fitting.flatMap(({ slips }) => slips)), isTitle: true };
}

// Gives the `scores` of the works that fit, the things that were `named`, and how else the text was read:
// whether it `isTitle` or `isCitation`, and the words that were `mended`.
export async function findWorks(typed) {
  const alike = (works, more) => ({ scores: new Map(works.map((work) => [work, 1])), named: new Map(), ...more });
  const { works, things } = await identified(typed);
  // A book's DOI also gives its chapters, which come after the book.
  const byIdentifier = alike(await worksOfThings(things));
  for (const work of works) byIdentifier.scores.set(work, 2);
  if (byIdentifier.scores.size) return byIdentifier;
  const readings = readingsOf(withoutAddress(typed));
  const found = (isCostly(readings[0]) && (await asTitle(readings))) || (await withAnyReading(readings));
  if (found.scores.size && (found.isTitle || found.named.size || readings.length > 1)) return found;
  if (found.scores.size) {
    // A misspelt word can pass for a given name of which a record has only the initial. Such works go last.
    const mended = await withAnyReading(await mendedReadings(readings[0], about.wordSizes, { onlyUnknown: true }));
    for (const work of found.scores.keys()) if (!mended.scores.has(work)) mended.scores.set(work, 0.5);
    return mended.mended.size ? mended : found;
  }
  const byDoi = await withDoiIn(typed);
  const meant = byDoi.length ? byDoi : await cited(typed);
  if (meant.length) return alike(meant, { isCitation: true });
  return withAnyReading(await mendedReadings(readings[0], about.wordSizes));
}

function fitOfThing(typed, name) {
  const known = name.split(/[ |]/);
  const words = typed.filter(({ isOptional }) => !isOptional);
  if (name.includes("|")) return fitOfName(words, name) || Number(words.length === 1 && known.some((word) => begins(word, words[0].text)));
  if (name === joined(typed) || name === joined(words)) return WHOLE_FIT;
  const isInflected = ({ text }) => inflections(text).some((other) => known.includes(other));
  if (!words.some((word) => known.some((other) => begins(other, word.text)) || isInflected(word))) return 0;
  if (words.every(({ text }) => known.includes(text))) return 2;
  return Number(words.every((word) => known.some((other) => other.startsWith(word.text)) || isInflected(word)));
}

// The things that have the words in a name, as [fit, thing]. A thing is in the shard of each of its words.
async function withWordsInName(words) {
  const filed = words.filter(({ text, isOptional }) => !isOptional && !about.smallWords.includes(text));
  const long = filed.filter(({ text, inCapitals }) => text.length >= PREFIX && !inCapitals);
  const shards = [long, filed, words].find((some) => some.length).map(({ text }) => shardOf(start(text)));
  shards.sort((a, b) => about.thingSizes[a] - about.thingSizes[b]);
  // One shard would miss a person whose record has only the initial of a given name that was typed.
  const most = words.length >= LONG_TITLE || mendedIn(words).length ? 2 : 4;
  const needed = new Set(shards.filter((shard, n) => !n || (n < most && about.thingSizes[shard] < SMALL_BYTES)));
  const candidates = (await Promise.all(Array.from(needed, (shard) => load(`things-${shard}`)))).flat();
  return candidates.map((thing) => [Math.max(...thing[6].map((name) => fitOfThing(words, name))), thing]);
}

// The things that have the words as their whole name, if only in one work.
async function withWholeName(words) {
  return (await namesAmong(words)).filter(({ from, until }) => until - from === words.length).map(({ thing }) => [WHOLE_FIT, thing]);
}

// The things whose initials are the one word typed, though no record calls them so.
async function withInitials([word, ...others]) {
  const [, , pages = []] = (await wordFile(word.text)).find(([known, sense]) => known === word.text && sense === INITIALS) ?? [];
  return Promise.all((others.length ? [] : pages).map(async (page) => [word.isAcronym ? WHOLE_FIT - 0.5 : 0.5, await lookUp("page", page)]));
}

// The names of authors who have no page, as [fit, thing]. Such a thing has the filter `author-name` and no page.
async function authorNames(typed) {
  const words = typed.filter(({ isOptional }) => !isOptional);
  const found = new Map();
  for (const [known, sense, steps] of words.length > LONGEST_NAME ? [] : (await shardsOf(words.map(({ text }) => text))).flat()) {
    const name = sense.split("|").slice(2).join("|");
    const fit = name && words.some(({ text }) => begins(known, text)) && fitOfName(words, sense);
    if (fit) found.set(name, [fit, [null, name, "Name of an author", "", steps.length, [], [], "author-name"]]);
  }
  return [...found.values()];
}

// Best first. If nothing has the words and it `mayMend`, it tries them with a typo mended.
export async function findThings(typed, mayMend = true) {
  const { things } = await identified(typed);
  const readings = readingsOf(typed);
  if (things.length || !readings[0].length) return things;
  const search = async (some) => {
    const found = await Promise.all(some.flatMap((words) => [withWordsInName, withWholeName, withInitials, authorNames].map((find) => find(words))));
    const ranked = found.flat().filter(([fit]) => fit);
    // An acronym stands for an organisation or venue before it stands for a topic.
    const isTopic = ([page]) => Boolean(readings[0][0].isAcronym && page?.startsWith("term/"));
    for (const entry of ranked) if (isTopic(entry[1])) entry[0] = Math.min(entry[0], 2);
    return withoutRepeats(ranked.sort(([a, one], [b, other]) => b - a || other[4] - one[4]).map(([, thing]) => thing));
  };
  const found = await search(readings);
  return found.length || !mayMend || readings[0].length > 2 * LONGEST_NAME ? found : search(await mendedReadings(readings[0], about.thingSizes));
}

// Each where it first stands. Spellings of a name that lead to one list are one thing.
export function withoutRepeats(things) {
  const seen = new Set();
  return things.filter(([page, name]) => !seen.has(page ?? plain(name)) && seen.add(page ?? plain(name)));
}
