// Runs before the text has loaded, so that the legend of a long book works at once.
const byId = (id) => document.getElementById(id);
const boxes = [...document.querySelectorAll("input[name=shown]")];
const families = [...document.querySelectorAll("input.family")];
const bars = [...document.querySelectorAll(".bars button")];
const filter = document.head.appendChild(document.createElement("style"));
const shownKeys = () => boxes.filter((box) => box.checked).map((box) => box.value);
const membersOf = (family) => boxes.filter((box) => family.closest("fieldset").contains(box));
let current = null;

// One style rule hides a class, however many spans it has.
function update() {
  const shown = shownKeys();
  const hidden = boxes.filter((box) => !box.checked).map((box) => `mark.${box.value}`);
  filter.textContent = hidden.length
    ? `:is(${hidden}) { background: none; text-decoration: none; }
       .named :is(${hidden})::after { content: none; }`
    : "";
  for (const bar of bars) bar.classList.toggle("off", !shown.includes(bar.value));
  for (const family of families) {
    const members = membersOf(family);
    family.checked = members.every((box) => box.checked);
    family.indeterminate = !family.checked && members.some((box) => box.checked);
  }
  select(null, "");
}

function show(isWanted) {
  for (const box of boxes) box.checked = isWanted(box);
  update();
}

function select(mark, message) {
  current?.classList.remove("current");
  current = mark;
  current?.classList.add("current");
  byId("status").textContent = message;
}

function step(direction) {
  const selector = shownKeys().map((key) => `mark.${key}`).join();
  const marks = selector ? [...document.querySelectorAll(selector)] : [];
  if (!marks.length) return select(null, "No class is shown");
  let index = marks.indexOf(current);
  index = index < 0 ? firstOnScreen(marks) + Math.min(direction, 0) : index + direction;
  index = (index + marks.length) % marks.length;
  const mark = marks[index];
  select(mark, `${mark.textContent}: ${mark.title} (${index + 1} of ${marks.length})`);
  mark.scrollIntoView({ block: "center" });
}

function firstOnScreen(marks) {
  let [low, high] = [0, marks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (marks[middle].getBoundingClientRect().bottom < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

for (const box of boxes) box.onchange = update;
for (const family of families) {
  const members = membersOf(family);
  family.onchange = () => show((box) => (members.includes(box) ? family.checked : box.checked));
}
for (const bar of bars) {
  bar.onclick = () => {
    const alreadyAlone = shownKeys().join() === bar.value;
    show((box) => alreadyAlone || box.value === bar.value);
  };
}
byId("all").onclick = () => show(() => true);
byId("none").onclick = () => show(() => false);
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("names").onchange = ({ target }) => document.body.classList.toggle("named", target.checked);
byId("document")?.addEventListener("change", ({ target }) => byId(target.value).scrollIntoView());
// A touch screen cannot point at a word.
document.querySelector("main").onclick = ({ target }) => {
  if (target.matches("mark")) select(target, `${target.textContent}: ${target.title}`);
};
