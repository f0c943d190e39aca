// What the views share. Words reach the page only as text nodes, and never as markup.
"use strict";
const hanvecViews = {
  // The views' own words, for the `lang` that a caller gives: "en" or "zh".
  labels(lang) {
    if (String(lang).startsWith("zh")) return {
      cosine: "余弦", unknown: "这个模型里没有这个词。", cloud: "词语的三维视图",
      zoomIn: "放大", zoomOut: "缩小", reset: "复位",
      help: "点击词语可查看近邻。拖动或按方向键可旋转，按住 Ctrl 滚动滚轮或双指可缩放，按住 Shift 拖动或双指拖动可平移。",
      hidden: (count) => `有 ${count} 个词放不下标签，请放大查看。`,
    };
    return {
      cosine: "cosine", unknown: "This model does not have the word.", cloud: "Words in three dimensions",
      zoomIn: "Zoom in", zoomOut: "Zoom out", reset: "Reset",
      help: "Click a word to see its neighbours. Drag or use the arrow keys to turn. " +
            "To zoom, pinch or use the wheel with Ctrl. To move the view, drag with Shift or with two fingers.",
      hidden: (count) => `Zoom in to see ${count} more ${count === 1 ? "label" : "labels"}.`,
    };
  },

  // Makes an element. A child is an element or a string.
  element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  },
};
