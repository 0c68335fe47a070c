// The chat, as columns with an entry for each row, and the questions that can be put to it.

const HUES = 7;
const SHAPES = 5;

const chat = JSON.parse(document.getElementById("data").textContent);
const bots = new Set(chat.bots);
const talks = chat.talks.map(([opening, bestAnswer, status]) => (
  { opening, bestAnswer, status, rows: [] }
));
chat.talk.forEach((talk, row) => talks[talk]?.rows.push(row));

// Each conversation takes the hue that has been out of use longest, so that neighbours differ.
// It also has a shape, for those who cannot tell the hues apart.
const lastUse = Array(HUES).fill(-1);
talks.forEach((talk, number) => {
  const hue = lastUse.indexOf(Math.min(...lastUse));
  lastUse[hue] = talk.rows.at(-1);
  talk.look = `hue${hue} shape${number % SHAPES}`;
});

const authorOf = (row) => chat.names[chat.author[row]];
const dateOf = (row) => chat.stamp[row].slice(0, -6);
const timeOf = (row) => chat.stamp[row].slice(-5);
const peopleIn = (talk) => (talk.people ??= [...new Set(talk.rows.map(authorOf))].filter(Boolean));

/** A pattern that finds `query` literally and in any case, or null for an empty query. */
function patternFor(query) {
  return query ? new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "iu") : null;
}

/** The rows that pass every filter. A person is a whole name or, failing that, part of one. */
function rowsMatching({ pattern, channel, person, from, to, system }) {
  const names = chat.names.map((name) => name.toLowerCase());
  const wanted = person.toLowerCase();
  const whole = wanted && names.includes(wanted);
  const chosen = names.map((name) => (whole ? name === wanted : name.includes(wanted)));
  const inRange = (date) => date && date >= from && (!to || date <= to);
  return [...chat.text.keys()].filter((row) => (
    chosen[chat.author[row]]
    && (system || chat.talk[row] >= 0)
    && (channel === "" || chat.channel[row] === Number(channel))
    && (!(from || to) || inRange(dateOf(row)))
    && (!pattern || pattern.test(chat.text[row]))
  ));
}

/** A conversation's rows with each reply under its parent, and their depths by row. */
function treeOf(talk) {
  const replies = new Map([-1, ...talk.rows].map((row) => [row, []]));
  for (const row of talk.rows) replies.get(chat.parent[row]).push(row);
  const depths = new Map();
  const pending = replies.get(-1).map((row) => [row, 0]).reverse();
  while (pending.length) {
    const [row, depth] = pending.pop();
    depths.set(row, depth);
    // Only a fork indents, or a long exchange would walk off the page.
    const below = replies.get(row);
    for (const reply of below.toReversed()) pending.push([reply, depth + (below.length > 1)]);
  }
  return depths;
}
