// The explorer. Its address holds all of its state, so every view can be linked to, and Back works.
(() => {
  const LISTED = 10, IN_CLOUD = 40, PARTS_SHOWN = 8;
  const byId = (id) => document.getElementById(id);
  const { element } = hanvecViews;
  const showCloud = hanvecViews.cloud(byId("cloud"), { onPick: (word) => goToWord(word) });
  let newest = 0; // a slow answer to an earlier view must not overwrite a later one

  function readAddress() {
    const view = Object.fromEntries(new URLSearchParams(location.search));
    const preferred = navigator.language.startsWith("zh") ? "zh" : "en";
    return { ...view, lang: Object.hasOwn(LABELS, view.lang) ? view.lang : preferred };
  }

  function go(changes) {
    const view = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
    const search = `?${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
    if (search !== location.search) history.pushState(null, "", search);
    draw();
  }

  function goToWord(word) {
    go({ q: word, view: null, a: null, b: null, c: null });
  }

  async function ask(path, query) {
    const token = sessionStorage.getItem("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(`v1/${path}?${new URLSearchParams(query)}`, { headers });
    return { status: response.status, ...(await response.json()) };
  }

  function drawFrame(view, say) {
    const isAnalogy = view.view === "analogy";
    document.documentElement.lang = view.lang === "zh" ? "zh-Hans" : "en";
    document.title = view.q && !isAnalogy ? `${view.q} · hanvec` : "hanvec";
    for (const node of document.querySelectorAll("[data-label]")) node.textContent = say[node.dataset.label];
    for (const node of document.querySelectorAll("[data-hint]")) node.placeholder = node.ariaLabel = say[node.dataset.hint];
    for (const id of ["q", "a", "b", "c"]) byId(id).value = view[id] ?? "";
    byId("word-form").hidden = isAnalogy;
    byId("analogy-form").hidden = !isAnalogy;
    byId("to-words").ariaPressed = !isAnalogy;
    byId("to-analogy").ariaPressed = isAnalogy;
  }

  function noteOf(answer, say) {
    if (answer.near) {
      const near = answer.near.length ? [say.near(answer.near.join(" "))] : [];
      return [say.unknown(answer.word.slice(0, 20)), ...near];
    }
    if (answer.error) return [answer.error.message];
    if (!answer.tokens) return [];
    if (answer.count) return [say.seen(answer.count)];
    if (answer.tokens[0] === answer.word) return [say.unseen];
    const more = answer.tokens.length > PARTS_SHOWN ? " …" : "";
    return [say.madeOf(answer.tokens.slice(0, PARTS_SHOWN).join(" + ") + more)];
  }

  function drawColumns(heading, names, answers, view, say) {
    const columns = answers.map((answer, place) => ({
      title: names[place],
      note: [...(answer.version ? [say.version(answer.version)] : []), ...noteOf(answer, say)].join(" · "),
      neighbours: answer.neighbours?.slice(0, LISTED).map(({ word, similarity }) => ({ word, cosine: similarity })),
    }));
    byId("heading").textContent = heading;
    byId("results").hidden = false;
    hanvecViews.columns(byId("columns"), columns, { lang: view.lang, onPick: goToWord });
  }

  function drawCloud(answers, view, say) {
    const placed = answers.filter((answer) => answer.points);
    const answer = placed.find(({ model }) => model === view.model) ?? placed[0];
    byId("map").hidden = !answer;
    if (!answer) return;
    byId("model").replaceChildren(...placed.map(({ model }) => new Option(model, model, false, model === answer.model)));
    const own = answer.word.length > 12 ? `${answer.word.slice(0, 12)}…` : answer.word;
    const words = [own, ...answer.neighbours.map(({ word }) => word)];
    const points = words.map((word, place) => ({ word, at: answer.points[place], group: place ? 1 : 0 }));
    showCloud({ points, groups: [say.yours, say.nearest], selected: own, lang: view.lang });
  }

  function drawPassages({ passages = [], note }, say) {
    const items = passages.map(({ before, word, after, place }) =>
      element("li", "", before, element("mark", "", word), after, element("div", "faint", place)),
    );
    const none = element("li", "faint", note ? say.noCorpus : say.noPassages);
    byId("passages").replaceChildren(...(items.length ? items : [none]));
    byId("quotes").hidden = false;
  }

  function hide(...ids) {
    for (const id of ids) byId(id).hidden = true;
  }

  // Returns what the status line should then say.
  async function answer(view, say, isCurrent) {
    const listing = await ask("models");
    if (!isCurrent()) return;
    byId("token-form").hidden = listing.status !== 401;
    if (listing.error) return listing.status === 401 ? "" : listing.error.message;
    const names = listing.data.map(({ id }) => id);
    const askAll = (path, query) => Promise.all(names.map((model) => ask(path, { ...query, model })));
    const { q, a, b, c } = view;
    if (view.view === "analogy") {
      hide("results", "map", "quotes");
      if (!a || !b || !c) return say.welcomeAnalogy;
      const answers = await askAll("analogies", { a, b, c });
      if (isCurrent()) drawColumns(say.answers(a, b, c), names, answers, view, say);
      return "";
    }
    if (!q) {
      hide("results", "map", "quotes");
      return say.welcome;
    }
    const answers = await askAll("neighbours", { word: q, n: IN_CLOUD, points: true });
    if (!isCurrent()) return;
    hide("quotes");
    drawColumns(say.nearestTo(q), names, answers, view, say);
    drawCloud(answers, view, say);
    const passages = await ask("passages", { word: q });
    if (isCurrent()) drawPassages(passages, say);
    return "";
  }

  async function draw() {
    const number = ++newest, view = readAddress(), say = LABELS[view.lang];
    const isCurrent = () => number === newest;
    drawFrame(view, say);
    byId("status").textContent = say.working;
    const status = await answer(view, say, isCurrent).catch(() => say.unreachable);
    if (isCurrent()) byId("status").textContent = status;
  }

  function onSubmit(id, action) {
    byId(id).addEventListener("submit", (event) => {
      event.preventDefault();
      action();
    });
  }

  const typed = (id) => byId(id).value.trim();
  onSubmit("word-form", () => goToWord(typed("q")));
  onSubmit("analogy-form", () => go({ a: typed("a"), b: typed("b"), c: typed("c") }));
  onSubmit("token-form", () => {
    sessionStorage.setItem("token", typed("token"));
    draw();
  });
  byId("to-words").onclick = () => go({ view: null });
  byId("to-analogy").onclick = () => go({ view: "analogy" });
  byId("language").onclick = () => go({ lang: readAddress().lang === "zh" ? "en" : "zh" });
  byId("model").onchange = (event) => go({ model: event.target.value });
  addEventListener("popstate", draw);
  addEventListener("pageshow", draw);
})();
