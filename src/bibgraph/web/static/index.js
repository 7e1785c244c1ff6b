// Reads the files that catalogue/explore_index.py describes, and `values` of web/pages/explore.py.
export const root = new URL("../", import.meta.url);
export const about = {};

const files = new Map();

export async function fetched(name, options) {
  // The stamp keeps a browser from mixing its cached files with those of a newer site.
  const response = await fetch(new URL(`explore/data/${name}.bin?${about.stamp ?? ""}`, root), options);
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return new Response(response.body.pipeThrough(new DecompressionStream("deflate"))).json();
}

export function load(name) {
  if (!files.has(name)) {
    const reply = fetched(name);
    reply.catch(() => files.delete(name));
    files.set(name, reply);
  }
  return files.get(name);
}

export async function openIndex() {
  if (about.stamp) return;
  const [index, values] = await Promise.all(["about", "values"].map((name) => fetched(name, { cache: "no-cache" })));
  Object.assign(about, index, { values });
}

// By CRC-32.
export function shardOf(text) {
  let sum = -1;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return (~sum >>> 0) % about.shards;
}

export const fileOf = (work) => Math.floor(work / about.perFile);

export async function lookUp(parameter, value) {
  const key = `${parameter}=${value}`;
  return (await load(`keys-${shardOf(key)}`))[key];
}

// 1 at the number of each work. With many works this is much faster than a Set.
export function setOf(works) {
  const flags = new Uint8Array(works.reduce((a, b) => Math.max(a, b), 0) + 1);
  for (const work of works) flags[work] = 1;
  return flags;
}

export function worksOf(steps) {
  let work = 0;
  return steps.map((step) => (work += step));
}
