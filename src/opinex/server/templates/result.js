const find = selector => document.querySelector(selector);
const element = (tag, textContent, more = {}) => Object.assign(document.createElement(tag), { textContent, ...more });
const languageName = code => new Intl.DisplayNames("en", { type: "language" }).of(code);
const kindOf = triplet => (triplet.request ? "request" : triplet.sentiment);
const RIGHT_TO_LEFT_SCRIPTS = ["Arab", "Hebr", "Thaa", "Syrc"];

// "auto" goes by the first letter, which is wrong for an Arabic review that opens with a brand's name.
function writingOf(language) {
  const script = language && new Intl.Locale(language).maximize().script;
  return { lang: language ?? "", dir: RIGHT_TO_LEFT_SCRIPTS.includes(script) ? "rtl" : "auto" };
}

function markedText(text, triplets) {
  // Offsets count code points, and a JavaScript string counts UTF-16 units.
  const characters = Array.from(text), classes = characters.map(() => "");
  for (const triplet of triplets) {
    for (const [span, names] of [[triplet.aspect, " aspect"], [triplet.opinion, ` opinion ${kindOf(triplet)}`]]) {
      for (let at = span?.start; at < span?.end; at++) if (!classes[at].includes(names)) classes[at] += names;
    }
  }
  const pieces = document.createDocumentFragment();
  for (let start = 0, end = 1; start < characters.length; end++) {
    if (classes[end] === classes[start]) continue;
    const piece = characters.slice(start, end).join("");
    pieces.append(classes[start] ? element("mark", piece, { className: classes[start].trim() }) : piece);
    start = end;
  }
  return pieces;
}

function tableRows(triplets, lang) {
  const headings = Array.from(document.querySelectorAll("th"), heading => heading.textContent);
  const quoted = span => (span ? element("bdi", span.text, { lang }) : "(implicit)");
  const rows = document.createDocumentFragment();
  for (const triplet of triplets) {
    const row = rows.appendChild(element("tr", ""));
    const contents = [quoted(triplet.aspect), quoted(triplet.opinion), kindOf(triplet), triplet.confidence.toFixed(2)];
    if (triplet.topic) contents.push(element("bdi", [triplet.topic, triplet.subtopic].filter(Boolean).join(" / ")));
    contents.forEach((content, column) => {
      const cell = row.insertCell();
      cell.dataset.heading = headings[column];
      cell.append(content);
    });
  }
  return rows;
}

function drawResult({ text, triplets, language }) {
  const writing = writingOf(language);
  find("#language").textContent = `Language: ${language ? languageName(language) : "too little text to tell"}`;
  Object.assign(find("#marked"), writing).replaceChildren(markedText(text, triplets));
  find("tbody").replaceChildren(tableRows(triplets, writing.lang));
  find("#topic").hidden = !triplets.some(triplet => triplet.topic);
  find("table").hidden = !triplets.length;
}

function summaryOf({ triplets: { length }, language, unread, unsuited }) {
  if (unread) return `This text was not read, because ${language ? languageName(language) : "its language"} is not covered.`;
  const found = length ? `Found ${length} triplet${length === 1 ? "" : "s"}.` : "No opinion found.";
  return unsuited ? `${found} This server's model is not made for ${languageName(language)}.` : found;
}
