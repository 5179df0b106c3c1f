// The list of the reviews that pass the filters.

const PAGE_SIZE = 20;
const [list, more, matches, shown] = ["review-list", "more", "matches", "shown"].map(byId);
let listed = { key: null };

for (const review of DATA.reviews) {
  review.findings = review.findings.map(([topic, subtopic, kind, opinion, aspect]) => (
    { topic: DATA.topics[topic], subtopic: DATA.topics[topic].subtopics[subtopic], kind, opinion, aspect }
  ));
}

function showMore() {
  const { reviews, chosen, patterns, byFinding } = listed, count = list.children.length;
  const items = reviews.slice(count, count + PAGE_SIZE).map((each) => reviewItem(each, chosen(each), patterns, byFinding));
  list.append(...items);
  more.hidden = shown.hidden = list.children.length === reviews.length;
  shown.textContent = `The first ${list.children.length.toLocaleString("en")} are shown.`;
  return items[0];
}

function listReviews(filters) {
  // The same filters keep the reviews that the reader has opened.
  const key = JSON.stringify(filters);
  if (key === listed.key) return;
  const { search, topic, subtopic, sentiment, group, period, rated } = filters;
  const [from, to] = period.split("..");
  const patterns = searchPatterns(search), byFinding = Boolean(topic || subtopic || sentiment);
  const chosen = (review) => review.findings.filter((each) => (
    (!topic || each.topic.key === topic) && (!subtopic || each.subtopic?.key === subtopic)
    && (!sentiment || each.kind === sentiment)
  ));
  const reviews = DATA.reviews.filter((review) => (
    (!group || review.group === group) && (!rated || review.rated)
    && (!period || (review.day && review.day >= from && (!to || review.day <= to)))
    && (!byFinding || chosen(review).length) && hasAll(review, patterns)
  ));
  listed = { key, reviews, chosen, patterns, byFinding };
  const noun = reviews.length === 1 ? "review" : "reviews";
  matches.textContent = `${reviews.length.toLocaleString("en")} ${noun}${DATA.complete ? "" : " in the sample"}.`;
  list.replaceChildren();
  showMore();
}

more.addEventListener("click", () => {
  const first = showMore();
  first.tabIndex = -1;
  first.focus();
});
