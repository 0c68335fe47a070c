// The three lists, and the controls and keys that drive them.

const STATUS_MARKS = { solved: "✓", answered: "↩", unanswered: "○" };
const PEOPLE_SUGGESTED = 2000;

const byId = (id) => document.getElementById(id);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const talkList = new List(byId("talks"), {
  itemHeight: 92,
  render: talkCard,
  choose: (talk) => follow(talk),
});
const log = new Log(byId("log"), (row) => follow(chat.talk[row], row));
const thread = new Log(byId("thread"), (row) => reveal(log, row));
let asTree = false;

function talkCard(number) {
  const talk = talks[number];
  const { opening, status, rows } = talk;
  const facts = [counted(rows.length, "message"), chat.stamp[rows[0]]];
  return element(
    "div",
    `card ${talk.look} ${number === log.followed ? "followed" : ""}`,
    element("span", "node"),
    isolated("opening", chat.text[opening].slice(0, 300)),
    element("span", "people", ...peopleIn(talk).slice(0, 8).map((name) => isolated("", name))),
    status && element("span", `status ${status}`, `${STATUS_MARKS[status]} ${status}`),
    element("span", "facts", facts.filter(Boolean).join(" · ")),
  );
}

function applyFilters() {
  const pattern = patternFor(byId("search").value.trim());
  let rows = rowsMatching({
    pattern,
    channel: byId("channel").value,
    person: byId("person").value.trim(),
    from: byId("from").value,
    to: byId("to").value,
    system: byId("system").checked,
  });
  if (byId("unanswered").checked) {
    rows = rows.filter((row) => talks[chat.talk[row]]?.status === "unanswered");
  }
  const found = [...new Set(rows.map((row) => chat.talk[row]))].filter((talk) => talk >= 0);
  log.pattern = thread.pattern = pattern;
  log.show(rows);
  talkList.show(found.sort((a, b) => a - b));
  thread.refresh();
  const total = chat.text.length;
  const some = rows.length < total ? `${rows.length.toLocaleString("en")} of ` : "";
  const counts = [counted(total, "message"), counted(found.length, "conversation")];
  byId("summary").textContent = some + counts.join(" · ");
}

function reveal(list, item) {
  const index = list.items.indexOf(item);
  if (index >= 0) list.moveTo(index);
}

/** Open a conversation beside the log, at `row`; or, given -1, close it. */
function follow(number, row = talks[number]?.rows[0]) {
  const cursorRow = log.items[log.cursor];
  log.followed = number;
  byId("thread-pane").hidden = number < 0;
  log.refresh();
  talkList.refresh();
  if (number < 0) {
    reveal(log, cursorRow);
    return;
  }
  byId("thread-title").textContent = counted(talks[number].rows.length, "message");
  showThread(asTree);
  reveal(talkList, number);
  reveal(log, row);
  reveal(thread, row);
}

function showThread(tree) {
  const talk = talks[log.followed];
  if (!talk) return;
  asTree = tree;
  byId("as-tree").ariaPressed = tree;
  byId("as-transcript").ariaPressed = !tree;
  byId("thread").classList.toggle("tree", tree);
  thread.depths = tree ? treeOf(talk) : null;
  thread.show(tree ? [...thread.depths.keys()] : talk.rows);
}

function followNeighbour(step) {
  const next = talkList.items[talkList.items.indexOf(log.followed) + step];
  if (next !== undefined) follow(next);
}

function showPane(pane) {
  document.body.dataset.pane = pane;
  follow(-1);
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

// Each takes the list that has the keyboard.
const KEYS = {
  j: (list) => list.step(1),
  k: (list) => list.step(-1),
  ArrowDown: (list) => list.step(1),
  ArrowUp: (list) => list.step(-1),
  Home: (list) => list.moveTo(0),
  End: (list) => list.moveTo(Infinity),
  Enter: (list) => list.cursor >= 0 && list.choose(list.items[list.cursor]),
  u: (list) => list !== talkList && reveal(list, chat.parent[list.items[list.cursor]]),
  n: () => followNeighbour(1),
  p: () => followNeighbour(-1),
  t: () => showThread(!asTree),
  Escape: () => follow(-1),
  "/": () => byId("search").focus(),
  "?": () => byId("keys").togglePopover(),
};

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input:not([type=checkbox]), select")) {
    if (key === "Enter") log.root.focus();
    return;
  }
  const closesHelp = key === "Escape" && byId("keys").matches(":popover-open");
  if (!KEYS[key] || closesHelp || (key === "Enter" && target.matches("button"))) return;
  event.preventDefault();
  const showing = [log, thread, talkList]
    .filter(({ root }) => root.checkVisibility({ visibilityProperty: true }));
  const list = showing.find(({ root }) => root === target) ?? showing[0];
  list.root.focus({ preventScroll: true });
  KEYS[key](list);
}

function setUpControls() {
  const { channels } = chat;
  const title = channels.length > 1 ? counted(channels.length, "channel") : channels[0] || "Chat";
  byId("title").textContent = title;
  document.title = `${title} · unbraid`;
  channels.forEach((name, number) => byId("channel").add(new Option(name, number)));
  byId("people").append(...chat.names.slice(0, PEOPLE_SUGGESTED).map((name) => new Option(name)));
  byId("channel").hidden = channels.length < 2;
  byId("system-choice").hidden = !chat.talk.includes(-1);
  const dated = chat.stamp.some((_, row) => dateOf(row));
  for (const label of document.querySelectorAll(".dated")) label.hidden = !dated;

  const clicks = {
    "as-transcript": () => showThread(false),
    "as-tree": () => showThread(true),
    "show-talks": () => showPane("talks"),
    "show-log": () => showPane("log"),
    close: () => follow(-1),
    theme: switchTheme,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  addEventListener("input", applyFilters);
  addEventListener("keydown", onKey);
}

setUpControls();
applyFilters();
