// A tap opens a figure at its full size, since a phone shrinks it to fit. A link would not do: browsers refuse to
// open the data: addresses that the lessons' figures have.
const viewer = Object.assign(document.createElement("dialog"), { className: "figure-viewer" });
const closer = Object.assign(document.createElement("button"), { textContent: "Close" });
viewer.addEventListener("click", () => viewer.close());
document.body.append(viewer);

function enlarge(figure) {
  viewer.replaceChildren(closer, Object.assign(new Image(), { src: figure.src, alt: figure.alt }));
  viewer.showModal();
}

for (const figure of document.querySelectorAll("article img")) {
  // A picture in a link or a control already answers taps, and an overlay means nothing alone.
  if (figure.closest("a, label") || getComputedStyle(figure).position === "absolute") continue;
  Object.assign(figure, { tabIndex: 0, title: "Open at full size" });
  figure.classList.add("opens");
  figure.addEventListener("click", () => enlarge(figure));
  figure.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // or the same press would reach the Close button
    enlarge(figure);
  });
}
