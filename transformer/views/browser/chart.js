// A Plotly figure in the page's colours. Plotly itself is fetched on first use.
import { html } from "./dom.js";
import { downloadable } from "./downloads.js";

// A saved page has it already. A fetch that fails is tried again.
export function plotly() {
  const fetched = () => new Promise((resolve) => {
    const onerror = () => setTimeout(() => resolve(fetched()), 1000);
    document.head.append(html("script", { src: new URL("plotly.js", import.meta.url), onload: () => resolve(window.Plotly), onerror }));
  });
  window.glassPlotly ??= window.Plotly?.react ? Promise.resolve(window.Plotly) : fetched();
  return window.glassPlotly;
}

// Plotly reads its own subset of HTML in every label.
export const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function themed(layout, color, paper) {
  const axis = { gridcolor: "#8883", zerolinecolor: "#8886", automargin: true, fixedrange: layout.dragmode !== "zoom" };
  const font = { color, size: 12, family: "'Source Sans', system-ui, sans-serif" };
  const template = { layout: { xaxis: axis, yaxis: axis } };
  return { ...structuredClone(layout), template, font, paper_bgcolor: paper, plot_bgcolor: "rgba(0,0,0,0)" };
}

// Returns its element, and `draw({ data, layout, table }, width)`, which updates it in place.
// A figure's `overlay` is a drawing laid over it, for text that Plotly would be slow to set.
export function chart(name, onClick) {
  const plot = html("div", { class: "plot" });
  const overlay = html("div", { class: "overlay" });
  let figure;
  const markup = async () => {
    const [width, height] = [plot.clientWidth, figure.layout.height];
    const onWhite = { data: structuredClone(figure.data), layout: themed(figure.layout, "#1f2430", "white") };
    const image = await (await plotly()).toImage(onWhite, { format: "svg", width, height, imageDataOnly: true });
    return image.replace(/<\/svg>$/, () => `<g color="#1f2430">${overlay.innerHTML}</g></svg>`);
  };
  async function draw(next, width) {
    figure = next;
    Object.assign(plot.style, { width: `${width}px`, height: `${figure.layout.height}px` });
    const Plotly = await plotly();
    const isNew = !plot.layout;
    const layout = { ...themed(figure.layout, getComputedStyle(plot).color, "rgba(0,0,0,0)"), width };
    await Plotly.react(plot, figure.data, layout, { displayModeBar: false, showTips: false });
    overlay.replaceChildren(figure.overlay ?? "");
    if (isNew && onClick) plot.on("plotly_click", ({ points }) => onClick(points[0]));
  }
  return { element: downloadable(html("div", {}, plot, overlay), name, () => figure.table(), markup), plot, draw };
}
