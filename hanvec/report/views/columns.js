// Fills `root` with one list of neighbours for each model. Each heading is part of its list, and the lists
// wrap onto further rows, so no screen is too narrow.
//
// A column is {title, note, neighbours: [{word, cosine}]}. Without `neighbours`, the model lacks the word.
// A click calls onPick(word, column). If the focus was in a column, it goes to the column that takes its place.
hanvecViews.columns = (root, columns, { lang = "en", onPick = null } = {}) => {
  const { element } = hanvecViews, labels = hanvecViews.labels(lang);

  function entry({ word, cosine }, column) {
    const name = element(onPick ? "button" : "span", "hv-word", word);
    name.lang = "zh";
    if (onPick) Object.assign(name, { type: "button", onclick: () => onPick(word, column) });
    return element("li", "", name, element("span", "hv-cosine", cosine.toFixed(2)));
  }

  function list(column) {
    const heading = element("div", "hv-heading", element("b", "", column.title));
    const made = element("div", "hv-column", heading);
    made.tabIndex = -1;
    const note = column.note ?? (column.neighbours ? "" : labels.unknown);
    if (note) made.append(element("p", "hv-note", note));
    if (column.neighbours) {
      heading.append(element("span", "hv-cosine", labels.cosine));
      made.append(element("ol", "", ...column.neighbours.map((neighbour) => entry(neighbour, column))));
    }
    return made;
  }

  root.classList.add("hv-columns");
  const focused = [...root.children].findIndex((child) => child.contains(document.activeElement));
  root.replaceChildren(...columns.map(list));
  root.children[focused]?.focus({ preventScroll: true });
};
