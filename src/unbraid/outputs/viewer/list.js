// A list of any length with a keyboard cursor. Only the blocks near the viewport hold elements.

const BLOCK = 50;
const TALLEST = 12e6; // Pixels: browsers cannot scroll much further.

/** An element. Strings among the children become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

class List {
  items = [];
  cursor = -1;
  #blocks = [];
  #filled = new Set();

  /** `render(item, index)` makes an item's element; `choose(item)` answers a click or Enter. */
  constructor(root, { itemHeight, render, choose }) {
    Object.assign(this, { root, itemHeight, render, choose });
    Object.assign(root, { tabIndex: 0, role: "listbox" });
    this.content = root.appendChild(element("div", "content"));
    this.observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        if (!target.isConnected) continue;
        if (isIntersecting) this.#fill(target);
        else this.#empty(target);
      }
      this.drawn();
    }, { root, rootMargin: "800px 0px" });
    new ResizeObserver(() => this.drawn()).observe(root);
    root.addEventListener("click", ({ target }) => {
      const option = target.closest("[role=option]");
      if (!option || !getSelection().isCollapsed) return;
      this.#setCursor(option.index);
      this.choose(this.items[option.index]);
    });
  }

  show(items) {
    Object.assign(this, { items, cursor: -1 });
    this.observer.disconnect();
    this.#filled.clear();
    const height = Math.min(this.itemHeight, TALLEST / items.length);
    this.#blocks = Array.from({ length: Math.ceil(items.length / BLOCK) }, (_, number) => {
      const block = Object.assign(element("div"), { start: number * BLOCK });
      block.style.height = `${height * Math.min(BLOCK, items.length - block.start)}px`;
      this.observer.observe(block);
      return block;
    });
    this.content.replaceChildren(...this.#blocks);
    this.root.scrollTop = 0;
    if (items.length) this.#fill(this.#blocks[0]);
    this.drawn();
  }

  /** Render again what is showing, after a change that moves nothing. */
  refresh() {
    for (const block of this.#filled) this.#render(block);
    this.drawn();
  }

  /** Put the cursor on an item and bring it into view. */
  moveTo(index) {
    if (!this.items.length) return;
    index = Math.max(0, Math.min(index, this.items.length - 1));
    // The neighbours too, or filling them a moment later would push the item out of view.
    const number = Math.floor(index / BLOCK);
    for (const block of this.#blocks.slice(Math.max(0, number - 1), number + 2)) {
      this.#fill(block);
      this.observer.unobserve(block); // For a fresh report, which empties it if it is not needed.
      this.observer.observe(block);
    }
    this.#setCursor(index);
    const box = this.#option(index).getBoundingClientRect();
    const view = this.root.getBoundingClientRect();
    if (box.top < view.top || box.bottom > view.bottom) {
      this.root.scrollTop += box.top - view.top - view.height / 4;
    }
    this.drawn();
  }

  /** Move the cursor by `step`. One that is out of sight goes to the first item in view. */
  step(step) {
    const view = this.root.getBoundingClientRect();
    const seen = this.options().filter((option) => {
      const box = option.getBoundingClientRect();
      return box.bottom > view.top && box.top < view.bottom;
    }).map((option) => option.index);
    this.moveTo(seen.includes(this.cursor) ? this.cursor + step : seen[0] ?? 0);
  }

  /** The elements that exist now, in order. */
  options() {
    return [...this.content.querySelectorAll("[role=option]")];
  }

  /** Called whenever elements have come, gone or moved. */
  drawn() {}

  #option(index) {
    return this.#blocks[Math.floor(index / BLOCK)]?.children[index % BLOCK];
  }

  #setCursor(index) {
    this.#option(this.cursor)?.setAttribute("aria-selected", false);
    this.cursor = index;
    this.#option(index).ariaSelected = true;
    this.root.setAttribute("aria-activedescendant", this.#option(index).id);
  }

  #fill(block) {
    if (this.#filled.has(block)) return;
    this.#filled.add(block);
    this.#render(block);
    block.style.height = "";
  }

  #empty(block) {
    if (!this.#filled.delete(block)) return;
    block.style.height = `${block.offsetHeight || this.itemHeight * block.children.length}px`;
    block.replaceChildren();
  }

  #render(block) {
    const options = this.items.slice(block.start, block.start + BLOCK).map((item, offset) => {
      const index = block.start + offset;
      return Object.assign(this.render(item, index), {
        index, role: "option", id: `${this.root.id}-${index}`, ariaSelected: index === this.cursor,
      });
    });
    block.replaceChildren(...options);
  }
}
