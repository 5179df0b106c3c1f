"use strict";
const PAGE_SIZE = 20;
const SIGNS = { positive: "+", negative: "−", neutral: "○", request: "!" };
const [search, topic, sentiment, list, more, back, matches] = [
  "search", "topic", "sentiment", "review-list", "more", "back", "matches",
].map((id) => document.getElementById(id));
const reviews = JSON.parse(document.getElementById("examples").textContent);
for (const review of reviews) {
  review.searched = [review.pieces.map(([text]) => text).join(""), ...review.fields].join("\n").toLowerCase();
}
let matching = [];
let opener = null;

function isChosen([mentionTopic, mentionSentiment]) {
  return ["", String(mentionTopic)].includes(topic.value) && ["", mentionSentiment].includes(sentiment.value);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function reviewItem(review) {
  const marks = review.pieces.map(([, ...all]) => all.filter(([number]) => isChosen(review.mentions[number])));
  const opinionAt = (index) => marks[index]?.find(([, role]) => role === "opinion")?.[0];
  const pieces = review.pieces.map(([text], index) => {
    if (!marks[index].length) return text;
    const mark = element("mark", marks[index].map(([, role]) => role).join(" "), text);
    const number = opinionAt(index);
    if (number !== undefined) {
      const [mentionTopic, mentionSentiment] = review.mentions[number];
      mark.classList.add(mentionSentiment);
      mark.title = `${topic.options[mentionTopic + 1].text}: ${mentionSentiment}`;
      if (opinionAt(index + 1) !== number) mark.dataset.sign = SIGNS[mentionSentiment];
    }
    return mark;
  });
  const about = [`Row ${review.row}`, ...review.fields].join(" · ");
  return element("li", "", element("span", "quiet", about), element("p", "", ...pieces));
}

function showMore() {
  const items = matching.slice(list.children.length, list.children.length + PAGE_SIZE).map(reviewItem);
  list.append(...items);
  more.hidden = list.children.length === matching.length;
  return items[0];
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  matching = reviews.filter(
    (review) => review.mentions.some(isChosen) && words.every((word) => review.searched.includes(word)),
  );
  matches.textContent = `${matching.length.toLocaleString("en")} ${matching.length === 1 ? "review" : "reviews"}.`;
  list.replaceChildren();
  showMore();
}

for (const control of [search, topic, sentiment]) control.addEventListener("input", filter);
more.addEventListener("click", () => {
  const first = showMore();
  first.tabIndex = -1;
  first.focus();
});
back.addEventListener("click", () => opener.focus());
for (const button of document.querySelectorAll("[data-topic]")) {
  button.addEventListener("click", () => {
    opener = button;
    back.hidden = false;
    search.value = "";
    topic.value = button.dataset.topic;
    sentiment.value = button.dataset.sentiment;
    filter();
    const heading = document.querySelector("#reviews h2");
    heading.focus();
    heading.scrollIntoView();
  });
}
filter();
