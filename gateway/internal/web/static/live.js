// Keeps an open page up to date. On each event it fetches the page again, and swaps the
// children of each [data-live] element that differ. The pages work without it.

const REFRESH_GAP = 400; // ms between two fetches, however many events come
const RETRY = 2000; // ms before a lost stream is opened again
const SETTLE = 900; // ms for which a button that has just moved or appeared decides nothing

/** Each live child's HTML as the server sent it, before times were rewritten or anything typed. */
const sent = new WeakMap();
const offline = document.getElementById("offline");

function length(ms) {
  const minutes = Math.floor(ms / 60_000);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (hours < 1) return `${minutes} min`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const today = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

function showTimes() {
  for (const time of document.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const age = Date.now() - at;
    time.title ||= clock.format(at);
    let words = at.toDateString() === new Date().toDateString() ? today.format(at) : time.title;
    if (time.dataset.form === "left") words = `${length(-age)} left`;
    if (time.dataset.form === "ago") words = age < 60_000 ? "just now" : `${length(age)} ago`;
    if (time.textContent !== words) time.textContent = words;
  }
}

/** Gives a fresh element what the visitor had typed, opened and focused in the old one. */
function carryOver(old, fresh) {
  const twin = (element) => {
    const same = (other) => ["name", "href"].every((a) => other.getAttribute(a) === element.getAttribute(a));
    const alike = [...fresh.querySelectorAll(element.localName), fresh].filter(same);
    return element.localName === "textarea" ? alike[0] : alike.find((other) => other.outerHTML === element.outerHTML);
  };
  for (const box of old.querySelectorAll("textarea")) {
    const next = twin(box);
    if (!next) continue;
    next.value = box.value;
    next.setSelectionRange(box.selectionStart, box.selectionEnd);
  }
  for (const open of old.querySelectorAll("details[open][data-key]")) {
    fresh.querySelector(`[data-key="${CSS.escape(open.dataset.key)}"]`)?.setAttribute("open", "");
  }
  // Focus never moves to a button, which in a changed list might decide something else.
  const focused = document.activeElement;
  return old.contains(focused) && focused.localName !== "button" ? twin(focused) : undefined;
}

function patch(region, fresh) {
  const keyOf = (child, i) => child.id || i;
  const before = new Map([...region.children].map((child, i) => [keyOf(child, i), child]));
  let focus;
  const after = [...fresh.children].map((child, i) => {
    const old = before.get(keyOf(child, i));
    if (old && sent.get(old) === child.outerHTML) return old;
    sent.set(child, child.outerHTML);
    if (old) focus = carryOver(old, child) ?? focus;
    return child;
  });
  for (const old of before.values()) if (!after.includes(old)) old.remove();
  after.forEach((child, i) => region.children[i] === child || region.insertBefore(child, region.children[i] ?? null));
  focus?.focus({ preventScroll: true });
}

const decidingForms = () => [...document.querySelectorAll("form[data-decides]")];

function holdBack(form) {
  clearTimeout(form.dataset.settling);
  form.dataset.settling = setTimeout(() => delete form.dataset.settling, SETTLE);
}

/** Runs change, and holds back each deciding form that it moved under the pointer. */
function steadily(change) {
  const top = (form) => Math.round(form.getBoundingClientRect().top);
  const tops = new Map(decidingForms().map((form) => [form, top(form)]));
  change();
  decidingForms().filter((form) => tops.get(form) !== top(form)).forEach(holdBack);
}

async function refresh() {
  const answer = await fetch(location.href, { headers: { "Coord-Refresh": "1" } });
  if (answer.status === 401) return location.assign("/");
  if (answer.status >= 500) throw new Error(answer.statusText);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  document.title = page.title;
  steadily(() => {
    for (const region of document.querySelectorAll("[data-live]")) {
      // What has ceased to exist leaves the page that says so.
      patch(region, page.getElementById(region.id) ?? page.querySelector("main"));
    }
    showTimes();
  });
}

let stream, retry, refreshing, stale;

async function catchUp() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    await refresh().then(() => stream?.readyState === EventSource.OPEN && show("live"), lost);
    await new Promise((done) => setTimeout(done, REFRESH_GAP));
  }
  refreshing = false;
}

function show(state) {
  document.body.dataset.stream = state;
  offline.hidden = state !== "lost";
}

function lost() {
  stop();
  show("lost");
  retry = setTimeout(follow, RETRY);
}

function stop() {
  clearTimeout(retry);
  stream?.close();
}

// A hidden tab gives its stream up, since a browser allows a host only six connections.
function follow() {
  stop();
  if (document.hidden) return;
  stream = new EventSource("/events");
  stream.onerror = () => {
    const refused = stream.readyState === EventSource.CLOSED; // perhaps for being signed out
    lost();
    if (refused) catchUp();
  };
  for (const type of ["ready", "reset", "agent.changed", "message.sent", "message.delivered", "approval.changed", "tasks.changed", "mesh.changed"]) {
    stream.addEventListener(type, catchUp);
  }
}

for (const child of document.querySelectorAll("[data-live] > *")) sent.set(child, child.outerHTML);
// The second half of a double click lands on the page that the first half led to.
decidingForms().forEach(holdBack);
for (const zone of document.querySelectorAll("input[name=timezone]")) zone.value ||= clock.resolvedOptions().timeZone;
document.addEventListener("submit", (event) => event.target.dataset.settling && event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.closest(".composer")?.querySelector("button").click();
});
document.addEventListener("visibilitychange", follow);
showTimes();
setInterval(showTimes, 1000);
follow();
