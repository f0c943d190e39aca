// Turns the mouse, touch and keys on `stage` into calls of turn(right, down), pan(right, down) and
// zoom(factor, x, y). All are in pixels, and x and y are from the stage's centre.
// The plain wheel and an upright swipe are left to scroll the page.
hanvecViews.gestures = (stage, { turn, pan, zoom }) => {
  // A press that moves fewer pixels than this is a click.
  const CLICK = 5, KEY_STEP = 15;
  const pointers = new Map();
  let travelled = 0;

  function place(event) {
    const box = stage.getBoundingClientRect();
    return { x: event.clientX - box.x - box.width / 2, y: event.clientY - box.y - box.height / 2 };
  }

  stage.onpointerdown = (event) => {
    if (event.isPrimary) {
      pointers.clear();
      travelled = 0;
    }
    pointers.set(event.pointerId, place(event));
  };
  stage.onpointerup = stage.onpointercancel = (event) => { pointers.delete(event.pointerId); };
  stage.onpointermove = (event) => {
    const before = pointers.get(event.pointerId), now = place(event);
    if (!before || !event.buttons) return;
    const right = now.x - before.x, down = now.y - before.y;
    const other = [...pointers.values()].find((pointer) => pointer !== before);
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(right, down);
    if (travelled < CLICK) return;
    stage.setPointerCapture(event.pointerId);
    if (other) {
      const gap = (pointer) => Math.max(Math.hypot(pointer.x - other.x, pointer.y - other.y), 1);
      pan(right / 2, down / 2);
      zoom(gap(now) / gap(before), (now.x + other.x) / 2, (now.y + other.y) / 2);
    } else if (event.shiftKey || event.buttons > 1) {
      pan(right, down);
    } else {
      turn(right, down);
    }
  };
  // The end of a drag is no click on the word that happens to be there.
  stage.addEventListener("click", (event) => { if (travelled >= CLICK) event.stopPropagation(); }, true);
  stage.oncontextmenu = (event) => event.preventDefault();

  stage.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;  // a pinch on a touchpad also comes with Ctrl
    const { x, y } = place(event), pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    event.preventDefault();
    zoom(Math.exp(-pixels / 400), x, y);
  }, { passive: false });
  stage.addEventListener("touchmove", (event) => {
    if (event.touches.length > 1 && event.cancelable) event.preventDefault();
  }, { passive: false });

  stage.onkeydown = (event) => {
    const arrow = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || factor)) return;
    event.preventDefault();
    if (factor) zoom(factor);
    else (event.shiftKey ? pan : turn)(KEY_STEP * arrow[0], KEY_STEP * arrow[1]);
  };
};
