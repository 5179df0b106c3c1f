const NO_SERVER = "The server cannot be reached. Check that it is running, then try again.";
const NO_KEY = "This server needs an API key. Enter it above.";
const WRONG_KEY = "The API key is wrong. Check it, then try again.";
// What a proxy answers when the server behind it is down.
const GATEWAY_STATUSES = [502, 503, 504];

class KeyFailure extends Error {}

let running = null, shown = null;

async function extract(text, key, signal) {
  const headers = { "Content-Type": "application/json" };
  // A real key is plain ASCII. For other letters fetch throws, just as it does when the server is down.
  if (/^[ -~]+$/.test(key)) headers.Authorization = `Bearer ${key}`;
  let response, answer;
  try {
    response = await fetch("v1/extract", { method: "POST", headers, body: JSON.stringify({ texts: [text] }), signal });
    if (response.headers.get("Content-Type")?.includes("json")) answer = await response.json();
  } catch {
    throw new Error(NO_SERVER);
  }
  if (response.ok && answer?.results) return answer.results[0];
  if (response.status === 401) throw new KeyFailure(key ? WRONG_KEY : NO_KEY);
  if (answer?.detail) throw new Error(`The request failed. ${answer.detail}`);
  if (GATEWAY_STATUSES.includes(response.status)) throw new Error(NO_SERVER);
  throw new Error(`The request failed. The answer, with the status ${response.status}, did not come from opinex.`);
}

function say(textContent, isWarning = false) {
  Object.assign(find("#status"), { textContent, className: isWarning ? "warning" : "" });
}

function describeShown() {
  if (!shown) return;
  const isOutdated = shown.text !== find("#review").value;
  find("#result").classList.toggle("outdated", isOutdated);
  if (isOutdated) say("The result below is for the earlier text. Press Extract to read the new one.", true);
  else say(summaryOf(shown), shown.unread || shown.unsuited);
}

function show(result) {
  shown = result;
  if (result) drawResult(result);
  find("#result").hidden = !result;
  describeShown();
}

function fail(error) {
  say("");
  find("#failure").textContent = error.message;
  if (error instanceof KeyFailure) {
    // The server may have been given a key since the page was loaded.
    find("#key-field").hidden = false;
    find("#key").setAttribute("aria-invalid", "true");
    find("#key").focus();
  }
}

// Closing the connection also stops the server's work on the request.
function setRunning(request) {
  running?.abort();
  running = request;
  if (!request && document.activeElement === find("#cancel")) find("#extract").focus();
  find("#cancel").hidden = !request;
}

find("form").addEventListener("submit", async event => {
  event.preventDefault();
  const request = new AbortController();
  setRunning(request);
  show(null);
  say("Reading…");
  find("#failure").textContent = "";
  find("#key").removeAttribute("aria-invalid");
  try {
    const result = await extract(find("#review").value, find("#key").value.trim(), request.signal);
    if (running === request) show(result);
  } catch (error) {
    if (running === request) fail(error);
  }
  if (running === request) setRunning(null);
});

find("#cancel").addEventListener("click", () => {
  setRunning(null);
  say("Cancelled.");
});

find("#review").addEventListener("input", describeShown);
