// Previous, Next and the menu of documents go on from what the reader sees.
const menu = byId("document");
const blocks = document.getElementsByClassName("block");
const topOfView = () => byId("toolbar").getBoundingClientRect().bottom;
const isBelowTop = (element) => element.getBoundingClientRect().bottom > topOfView() + 1;
const precedes = (a, b) => a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;
// The span, or the heading of the document, that was chosen last.
let current = null;
let settling = null;

function isInView(element, margin = 0) {
  // A block that is not laid out has only a rough height, and its words no true place.
  return [element?.closest(".block") ?? element, element].every((each) => {
    const box = each?.getBoundingClientRect();
    return box?.bottom > topOfView() + margin && box.top < innerHeight - margin;
  });
}

// The position of the first item that passes a test which all later ones pass too.
function bisect(items, passes) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

const blockAtTop = () => blocks[Math.min(bisect(blocks, isBelowTop), blocks.length - 1)];

// Blocks take their true heights just after a jump, which may push its goal off the screen.
function jump(scroll) {
  scroll();
  settling?.disconnect();
  const watcher = new ResizeObserver(scroll);
  watcher.observe(byId("text"));
  settling = watcher;
  requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(() => watcher.disconnect())));
}

// A span's title ends in its sense, if it has one. The definition joins it when it is first needed.
function addDefinition(span) {
  const sense = span.title.split(" · ")[1];
  if (Object.hasOwn(definitions, sense)) span.title += `: ${definitions[sense]}`;
}

function choose(element, position = "") {
  current?.classList.remove("current");
  current = element;
  current?.classList.add("current");
  const isSpan = current?.matches("mark");
  if (isSpan) addDefinition(current);
  byId("status").textContent = isSpan ? `${current.textContent}: ${current.title}${position}` : "";
  updateMenu();
}

function updateMenu() {
  if (menu && blocks.length) menu.value = (isInView(current) ? current : blockAtTop()).closest("section").id;
}

function step(direction) {
  const spans = all(`mark:is(${shownKeys().map((key) => `.${key}`)})`);
  if (!spans.length) {
    choose(null);
    byId("status").textContent = "No class is shown";
    return;
  }
  const origin = isInView(current) && current;
  const block = blockAtTop();
  let wanted = bisect(spans, (span) => {
    if (origin) return !precedes(span, origin);
    return block.contains(span) ? isBelowTop(span) : precedes(block, span);
  });
  if (direction < 0 || spans[wanted] === origin) wanted += direction;
  const number = (wanted + spans.length) % spans.length;
  const span = spans[number];
  if (!isInView(span, innerHeight / 8)) jump(() => span.scrollIntoView({ block: "center" }));
  choose(span, ` (${(number + 1).toLocaleString("en")} of ${spans.length.toLocaleString("en")})`);
}

function goToDocument(id) {
  jump(() => byId(id).scrollIntoView());
  choose(byId(id).firstElementChild);
}

byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = () => choose(null);
menu?.addEventListener("change", () => goToDocument(menu.value));
addEventListener("scroll", updateMenu, { passive: true });
document.querySelector("main").onclick = ({ target }) => {
  if (target.matches("mark")) choose(target);
  if (target.matches("#documents a")) goToDocument(target.hash.slice(1));
};
document.querySelector("main").onmouseover = ({ target }) => {
  if (target.matches("mark")) addDefinition(target);
};
onkeydown = ({ key, target, ctrlKey, metaKey, altKey }) => {
  if (ctrlKey || metaKey || altKey || target === menu) return;
  byId({ n: "next", p: "previous", Escape: "close" }[key])?.click();
};
