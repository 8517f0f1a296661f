// Keeps the reader's place. A browser keeps a distance from the top, which is another place once
// blocks have their true heights. So a place is a paragraph, and how far through it the reader is.
let place = { scrollY: 0 };
let placeWidth = innerWidth;
let restoredY = null;

function findPlace() {
  const paragraph = blocks.length && all("p", blockAtTop()).find(isBelowTop);
  if (!paragraph || byId("text").getBoundingClientRect().top > topOfView()) return { scrollY };
  const box = paragraph.getBoundingClientRect();
  return { paragraph, share: (topOfView() - box.top) / box.height };
}

function goToPlace(wanted) {
  place = wanted;
  jump(() => {
    if (wanted.paragraph) {
      wanted.paragraph.scrollIntoView();
      const box = wanted.paragraph.getBoundingClientRect();
      scrollBy(0, box.top + wanted.share * box.height - byId("toolbar").offsetHeight);
    } else {
      scrollTo(0, wanted.scrollY);
    }
    restoredY = scrollY;
  });
}

function notePlace() {
  // A scroll that a new width caused, or that restored the place, is not the reader's.
  if (innerWidth === placeWidth && scrollY !== restoredY) {
    place = findPlace();
    restoredY = null;
  }
}

addEventListener("scroll", notePlace, { passive: true });
addEventListener("resize", () => {
  if (innerWidth === placeWidth) return;
  placeWidth = innerWidth;
  if (place.paragraph) goToPlace(place);
});
// Names in the text make every paragraph longer.
byId("names").addEventListener("change", () => place.paragraph && goToPlace(place));

// Back returns to the link that led into the text, and Forward to its document.
history.scrollRestoration = "manual";
for (const link of all("a[href^='#']")) {
  link.onclick = () => history.replaceState({ scrollY, link: link.hash }, "");
}
addEventListener("popstate", ({ state }) => {
  const link = state && document.querySelector(`#documents a[href="${state.link}"]`);
  if (link) {
    byId("documents").open = true;
    choose(null);
    jump(() => {
      scrollTo(0, state.scrollY);
      link.focus();
    });
  } else if (byId(location.hash.slice(1))?.matches("section")) {
    goToDocument(location.hash.slice(1));
  } else if (state) {
    goToPlace(state);
  }
});
