// Makes `root` a view of words in three dimensions, and returns show({points, groups, selected, lang}).
//
// A point is {word, label, at: [x, y, z], group}, within the unit ball. It shows its `label`, or else its word, and a
// click on it calls onPick(word). `groups` names the colours for the legend. The zoom stays until the points change.
hanvecViews.cloud = (root, { onPick = () => {} } = {}) => {
  const { element } = hanvecViews;
  const COLOURS = ["#2457c5", "#c0392b", "#b85c00", "#8e44ad", "#12806a", "#c2338b", "#5a7d12", "#0b7fab",
                   "#8a5a2b", "#1d2430", "#6b7482"];
  const START = { yaw: 0.5, pitch: 0.3, zoom: 1, x: 0, y: 0 };
  const LABEL_HEIGHT = 18, DOT = 4;
  const colour = (group) => COLOURS[(group ?? 0) % COLOURS.length];
  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  const axes = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map((end) => ({ end, line: element("div", "hv-axis") }));
  const stage = element("div", "hv-stage"), tools = element("div", "hv-tools");
  const legend = element("div", "hv-legend"), crowded = element("span", "hv-note"), help = element("p", "hv-note");
  const camera = { ...START };
  let marks = [], shown = "", labels = hanvecViews.labels("en");

  function project([x, y, z], width, height) {
    const { yaw, pitch, zoom } = camera;
    [x, z] = [x * Math.cos(yaw) + z * Math.sin(yaw), z * Math.cos(yaw) - x * Math.sin(yaw)];
    [y, z] = [y * Math.cos(pitch) - z * Math.sin(pitch), z * Math.cos(pitch) + y * Math.sin(pitch)];
    const across = 0.46 * zoom * Math.min(width, 1.8 * height), up = 0.48 * zoom * height;
    return { x: width / 2 + camera.x + across * x, y: height / 2 + camera.y - up * y, depth: z };
  }

  // The first side of its dot where a label covers no other label and no other dot. The chosen word may cover dots.
  function freeSide({ x, y, length, chosen }, taken, dots, width, height) {
    const middle = y - LABEL_HEIGHT / 2, above = y - DOT - LABEL_HEIGHT, below = y + DOT;
    const right = x + DOT, left = x - DOT - length, centre = x - length / 2;
    const sides = [[right, middle], [left, middle], [centre, above], [centre, below],
                   [x, above], [x - length, above], [x, below], [x - length, below]]
      .map(([left, top]) => ({ left, top, right: left + length, bottom: top + LABEL_HEIGHT }));
    const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const inside = (box) => box.left >= 0 && box.top >= 0 && box.right <= width && box.bottom <= height;
    const free = sides.filter((box) => inside(box) && !taken.some((other) => overlap(box, other)));
    return free.find((box) => !dots.some((dot) => overlap(box, dot))) ?? (chosen ? free[0] : null);
  }

  function draw() {
    const width = stage.clientWidth, height = stage.clientHeight;
    for (const { end, line } of axes) {
      const from = project(end.map((value) => -value), width, height), to = project(end, width, height);
      const angle = Math.atan2(to.y - from.y, to.x - from.x);
      line.style.width = `${Math.hypot(to.x - from.x, to.y - from.y)}px`;
      line.style.transform = `translate(${from.x}px, ${from.y}px) rotate(${angle}rad)`;
    }
    for (const mark of marks) {
      Object.assign(mark, project(mark.at, width, height));
      mark.length ||= mark.label.offsetWidth;
    }
    const dots = marks.map(({ x, y }) => ({ left: x - 3, right: x + 3, top: y - 3, bottom: y + 3 }));
    const taken = [];
    let hidden = 0;
    // The chosen word gets its label first, and then those nearest to the eye.
    for (const mark of [...marks].sort((a, b) => b.chosen - a.chosen || b.depth - a.depth)) {
      const { x, y, depth, button, label } = mark, box = freeSide(mark, taken, dots, width, height);
      if (box) taken.push(box);
      else if (x >= 0 && x <= width && y >= 0 && y <= height) hidden++;
      button.classList.toggle("hv-unlabelled", !box);
      button.style.cssText = `left: ${x}px; top: ${y}px; color: ${colour(mark.group)}; --size: ${6 + 2 * depth}px`;
      label.style.cssText = `left: ${box ? box.left - x : DOT}px; top: ${box ? box.top - y : -LABEL_HEIGHT}px`;
    }
    crowded.textContent = hidden ? labels.hidden(hidden) : "";
  }

  function move(change) {
    Object.assign(camera, change);
    draw();
  }
  const turn = (right, down) => move({
    yaw: camera.yaw + right / 150, pitch: clamp(camera.pitch + down / 150, -1.5, 1.5),
  });
  const pan = (right, down) => move({ x: camera.x + right, y: camera.y + down });
  // The place (x, y) stays where it is.
  function zoom(factor, x = 0, y = 0) {
    const next = clamp(camera.zoom * factor, 0.6, 12), change = next / camera.zoom;
    move({ zoom: next, x: x + (camera.x - x) * change, y: y + (camera.y - y) * change });
  }

  function tool(text, title, onclick) {
    return Object.assign(element("button", "", text), { type: "button", title, ariaLabel: title, onclick });
  }

  function markOf({ word, label: text = word, at, group }, selected) {
    const chosen = word === selected, label = element("span", "hv-label", text);
    const button = element("button", chosen ? "hv-point hv-chosen" : "hv-point", label);
    Object.assign(button, { type: "button", tabIndex: -1, lang: "zh", onclick: () => onPick(word) });
    return { at, group, chosen, label, button, length: 0 };
  }

  function show({ points, groups = [], selected = null, lang = "en" }) {
    labels = hanvecViews.labels(lang);
    marks = points.map((point) => markOf(point, selected));
    const places = JSON.stringify(points.map((point) => point.at));
    if (places !== shown) Object.assign(camera, { zoom: 1, x: 0, y: 0 });
    shown = places;
    if (root.contains(document.activeElement)) stage.focus({ preventScroll: true });
    stage.ariaLabel = labels.cloud;
    stage.replaceChildren(...axes.map((axis) => axis.line), ...marks.map((mark) => mark.button));
    tools.replaceChildren(tool("+", labels.zoomIn, () => zoom(1.4)), tool("−", labels.zoomOut, () => zoom(1 / 1.4)),
                          tool(labels.reset, labels.reset, () => move(START)), crowded);
    legend.replaceChildren();
    for (const [group, name] of groups.entries()) {
      if (!points.some((point) => (point.group ?? 0) === group)) continue;
      legend.appendChild(element("span", "", name)).style.color = colour(group);
    }
    help.textContent = labels.help;
    draw();
  }

  Object.assign(stage, { tabIndex: 0, role: "group" });
  root.replaceChildren(tools, stage, legend, help);
  hanvecViews.gestures(stage, { turn, pan, zoom });
  new ResizeObserver(draw).observe(stage);
  return show;
};
