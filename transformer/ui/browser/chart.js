// A Plotly figure in the page's colours. Plotly itself is fetched on first use.
// @ts-check
/** @import { App, Chart, Figure } from "./types" */
import { html } from "./dom.js";
import { downloadable } from "./downloads.js";
import { INK, legible } from "./paper.js";

/** @param {Figure["layout"]} layout @param {string} color @param {string} paper */
function themed(layout, color, paper) {
  const axis = { gridcolor: "#8883", zerolinecolor: "#8886", automargin: true, fixedrange: true };
  const font = { color, size: 12, family: "'Source Sans', Arial, sans-serif" };
  const template = { layout: { xaxis: axis, yaxis: axis } };
  return { ...structuredClone(layout), template, font, paper_bgcolor: paper, plot_bgcolor: "rgba(0,0,0,0)" };
}

/** Returns its element, and `draw`, which updates it in place. @param {App["plotly"]} plotly @param {(point: any) => void} onClick */
export function chart(plotly, onClick) {
  const plot = html("div", { class: "plot" });
  /** @type {Figure & Pick<Chart, "table">} */
  let figure;
  const forPaper = async () => {
    const [width, height] = [plot.clientWidth, figure.layout.height];
    const onWhite = { data: structuredClone(figure.data), layout: themed(figure.layout, INK, "white") };
    const image = await (await plotly()).toImage(onWhite, { format: "svg", width, height, imageDataOnly: true });
    const drawn = document.importNode(new DOMParser().parseFromString(legible(image), "image/svg+xml").documentElement, true);
    for (const text of /** @type {NodeListOf<SVGTextElement>} */ (drawn.querySelectorAll("text[dy$=em]"))) { // LibreOffice ignores a shift in ems
      const shift = parseFloat(text.getAttribute("dy") ?? "") * parseFloat(text.style.fontSize);
      text.setAttribute("y", String(Number(text.getAttribute("y")) + shift));
      text.removeAttribute("dy");
    }
    return drawn;
  };
  /** @param {typeof figure} next @param {number} width */
  async function draw(next, width) {
    figure = next;
    Object.assign(plot.style, { width: `${width}px`, height: `${figure.layout.height}px` });
    const Plotly = await plotly();
    const isNew = !plot.layout;
    const layout = { ...themed(figure.layout, getComputedStyle(plot).color, "rgba(0,0,0,0)"), width };
    await Plotly.react(plot, figure.data, layout, { displayModeBar: false, showTips: false });
    if (isNew) plot.on("plotly_click", (/** @type {{ points: unknown[] }} */ { points }) => onClick(points[0]));
  }
  return { element: downloadable(plot, () => figure.layout.title.text.replace(/<\/?b>/g, ""), () => figure.table, forPaper), draw };
}
