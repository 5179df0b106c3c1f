// Draws one review, with its findings and the search's words marked.

const SIGNS = { positive: "+", negative: "−", neutral: "○", request: "!" };
const LONG_REVIEW = 1500, CONTEXT = 200, OPENING = 600;

// Strings become text nodes, so a review is never read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function spansOf(finding) {
  const roles = ["aspect", "opinion"].filter((role) => finding[role]);
  return roles.map((role) => ({ start: finding[role][0], end: finding[role][1], role, finding }));
}

function markedText(text, spans, [from, to]) {
  const inner = spans.flatMap(({ start, end }) => [start, end]).filter((edge) => from < edge && edge < to);
  const edges = [...new Set([from, ...inner, to])].sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const piece = text.slice(edges[index], end);
    const covering = spans.filter((span) => span.start < end && end <= span.end);
    if (!covering.length) return piece;
    const mark = element("mark", { className: covering.map(({ role }) => role).join(" ") }, piece);
    const opinion = covering.find(({ role }) => role === "opinion");
    if (opinion) {
      const { topic, kind } = opinion.finding;
      mark.classList.add(kind);
      mark.title = `${topic.label}: ${kind}`;
      if (opinion.end === end) mark.dataset.sign = SIGNS[kind];
    }
    return mark;
  });
}

// The stretches round the spans, or the opening where there are none.
function passagesAround(text, spans) {
  const cutAt = (place) => {
    const inside = Math.max(0, Math.min(place, text.length));
    const space = inside ? text.slice(inside, inside + 20).search(/\s/) : 0;
    return space >= 0 ? inside + space : inside + /[\udc00-\udfff]/.test(text.charAt(inside));
  };
  const passages = [];
  for (const { start, end } of [...spans].sort((a, b) => a.start - b.start)) {
    const [from, to] = [cutAt(start - CONTEXT), cutAt(end + CONTEXT)];
    if (passages.length && from <= passages.at(-1)[1]) passages.at(-1)[1] = Math.max(to, passages.at(-1)[1]);
    else passages.push([from, to]);
  }
  return passages.length ? passages : [[0, cutAt(OPENING)]];
}

function aboutLine({ file, row, fields }) {
  const cells = fields.flatMap((value, index) => (
    value ? [" · ", element("bdi", {}, DATA.columns[index]), ": ", element("bdi", {}, value)] : []
  ));
  const place = file ? [element("bdi", {}, file), `, row ${row}`] : [`Row ${row}`];
  return element("span", { className: "quiet" }, ...place, ...cells);
}

// A long review shows only what was asked for, until the reader opens it.
function reviewItem(review, findings, patterns, findingsWereAskedFor) {
  const { text } = review, whole = [0, text.length];
  const hits = hitsIn(text, patterns);
  const spans = [...findings.flatMap(spansOf), ...hits];
  const passages = text.length > LONG_REVIEW ? passagesAround(text, findingsWereAskedFor ? spans : hits) : [whole];
  const paragraph = element("p", { dir: "auto", lang: review.language ?? "" });
  for (const passage of passages) paragraph.append(passage[0] ? " … " : "", ...markedText(text, spans, passage));
  const item = element("li", {}, aboutLine(review), paragraph);
  if (passages.at(-1)[1] < text.length) paragraph.append(" …");
  if (String(passages) !== String(whole)) {
    const open = element("button", { type: "button", className: "link" }, "Show the whole review");
    open.addEventListener("click", () => {
      paragraph.replaceChildren(...markedText(text, spans, whole));
      paragraph.tabIndex = -1;
      paragraph.focus({ preventScroll: true });
      open.remove();
    });
    item.append(open);
  }
  if (review.shortened) item.append(element("p", { className: "quiet" }, "The page holds only parts of this very long review."));
  return item;
}
