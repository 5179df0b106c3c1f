// Finds typed words in a review's text, whatever their case, accents and kind of apostrophe.

// The vowel signs of Indic scripts and Thai, and the voicing marks of kana, are no accents.
const UNSEEN = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\ufe0f\p{Cf}]/gu;
const PLAIN_LETTERS = { ß: "ss", ς: "σ", ı: "i", ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe" };
// Korean has spaces, but joins its particles to the word.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
  .map((script) => `\\p{scx=${script}}`).join("");
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])`;
const [STARTS_WITH_LETTER, ENDS_WITH_LETTER] = [`^${LETTER}`, `${LETTER}$`].map((source) => new RegExp(source, "u"));
const CHARACTER_WITH_MARKS = /[^][\p{M}\u1160-\u11ff\uff9e\uff9f]*/gu;

function folded(text) {
  return text
    .replace(/[’‘ʼ´`]/g, "'").replace(/[“”„«»「」]/g, '"').replace(/[‐‑–—]/g, "-").replace(/[™℠]/g, " ")
    .normalize("NFKD").toLowerCase().replace(UNSEEN, "")
    .replace(/[ßςıøłđæœ]/g, (letter) => PLAIN_LETTERS[letter]).normalize("NFC");
}

function patternOf(term) {
  const words = term.replace(/^\*+|\*+$/g, "");
  let source = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  if (STARTS_WITH_LETTER.test(words) && !term.startsWith("*")) source = `(?<!${LETTER})${source}`;
  // "crew" is in "crew's", but "can" is not in "can't".
  if (ENDS_WITH_LETTER.test(words) && !term.endsWith("*")) source += `(?!${LETTER}|'t\\b)`;
  return new RegExp(source, "gu");
}

// One for each word and each quoted phrase. A review must match them all.
function searchPatterns(query) {
  return [...folded(query).matchAll(/"([^"]*)"?|[^\s"]+/g)]
    .map(([word, phrase]) => phrase?.trim() ?? (word.replace(/^[.,;:!?'(。、]+|[.,;:!?')。、]+$/g, "") || word))
    .filter((term) => /[^*]/.test(term))
    .map(patternOf);
}

function hasAll(review, patterns) {
  return patterns.every((pattern) => (review.folded ??= folded(review.text)).search(pattern) >= 0);
}

// Where the patterns match. Folding changes lengths, so each folded character remembers where it came from.
function hitsIn(text, patterns) {
  if (!patterns.length) return [];
  const parts = [], origins = [];
  for (const { 0: character, index } of text.matchAll(CHARACTER_WITH_MARKS)) {
    parts.push(folded(character));
    for (let unit = 0; unit < parts.at(-1).length; unit++) origins.push([index, index + character.length]);
  }
  const searched = parts.join("");
  return patterns.flatMap((pattern) => [...searched.matchAll(pattern)]).map(({ 0: hit, index }) => (
    { start: origins[index][0], end: origins[index + hit.length - 1][1], role: "hit" }
  ));
}
