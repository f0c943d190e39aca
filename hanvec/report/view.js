// Connects the page's two controls to the shared views. Everything is drawn from what the controls say.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("words").textContent);
const numbers = new Map(data.words.map((word, number) => [word, number]));
const known = Uint8Array.from(atob(data.known.bits), (letter) => letter.charCodeAt(0));
const showCloud = hanvecViews.cloud(byId("view"), { onPick: pickIn("view") });

// Whether some model has the word: by the page's own words, or else by the Bloom filter that words.py made.
function isKnown(word) {
  let hash = ~0;
  for (const byte of new TextEncoder().encode(word)) {
    hash ^= byte;
    for (let bit = 0; bit < 8; bit++) hash = (hash >>> 1) ^ (hash & 1 ? 0xedb88320 : 0);
  }
  hash = ~hash >>> 0;
  const step = ((hash >>> 17) | (hash << 15)) >>> 0;
  const places = Array.from({ length: data.known.hashes }, (_, count) => (hash + count * step) % (8 * known.length));
  return numbers.has(word) || places.every((place) => known[place >> 3] & (128 >> (place & 7)));
}

// The typed word as the models spell it.
function typedWord() {
  const typed = byId("word").value.trim();
  const folded = typed.normalize("NFKC").toLowerCase().replaceAll(" ", "_");
  const lettered = [...folded].map((letter) => data.letters[letter] ?? letter).join("");
  const converted = Object.hasOwn(data.phrases, lettered) ? data.phrases[lettered] : lettered;
  return numbers.has(typed) || (!isKnown(converted) && isKnown(typed)) ? typed : converted;
}

// A model's list for a word holds each neighbour's number, and its cosine in hundredths. A word with no list of its
// own gets the words whose lists hold it, since a cosine is the same both ways.
function column(model, word) {
  const number = numbers.get(word), isListed = number < data.listed;
  const pairs = isListed ? model.near[number] : model.near
    .flatMap((list, owner) => list.filter(([other]) => other === number).map(([, cosine]) => [owner, cosine]))
    .sort((a, b) => b[1] - a[1]).slice(0, 10);
  const neighbours = pairs.map(([other, cosine]) => ({ word: data.words[other], cosine: cosine / 100 }));
  const note = isListed ? null : `${pairs.length ? "These" : "No"} common words have it among their ten nearest.`;
  return { title: model.name, note, neighbours: pairs.length ? neighbours : null };
}

function explain(word) {
  if (!word || numbers.get(word) < data.listed) return "";
  if (!isKnown(word)) return "No model has this word in its vocabulary.";
  return "This word is in a model's vocabulary, but this page does not hold its own ten nearest words.";
}

function suggest(word) {
  const similar = word ? data.words.filter((other) => other !== word && other.includes(word)) : [];
  byId("suggested").replaceChildren(...similar.slice(0, 12).map((other) => new Option(other, other)));
}

function draw() {
  const word = typedWord(), isHeld = numbers.has(word), model = data.models[byId("model").selectedIndex];
  byId("found").textContent = explain(word);
  suggest(word);
  hanvecViews.columns(byId("near"), isHeld ? data.models.map((one) => column(one, word)) : [], { onPick: pickIn("word") });
  const picked = isHeld ? [{ ...column(model, word), title: `${word} in ${model.name}` }] : [];
  hanvecViews.columns(byId("picked"), picked, { onPick: pickIn("view") });
  showCloud({ points: model.points, groups: data.groups, selected: word });
  const missing = model.missing.length ? ` Not in this model: ${model.missing.join("、")}.` : "";
  byId("about").textContent = `This view keeps ${Math.round(100 * model.variance)}% of the variance among these ` +
    `${model.points.length} words, so two words may look nearer than they are.${missing}`;
}

// Returns a function that looks a word up, and keeps the element `id` where it is on the screen.
function pickIn(id) {
  return (word) => {
    const before = byId(id).getBoundingClientRect().top;
    byId("word").value = word;
    draw();
    window.scrollBy(0, byId(id).getBoundingClientRect().top - before);
  };
}

function openAddressed() {
  const target = byId(location.hash.slice(1));
  if (target?.tagName === "DETAILS") target.open = true;
}

byId("word").defaultValue = data.models[0].points[0]?.word ?? "";
byId("word").oninput = byId("model").onchange = draw;
// After Back, a browser puts the controls' old values in again, and some do so only just after this event.
window.onpageshow = () => setTimeout(draw);
window.onhashchange = openAddressed;
draw();
openAddressed();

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
