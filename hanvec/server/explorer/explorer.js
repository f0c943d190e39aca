// The explorer. Its address holds all of its state, so every view can be linked to, and Back works.
(() => {
  const LISTED = 10, IN_CLOUD = 40, PARTS_SHOWN = 8, HITS = 5;
  const byId = (id) => document.getElementById(id);
  const { element } = hanvecViews;
  const SECTIONS = ["found", "results", "map", "quotes"];
  const showCloud = hanvecViews.cloud(byId("cloud"), { onPick: followPoint });
  const shortened = (text, most = 30) => ([...text].length > most ? `${[...text].slice(0, most).join("")}…` : text);
  const listed = (parts, between) => shortened(parts.slice(0, PARTS_SHOWN).join(between), 60) + (parts.length > PARTS_SHOWN ? " …" : "");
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

  // The clicked button is about to go. The keyboard goes on from the top, where the new word is.
  function followWord(word) {
    byId("main").focus({ preventScroll: true });
    scrollTo(0, 0);
    goToWord(word);
  }

  function followPoint(word) {
    byId("cloud").querySelector(".hv-stage").focus({ preventScroll: true });
    goToWord(word);
  }

  async function ask(path, query, say) {
    const token = sessionStorage.getItem("token");
    // A header may hold only ASCII, and so may the right token.
    const headers = token ? { Authorization: `Bearer ${token.replace(/[^!-~]/g, " ?")}` } : {};
    const response = await fetch(`v1/${path}?${new URLSearchParams(query)}`, { headers });
    const body = await response.json().catch(() => ({ error: { message: say.failed(response.status) } }));
    return { status: response.status, ...body };
  }

  function drawFrame(view, say) {
    const isAnalogy = view.view === "analogy";
    document.documentElement.lang = view.lang === "zh" ? "zh-Hans" : "en";
    document.title = view.q && !isAnalogy ? `${shortened(view.q)} · hanvec` : "hanvec";
    for (const node of document.querySelectorAll("[data-label]")) node.textContent = say[node.dataset.label];
    for (const node of document.querySelectorAll("[data-hint]")) node.placeholder = node.ariaLabel = say[node.dataset.hint];
    for (const id of ["q", "a", "b", "c"]) byId(id).value = view[id] ?? "";
    byId("word-form").hidden = isAnalogy;
    byId("analogy-form").hidden = !isAnalogy;
    byId("to-words").ariaPressed = !isAnalogy;
    byId("to-analogy").ariaPressed = isAnalogy;
  }

  function remarksOn(answer, say) {
    if (answer.near) return [say.unknown(shortened(answer.word, 20)), answer.reason];
    if (answer.error) return [answer.error.message];
    if (answer.unseen) return answer.unseen.map((word) => say.composed(shortened(word)));
    if (answer.count) return [say.seen(answer.count)];
    if (answer.tokens[0] === answer.word) return [say.unseen];
    return [say.madeOf(listed(answer.tokens, " + ")), answer.left_out.length && say.leftOut(listed(answer.left_out, ", "))];
  }

  function noteOf(answer, say, onSuggested) {
    const remarks = [
      answer.version && say.version(answer.version), answer.warning && say.otherSpace,
      ...remarksOn(answer, say), answer.near?.length && say.near,
    ];
    const suggested = (answer.near ?? []).map((word) =>
      Object.assign(element("button", "suggested", word), { lang: "zh", onclick: () => onSuggested(word, answer.word) }),
    );
    return element("span", "", remarks.filter(Boolean).join(" · "), ...suggested);
  }

  function drawColumns(heading, names, answers, view, say, onSuggested) {
    const columns = answers.map((answer, place) => ({
      title: names[place],
      note: noteOf(answer, say, onSuggested),
      neighbours: answer.neighbours?.slice(0, LISTED).map(({ word, similarity }) => ({ word, cosine: similarity })),
    }));
    byId("heading").textContent = heading;
    byId("results").hidden = false;
    hanvecViews.columns(byId("columns"), columns, { lang: view.lang, onPick: followWord });
  }

  function drawCloud(answers, view, say) {
    const placed = answers.filter((answer) => answer.points);
    const answer = placed.find(({ model }) => model === view.model) ?? placed[0];
    byId("map").hidden = !answer;
    if (!answer) return;
    byId("model").replaceChildren(...placed.map(({ model }) => new Option(model, model, false, model === answer.model)));
    const labels = [shortened(view.q, 12), ...answer.neighbours.map(({ word }) => word)];
    const points = labels.map((label, place) => (
      { word: place ? label : view.q, label, at: answer.points[place], group: place ? 1 : 0 }
    ));
    showCloud({ points, groups: [say.yours, say.nearest], selected: view.q, lang: view.lang });
  }

  function drawPassages({ passages = [], private: keys = [], note, error }, say) {
    const items = passages.map(({ before, word, after, place }) =>
      element("li", "", before, element("mark", "", word), after, element("div", "faint", place)),
    );
    const none = error?.message ?? (note ? say.noCorpus : keys.length ? say.noPublicPassages : say.noPassages);
    const remarks = [!items.length && none, keys.length && say.withheld(keys)].filter(Boolean);
    byId("passages").replaceChildren(...items, ...remarks.map((remark) => element("li", "faint", remark)));
    byId("quotes").hidden = false;
  }

  function drawHits({ hits = [], error }, say) {
    const items = hits.map(({ text, place, score, bm25, cosine }) => {
      const scores = say.scores(...[score, bm25, cosine].map((value) => value.toFixed(2)));
      return element("li", "", shortened(text, 240), element("div", "faint", `${place} · ${scores}`));
    });
    byId("hits").replaceChildren(...(items.length ? items : [element("li", "faint", error?.message ?? say.noHits)]));
    byId("found").hidden = false;
  }

  function hide(...ids) {
    for (const id of ids) byId(id).hidden = true;
  }

  // Returns what the status line should then say. It throws if nothing can be shown.
  async function answer(view, say, isCurrent) {
    const listing = await ask("models", {}, say);
    if (!isCurrent()) return;
    byId("token-form").hidden = listing.status !== 401;
    if (listing.status === 401) throw { said: sessionStorage.getItem("token") ? say.wrongToken : "" };
    if (listing.error) throw { said: listing.error.message };
    const names = listing.data.map(({ id }) => id);
    const askAll = (path, query) => Promise.all(names.map((model) => ask(path, { ...query, model }, say)));
    const { q, a, b, c } = view;
    if (view.view === "analogy") {
      hide(...SECTIONS);
      if (!a || !b || !c) return say.welcomeAnalogy;
      const answers = await askAll("analogies", { a, b, c });
      const correct = (word, unknown) => {
        byId("main").focus();
        go({ [["a", "b", "c"].find((id) => view[id] === unknown)]: word });
      };
      if (isCurrent()) drawColumns(say.answers(...[a, b, c].map((word) => shortened(word))), names, answers, view, say, correct);
      return "";
    }
    if (!q) {
      hide(...SECTIONS);
      return say.welcome;
    }
    const [answers, found] = await Promise.all([
      askAll("neighbours", { word: q, n: IN_CLOUD, points: true }),
      listing.documents && ask("search", { q, n: HITS }, say),
    ]);
    if (!isCurrent()) return;
    hide("quotes", "found");
    if (found) drawHits(found, say);
    drawColumns(say.nearestTo(shortened(q)), names, answers, view, say, followWord);
    drawCloud(answers, view, say);
    const passages = await ask("passages", { word: q }, say);
    if (isCurrent()) drawPassages(passages, say);
    return "";
  }

  async function draw() {
    const number = ++newest, view = readAddress(), say = LABELS[view.lang];
    const isCurrent = () => number === newest;
    const report = (textContent, className = "") => Object.assign(byId("status"), { textContent, className });
    drawFrame(view, say);
    report(say.working);
    try {
      const status = await answer(view, say, isCurrent);
      if (isCurrent()) report(status);
    } catch (fault) {
      if (!isCurrent()) return;
      hide(...SECTIONS); // they answer an earlier query
      report(fault.said ?? say.unreachable, "fault");
    }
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
