const CONTEXT = 60;
// How far from a dot a finger or a pointer may land, in pixels.
const REACH = 30;

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

let segmentLines;

// Returns a line in the markup of lines.html. Offsets count code points, as Python does.
function segmentLine(sentence, start, end, sense) {
  const [text, place] = segmentLines.sentences[sentence];
  const characters = Array.from(text);
  const slice = (from, to) => characters.slice(from, to).join("").replace(/\s+/g, " ");
  let left = slice(Math.max(start - CONTEXT, 0), start);
  let right = slice(end, end + CONTEXT);
  if (start > CONTEXT) left = left.replace(/^\S* /, "");
  if (end + CONTEXT < characters.length) right = right.replace(/ \S*$/, "");
  const rest = element("span", "", element("mark", "", slice(start, end)), right);
  const line = element("p", "line", element("span", "", left), rest, " ", element("small", "", place));
  if (segmentLines.senses[sense]) line.append(" ", element("small", "sense", segmentLines.senses[sense]));
  return line;
}

function showSegment(dot) {
  segmentLines ??= JSON.parse(document.getElementById("segment-lines").textContent);
  const [name, count, numbers] = segmentLines.dots[dot.dataset.key];
  const shown = numbers.length / 4;
  const total = `${count.toLocaleString("en")} ${count === 1 ? "line" : "lines"}`;
  const note = `${shown < count ? `Only ${shown.toLocaleString("en")} of ` : ""}${total}, in the order of the text.`;
  const dialog = document.getElementById("segment");
  const body = dialog.querySelector("div");
  dialog.querySelector("h2 span").textContent = name;
  dialog.querySelector("h2 small").textContent = dot.textContent;
  body.replaceChildren(element("p", "note", note));
  for (let at = 0; at < numbers.length; at += 4) body.append(segmentLine(...numbers.slice(at, at + 4)));
  // Closing the dialog gives the focus back to the dot.
  focusDot(dot);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function dotsOf(chart) {
  return [...(chart?.querySelectorAll("[data-key]") ?? [])];
}

// A chart is one stop of the Tab key.
function focusDot(dot) {
  for (const other of dotsOf(dot.closest("svg"))) other.tabIndex = other === dot ? 0 : -1;
  dot.focus({ preventScroll: true });
}

// A dot is too small for a finger, so the nearest one is taken.
function dotAt({ target, clientX, clientY }) {
  if (target.matches("[data-key]")) return target;
  let nearest;
  let least = REACH;
  for (const dot of dotsOf(target.closest("svg"))) {
    const { x, y, width, height } = dot.getBoundingClientRect();
    const distance = Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
    if (distance < least) [nearest, least] = [dot, distance];
  }
  return nearest;
}

// Lines open over the page, so that the reader keeps their place in a chart.
document.addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("a[href^='#']");
  const linked = link && document.getElementById(link.getAttribute("href").slice(1));
  const dot = dotAt(event);
  if (linked?.matches("dialog")) {
    event.preventDefault();
    linked.showModal();
  } else if (dot) showSegment(dot);
  else if (target.matches("dialog")) target.close();
});

document.addEventListener("keydown", (event) => {
  const dot = event.target;
  const step = { ArrowLeft: -1, ArrowRight: 1, Enter: 0, " ": 0 }[event.key];
  if (!dot.matches("[data-key]") || step === undefined) return;
  event.preventDefault();
  const dots = dotsOf(dot.closest("svg"));
  if (step) focusDot(dots[dots.indexOf(dot) + step] ?? dot);
  else showSegment(dot);
});
