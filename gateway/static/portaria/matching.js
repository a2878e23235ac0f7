// Searching by words, whatever their order, case and accents.

export const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// A test for folded text. Each of `synonyms` is a word that people type, and the words that tools use for it.
export function matcher(query, synonyms = []) {
  const meaningsOf = (word) => synonyms.flatMap(([typed, meanings]) => ([typed, `${typed}s`].map(fold).includes(word) ? meanings : []));
  const words = fold(query).split(/\s+/).map((word) => [word, ...meaningsOf(word).map(fold)]);
  return (text) => words.every((readings) => readings.some((reading) => text.includes(reading)));
}
