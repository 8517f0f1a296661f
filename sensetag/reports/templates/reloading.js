// A reload keeps the place, the chosen span and the choices of the legend.
const storageKey = `sensetag ${location.pathname}`;
const paragraphs = all(".block p");

function save() {
  const { paragraph, ...position } = findPlace();
  sessionStorage[storageKey] = JSON.stringify({
    ...position,
    paragraph: paragraphs.indexOf(paragraph),
    span: all("mark").indexOf(current),
    hidden: hiddenKeys(),
    named: byId("names").checked,
    hash: location.hash,
  });
}

function restore(saved) {
  show((box) => !saved.hidden.includes(box.value));
  showNames(saved.named);
  // A link to another document wins over the old place.
  if (location.hash && location.hash !== saved.hash) return;
  goToPlace({ ...saved, paragraph: paragraphs[saved.paragraph] });
  choose(all("mark")[saved.span]);
}

if (sessionStorage[storageKey]) restore(JSON.parse(sessionStorage[storageKey]));
addEventListener("pagehide", save);
// A phone may discard a page in the background, with no event.
document.addEventListener("visibilitychange", save);
