// What a reader typed, as words and identifiers. catalogue/words.py must split and fold in the same way.
import { about } from "./index.js";

export const PREFIX = 3;
const WORD = /(?=\p{L})[\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u3040-\u30ff\u3400-\u9fff])[\p{L}\p{N}])+/gu;
const DOI_START = /(?:https?:\/\/)?(?:(?:dx\.)?doi\.org\/|doi:\s*)?\b10\.(?=\d{4,}\/)/gi;
const MOST_WORDS = 40;
export const LONGEST_NAME = 6;

const unaccented = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "");
const lowered = (text) => Array.from(text.toLowerCase(), (letter) => about.letters[letter] ?? letter).join("");

export const plain = (text) => (lowered(unaccented(text)).match(WORD) ?? []).join(" ");
export const start = (word) => Array.from(word).slice(0, PREFIX).join("");
export const begins = (known, typed) => known === typed || (typed.length >= PREFIX && known.startsWith(typed));

// Each word as {text, inCapitals, isAcronym, isOptional}. A work need not have "and", or the s of a possessive.
export function wordsOf(typed) {
  const bare = unaccented(typed.replace(DOI_START, " ").replace(/\bet al\b/gi, " ").replaceAll(/[ʼ´`]/g, "'"));
  const found = [...bare.matchAll(WORD)].slice(0, MOST_WORDS);
  return found.map(({ 0: word, index }) => {
    const text = lowered(word);
    const isPossessive = text === "s" && /[\p{L}\p{N}]['’]$/u.test(bare.slice(0, index));
    const isOptional = isPossessive || (text === "and" && found.length > 1);
    return { text, inCapitals: /^\p{Lu}{1,3}$/u.test(word), isAcronym: /^\p{Lu}{2,}$/u.test(word), isOptional };
  });
}

// Whether all of these words are one person's. `name` is "given names|family name".
// Gives 2 if the name bears out every word, 1 if it only agrees with them, and else 0.
export function fitOfName(words, name) {
  const [given, family] = name.split("|", 2).map((part) => part.split(" ").filter(Boolean));
  const rest = [];
  let fit = 2;
  for (const word of words) {
    const at = family.findIndex((known) => begins(known, word.text));
    if (at < 0) rest.push(word);
    else if (family.splice(at, 1)[0] !== word.text) fit = 1;
  }
  if (rest.length === words.length) return 0;
  // In a name that was deposited in one piece, "van der" counts among the given names.
  const unused = given.filter((known) => known.length === 1 || !rest.some(({ text }) => text === known));
  const initials = unused.map((known) => known[0]).join("");
  const parts = rest
    .filter(({ text }) => text.length === 1 || !given.includes(text))
    .flatMap(({ text, inCapitals }) => (inCapitals || initials.startsWith(text) ? Array.from(text) : [text]));
  for (const [position, part] of parts.entries()) {
    const known = unused[position];
    if (known?.startsWith(part)) continue;
    // The record has only an initial, or lacks a middle initial.
    if (known ? known.length > 1 || part[0] !== known : part.length > 1 || !given.length) return 0;
    fit = 1;
  }
  return fit;
}

// Each run of words around `position` that is this person's, as [from, until, fit].
export function* runsOfName(words, position, name) {
  for (let from = position; from >= 0 && position - from < LONGEST_NAME; from--) {
    for (let until = position + 1; until <= words.length && until - from <= LONGEST_NAME; until++) {
      const fit = fitOfName(words.slice(from, until), name);
      if (fit) yield [from, until, fit];
    }
  }
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const plainAddress = (address) => address.toLowerCase().replace(/^https?:\/\/(?:www\.|dx\.)?|\/?(?:#.*)?$/g, "");

// The ways in which the index could have written this identifier or address. None if it is neither.
export function identifiersOf(typed, bases) {
  const text = plainAddress(typed.trim().replace(/^<(.*)>$/, "$1"));
  const base = bases.map(plainAddress).find((known) => text.startsWith(`${known}/`));
  if (base) return [text.slice(base.length + 1).replace(/\/(?:index\.[\w.]+)?(?:\?.*)?$/, "")];
  const forms = [
    [/^(?:orcid(?:\.org\/|:? *))?(\d{4})[- ]?(\d{4})[- ]?(\d{4})[- ]?(\d{3}[\dx])$/, "orcid.org/$1-$2-$3-$4"],
    [/^(?:ror(?:\.org\/|(?: id)?:? *))?(0[a-z\d]{6}\d\d)$/, "ror.org/$1"],
    [/^(?:[ep]?-?issn:? *|portal\.issn\.org\/resource\/issn\/)?(\d{4})[-– ]?(\d{3}[\dx])$/, "issn:$1-$2"],
    [/^(?:isbn:? *)?(97[89](?:[- ]?\d){10})$/, (_, digits) => `isbn:${digits.replace(/\D/g, "")}`],
    [/^(?:doi(?:\.org\/|: *))?(10\.\d{4,}\/\S+)$/, (_, doi) => `doi.org/${decoded(doi)}`],
    [/^(?:doi(?:\.org\/|: *))?(10\.\d{4,}\/\S+)$/, (_, doi) => `work/${decoded(doi)}`],
    [/^(?:pmid:? *|pubmed\.ncbi\.nlm\.nih\.gov\/)?(\d{5,9})$/, "pmid:$1"],
    [/^(?:\S*\/)?(pmc\d+)$/, "pmcid:$1"],
    [/^(?:arxiv(?:\.org\/(?:abs|pdf)\/|: *))?(\d{4}\.\d{4,5}|[a-z.-]+\/\d{7})(?:v\d+)?(?:\.pdf)?$/, "arxiv:$1"],
    [/^(?:openalex\.org\/(?:works\/)?)?(w\d+)$/, "openalex:$1"],
    [/^(?:hdl\.handle\.net\/|hdl:)(\S+)$/, "handle:$1"],
    [/^\S+[./:]\S+$/, "$&"],
  ];
  return forms.filter(([form]) => form.test(text)).map(([form, written]) => text.replace(form, written));
}

// The DOI within a publisher's address, or else the text as it is.
export function withoutAddress(typed) {
  const doi = /^\s*https?:\/\/\S*?\b(10\.\d{4,}\/[^\s?#]+)\S*\s*$/.exec(decoded(typed));
  return doi ? doi[1].replace(/\/(?:full|abstract|e?pdf|html|meta)$|\.pdf$/, "") : typed;
}

// The DOI in a citation, without the full stop after it.
export const doiWithin = (typed) => /\b10\.\d{4,}\/\S*[^\s.,;]/.exec(typed)?.[0];
