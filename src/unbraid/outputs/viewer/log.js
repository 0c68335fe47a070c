// A list of messages, with a line in the margin from each to the one that it answers.

const UNSURE_BELOW = 60; // Per cent.
const DEEPEST = 7;
const SVG = "http://www.w3.org/2000/svg";

const isUnsure = (row) => chat.confidence[row] < UNSURE_BELOW;

/** `text` as nodes, with each match of `pattern` marked. */
function highlighted(text, pattern) {
  const parts = pattern ? text.split(pattern, 400) : [text];
  const rest = text.slice(parts.join("").length);
  return [...parts.map((part, i) => (i % 2 ? element("mark", "", part) : part)), rest];
}

/** Chat text in an element that keeps its direction to itself. */
function isolated(className, ...children) {
  return Object.assign(element("span", className, ...children), { dir: "auto" });
}

class Log extends List {
  pattern = null;
  followed = -1;
  depths = null; // By row, when shown as a tree.
  #lines = document.createElementNS(SVG, "svg");

  constructor(root, choose) {
    super(root, { itemHeight: 30, choose, render: (row, index) => this.#message(row, index) });
    this.#lines.ariaHidden = true;
    this.#lines.classList.add("lines");
    root.append(this.#lines);
  }

  drawn() {
    const view = this.root.getBoundingClientRect();
    if (!view.width) return;
    const nodes = new Map();
    let origin;
    for (const option of this.options()) {
      const box = option.querySelector(".node").getBoundingClientRect();
      origin ??= box.top; // Small coordinates stay exact, however far down the list they are.
      const [x, y] = [box.left + box.width / 2 - view.left, box.top + box.height / 2 - origin];
      nodes.set(this.items[option.index], { x, y });
    }
    const replies = [...nodes.keys()].filter((row) => chat.parent[row] >= 0);
    this.#lines.replaceChildren(...replies.map((row) => this.#line(row, nodes)));
    this.#lines.style.top = `${nodes.size && origin - view.top + this.root.scrollTop}px`;
  }

  #line(row, nodes) {
    const [{ x, y }, parent] = [nodes.get(row), nodes.get(chat.parent[row])];
    let shape = `M${x} ${y}q-14 0 -16 -12`; // A stub, towards a parent that is not showing.
    if (parent && this.depths) {
      const turn = Math.min(8, x - parent.x);
      shape = `M${parent.x} ${parent.y}V${y - turn}q0 ${turn} ${turn} ${turn}H${x}`;
    } else if (parent) {
      const rise = y - parent.y;
      const reach = ((x - 4) * rise) / (rise + 2 * x);
      shape = `M${x} ${y}A${reach} ${rise / 2} 0 0 1 ${x} ${parent.y}`;
    }
    const path = document.createElementNS(SVG, "path");
    path.setAttribute("d", shape);
    path.setAttribute("class", this.#classes(row));
    return path;
  }

  #classes(row) {
    const talk = chat.talk[row];
    const focus = this.followed < 0 ? "" : talk === this.followed ? "followed" : "aside";
    return `${talks[talk]?.look ?? "system"} ${focus} ${isUnsure(row) ? "unsure" : ""}`;
  }

  #message(row, index) {
    const opens = chat.talk[row] >= 0 && chat.parent[row] < 0;
    const doubt = isUnsure(row) && element("span", "tag doubt", `${chat.confidence[row]}% sure`);
    const best = talks[chat.talk[row]]?.bestAnswer === row;
    const line = element(
      "div",
      `message ${this.#classes(row)} ${opens ? "opens" : ""}`,
      element("span", "node"),
      element("time", "", timeOf(row)),
      isolated("author", authorOf(row)),
      element(
        "span",
        "said",
        isolated("text", ...highlighted(chat.text[row], this.pattern)),
        bots.has(row) && element("span", "tag", "bot"),
        best && element("span", "tag best", "top answer"),
        doubt,
      ),
    );
    line.style.setProperty("--depth", Math.min(this.depths?.get(row) ?? 0, DEEPEST));
    return element("div", "", this.#divider(row, this.items[index - 1]), line);
  }

  /** Names the channel and the day, where either changes. */
  #divider(row, previous) {
    const place = (of) => [chat.channels.length > 1 && chat.channels[chat.channel[of]], dateOf(of)]
      .filter(Boolean).join(" · ");
    const changed = previous === undefined || place(row) !== place(previous);
    return changed && place(row) && element("div", "divider", isolated("", place(row)));
  }
}
