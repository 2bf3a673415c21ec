// The server renders every page. This keeps one up to date, sorts the board, and sends events.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const main = one("main"), dialog = one("dialog"), form = one("form", dialog), refusal = one(".fault", dialog);
const IDLE = 600; // milliseconds between two looks at a server that has nothing to do

let revision = document.body.dataset.revision, wake = () => {}, pending = null, recording = null, refreshes = 0;
const sorts = {};

// Keeping the page up to date

// A form's own `id` and `name` are hidden by its fields of those names, so the attributes are read.
const idOf = node => node.getAttribute?.("id");
const kindOf = node => [node.nodeName, idOf(node), node.getAttribute?.("name")].join();

/** Makes `old` like `fresh`, and keeps the nodes that stay, so that focus, typing and scrolling do too. */
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (kindOf(old) !== kindOf(fresh)) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of old.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const kept = new Map([...old.children].filter(idOf).map(child => [idOf(child), child]));
  const wanted = new Set([...fresh.children].map(idOf));
  for (const [id, child] of kept) if (!wanted.has(id)) child.remove();
  let at = old.firstChild;
  const dropNext = () => {
    const dropped = at;
    at = at.nextSibling;
    dropped.remove();
  };
  for (const child of [...fresh.childNodes]) {
    const twin = idOf(child) ? kept.get(idOf(child)) : at && !idOf(at) ? at : null;
    // Whatever has no id and stands in the twin's way goes, since moving the twin would lose the focus.
    while (twin && at !== twin && !idOf(at)) dropNext();
    if (twin && twin === at) at = at.nextSibling;
    else old.insertBefore(twin ?? child, at);
    if (twin) morph(twin, child);
  }
  while (at) dropNext();
}

function say(text, isStale, done = null, total = null) {
  const words = one("#status span"), bar = one("#status progress");
  if (words.textContent !== text) words.textContent = text;
  bar.hidden = !total;
  if (total) Object.assign(bar, { max: total, value: done });
  document.body.classList.toggle("stale", isStale);
  main.ariaBusy = isStale;
}

async function refresh() {
  const turn = ++refreshes, response = await fetch(location.pathname + location.search);
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html"), page = one("main", fresh);
  if (turn !== refreshes) return;
  revision = fresh.body.dataset.revision;
  document.title = fresh.title;
  morph(one("#frame"), one("#frame", fresh));
  // A page with no version has no answer yet. The old one stays, greyed, under its own version.
  if (!page.dataset.version) return;
  arrange(page);
  morph(main, page);
  morph(one("footer"), one("footer", fresh));
  all("form", main).forEach(showFields);
  say("", false);
}

/** The server holds a pulse back while it works, until it has news. */
async function follow() {
  for (;;) {
    let isBusy = false;
    try {
      const response = await fetch(`/pulse?after=${revision}`, { signal: AbortSignal.timeout(10_000) });
      const pulse = await response.json(), [task, done, total] = pulse.task ?? [];
      isBusy = pulse.busy;
      if (recording) {
        await recording; // which brings the page up to date itself
        continue;
      }
      const isStale = pulse.version !== main.dataset.version;
      isBusy ||= isStale;
      if (isStale) say(`Out of date. ${task ?? "Working out the new plan"}…`, true, done, total);
      else say(task ? `${task}…` : "", false, done, total);
      if (isStale || pulse.revision !== revision) await refresh();
    } catch {
      isBusy = false;
      say("Out of date. The server does not answer.", true);
    }
    if (!isBusy) await new Promise(resolve => setTimeout((wake = resolve), IDLE));
  }
}

// The board

/** Sorts and filters the rows under `root`, as the user has asked of the page. */
function arrange(root) {
  const filters = one("#filters");
  if (!filters || !one("#nobody", root)) return;
  const plain = text => text.normalize("NFD").replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  const { name, position, show } = Object.fromEntries(new FormData(filters));
  const has = (words, word) => !word || words.split(" ").includes(word);
  for (const section of all(".listing", root)) {
    const rows = all("tr[id]", section), { column, sign } = sorts[section.id] ?? {};
    for (const row of rows) {
      const fits = plain(row.cells[0].dataset.sort).includes(plain(name));
      row.hidden = !(fits && has(row.dataset.positions, position) && has(row.dataset.show, show));
    }
    section.hidden = rows.length ? rows.every(row => row.hidden) : Boolean(name || position || show);
    if (!sign || !rows.length) continue;
    all("th", section).forEach((head, at) => (head.ariaSort = at !== column ? null : sign > 0 ? "ascending" : "descending"));
    const key = row => row.cells[column]?.dataset.sort ?? "";
    const order = (a, b) => (Number.isNaN(a - b) ? a.localeCompare(b) : a - b);
    rows.sort((a, b) => !key(a) - !key(b) || sign * order(key(a), key(b)));
    rows[0].parentNode.replaceChildren(...rows);
  }
  one("#nobody", root).hidden = all(".listing", root).some(section => !section.hidden);
}

function sortBy(head) {
  const id = head.closest("section").id, column = head.cellIndex;
  sorts[id] = { column, sign: sorts[id]?.column === column ? -sorts[id].sign : head.matches(".number") ? -1 : 1 };
  arrange(main);
}

// Events

/** A part of a form that is `data-for` some kinds shows, and is sent, only with one of them. */
function showFields(within) {
  const kind = one("select[name=kind]", within)?.value;
  for (const part of all("[data-for]", within)) {
    part.hidden = !part.dataset.for.split(" ").includes(kind) || (part.matches(".player") && Boolean(pending?.player));
    for (const field of part.matches("input") ? [part] : all("input", part)) field.disabled = part.hidden;
  }
}

/** The event is taken on the version that its button was shown in, however the page changes meanwhile. */
function propose(button) {
  pending = { ...JSON.parse(button.dataset.event), version: button.closest("[data-version]").dataset.version };
  form.reset();
  form.elements.kind.value = pending.kind;
  showFields(form);
  for (const field of all("input:enabled", form)) field.value = pending[field.name] ?? "";
  for (const field of all("[data-hint]", form)) field.placeholder = pending[field.dataset.hint] ?? field.dataset.usual;
  one("h2", form).textContent = { undo: "Undo the last event", trade: "Record a trade" }[pending.kind] ?? "Record what happened";
  one(".primary", form).textContent = pending.kind === "undo" ? "Undo" : "Record";
  one(".who", form).textContent = pending.who ?? "";
  one(".who", form).hidden = !pending.who;
  refusal.hidden = true;
  dialog.showModal();
  (!pending.who ? form.elements.kind : (one("input:enabled", form) ?? one(".primary", form))).focus();
}

async function record() {
  const { version, player, send, receive, to, amount, future_cost, then } = pending, submit = one(".primary", form);
  const given = pending.kind === "trade" ? { send, receive, to, amount, future_cost } : { player };
  const body = JSON.stringify({ version, ...given, ...Object.fromEntries(new FormData(form)) });
  submit.disabled = true;
  let answer;
  try {
    const response = await fetch("/events", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    answer = response.ok ? await response.json() : { refused: await response.text() };
  } catch {
    answer = { refused: "The server does not answer. Once it does, see in the ledger whether this was recorded." };
  }
  submit.disabled = false;
  if (answer.refused) {
    Object.assign(refusal, { textContent: answer.refused, hidden: false });
    // Now that the user has read why, a second press goes by the news. An undo would then mean another event.
    if (answer.version && pending.kind !== "undo") pending.version = answer.version;
    return submit.focus();
  }
  dialog.close();
  say("Out of date. Working out the new plan…", true);
  if (then) return location.assign(then);
  await refresh().catch(() => {});
}

async function suggest(text) {
  const found = await fetch(`/players?q=${encodeURIComponent(text)}`).then(response => response.json(), () => []);
  if (document.activeElement.value === text) one("#names").replaceChildren(...found.map(({ label, value }) => new Option(label, value)));
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-event]")) propose(target.closest("[data-event]"));
  else if (target.matches(".sort")) sortBy(target.parentNode);
  else if (target.matches(".cancel")) dialog.close();
  else if (target.matches("nav a[href^='/what-if']")) target.search = sessionStorage.whatIf ?? "";
});
document.addEventListener("input", ({ target }) => {
  if (target.list) suggest(target.value);
  else if (target.closest("#filters")) arrange(main);
  else if (target.name === "kind") showFields(target.form);
  else if (target.dataset.reload) location.assign(`${target.dataset.reload}?club=${encodeURIComponent(target.value)}#builder`);
});
document.addEventListener("submit", event => {
  if (event.target === form || event.target.matches("#filters")) event.preventDefault();
  if (event.target === form) recording = record().finally(() => ((recording = null), wake()));
});
document.addEventListener("keydown", event => {
  if (dialog.open || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select")) return;
  const control = all("[aria-keyshortcuts]").find(node => node.ariaKeyShortcuts === event.key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  control.matches("input") ? control.focus() : control.click();
});
document.addEventListener("visibilitychange", () => wake());

if (location.pathname === "/what-if") sessionStorage.whatIf = location.search;
all("form", main).forEach(showFields);
arrange(main);
follow();
