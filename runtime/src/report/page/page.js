const byId = (id) => document.getElementById(id);
const [data, ...records] = byId("data").textContent.trim().split("\n").map((line) => JSON.parse(line));

// An element, as in `make("p.note", "text")`. Strings become text nodes, and never markup.
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// One text or a list of them, under a label.
function passage(label, texts, { list = false, graded = false } = {}) {
  const text = (content) => (content.trim() ? make("div.text", content) : make("div.text.quiet", "(empty)"));
  const items = () => (texts.length ? make("ol", texts.map((item) => make("li", text(item)))) : text(""));
  return make(graded ? "div.passage.graded" : "div.passage", make("div.label", label), list ? items() : text(texts[0]));
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
