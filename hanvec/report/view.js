// Connects the page's two controls to the shared views. Everything is drawn from what the controls say.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("words").textContent);
const numbers = new Map(data.words.slice(0, data.listed).map((word, number) => [word, number]));
const showCloud = hanvecViews.cloud(byId("view"), { onPick: pick });

// The typed word as the models spell it.
function typedWord() {
  const typed = byId("word").value.trim();
  if (numbers.has(typed)) return typed;
  const folded = typed.normalize("NFKC").toLowerCase().replaceAll(" ", "_");
  return [...folded].map((letter) => data.letters[letter] ?? letter).join("");
}

// A model's list holds each neighbour's number, and then its cosine in hundredths.
function column(model, word) {
  const flat = model.near[numbers.get(word)], neighbours = [];
  for (let at = 0; at < flat.length; at += 2) {
    neighbours.push({ word: data.words[flat[at]], cosine: flat[at + 1] / 100, inert: flat[at] >= data.listed });
  }
  return { title: model.name, neighbours: neighbours.length ? neighbours : null };
}

function suggest(word) {
  const similar = word ? [...numbers.keys()].filter((other) => other !== word && other.includes(word)) : [];
  byId("suggested").replaceChildren(...similar.slice(0, 12).map((other) => new Option(other, other)));
}

function draw() {
  const word = typedWord(), isListed = numbers.has(word), model = data.models[byId("model").selectedIndex];
  byId("found").textContent = word && !isListed ? "This word is not among those that the page holds." : "";
  suggest(word);
  hanvecViews.columns(byId("near"), isListed ? data.models.map((one) => column(one, word)) : [], { onPick: pick });
  const picked = isListed ? [{ ...column(model, word), title: `${word} in ${model.name}` }] : [];
  hanvecViews.columns(byId("picked"), picked, { onPick: pick });
  showCloud({ points: model.points, groups: data.groups, selected: word });
  const missing = model.missing.length ? ` Not in this model: ${model.missing.join("、")}.` : "";
  byId("about").textContent = `This view keeps ${Math.round(100 * model.variance)}% of the variance among these ` +
    `${model.points.length} words, so two words may look nearer than they are.${missing}`;
}

function pick(word) {
  byId("word").value = word;
  draw();
}

byId("word").defaultValue = data.models[0].points[0]?.word ?? "";
byId("word").oninput = byId("model").onchange = draw;
// After Back, a browser puts the controls' old values in again, and some do so only just after this event.
window.onpageshow = () => setTimeout(draw);
draw();

// Inside MLflow's sandboxed frame, a browser refuses to follow even a link within the page.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.onclick = (event) => {
    const target = byId(link.getAttribute("href").slice(1));
    if (target.tagName === "DETAILS") target.open = true;
    if (window.top === window) return;
    event.preventDefault();
    window.scrollBy(0, target.getBoundingClientRect().top);
  };
}
// There the card is no file beside the page, but the next artifact in MLflow's own list.
if (window.top !== window) {
  for (const link of document.querySelectorAll("a.card")) link.replaceWith("Its card is among its run's artifacts.");
}
