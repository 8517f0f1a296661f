const MARGIN = 10;

// A saved chart has no page to lead to, and no theme to take its ink and its paper from.
function save(figure) {
  const chart = figure.querySelector("svg").cloneNode(true);
  const create = (name, attributes) => {
    const element = document.createElementNS(chart.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  };
  for (const link of chart.querySelectorAll("a")) {
    const group = create("g", { transform: link.getAttribute("transform") });
    group.append(...link.childNodes);
    link.replaceWith(group);
  }
  const width = chart.viewBox.baseVal.width + 2 * MARGIN;
  const height = chart.viewBox.baseVal.height + 2 * MARGIN;
  chart.prepend(create("rect", { x: -MARGIN, y: -MARGIN, width, height, fill: "#ffffff" }));
  const viewBox = `${-MARGIN} ${-MARGIN} ${width} ${height}`;
  for (const [key, value] of Object.entries({ width, height, viewBox })) chart.setAttribute(key, value);
  // Some converters do not know currentColor.
  const text = new XMLSerializer().serializeToString(chart).replaceAll('="currentColor"', '="#000000"');
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  const download = `${chart.ariaLabel.split(":")[0].replaceAll(" ", "-")}.svg`;
  Object.assign(document.createElement("a"), { href, download }).click();
}

for (const button of document.querySelectorAll(".plot .save")) {
  button.onclick = () => save(button.closest("figure"));
}
