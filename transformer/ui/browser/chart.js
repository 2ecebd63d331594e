// A Plotly figure in the page's colours. Plotly itself is fetched on first use.
import { html } from "./dom.js";
import { downloadable } from "./downloads.js";
import { INK, legible } from "./paper.js";

function themed(layout, color, paper) {
  const axis = { gridcolor: "#8883", zerolinecolor: "#8886", automargin: true, fixedrange: true };
  const font = { color, size: 12, family: "'Source Sans', Arial, sans-serif" };
  const template = { layout: { xaxis: axis, yaxis: axis } };
  return { ...structuredClone(layout), template, font, paper_bgcolor: paper, plot_bgcolor: "rgba(0,0,0,0)" };
}

// Returns its element, and `draw({ data, layout, table }, width)`, which updates it in place.
export function chart(plotly, onClick) {
  const plot = html("div", { class: "plot" });
  let figure;
  const forPaper = async () => {
    const [width, height] = [plot.clientWidth, figure.layout.height];
    const onWhite = { data: structuredClone(figure.data), layout: themed(figure.layout, INK, "white") };
    const image = await (await plotly()).toImage(onWhite, { format: "svg", width, height, imageDataOnly: true });
    const drawn = document.importNode(new DOMParser().parseFromString(legible(image), "image/svg+xml").documentElement, true);
    for (const text of drawn.querySelectorAll("text[dy$=em]")) { // LibreOffice ignores a shift in ems
      text.setAttribute("y", Number(text.getAttribute("y")) + parseFloat(text.getAttribute("dy")) * parseFloat(text.style.fontSize));
      text.removeAttribute("dy");
    }
    return drawn;
  };
  async function draw(next, width) {
    figure = next;
    Object.assign(plot.style, { width: `${width}px`, height: `${figure.layout.height}px` });
    const Plotly = await plotly();
    const isNew = !plot.layout;
    const layout = { ...themed(figure.layout, getComputedStyle(plot).color, "rgba(0,0,0,0)"), width };
    await Plotly.react(plot, figure.data, layout, { displayModeBar: false, showTips: false });
    if (isNew) plot.on("plotly_click", ({ points }) => onClick(points[0]));
  }
  return { element: downloadable(plot, () => figure.layout.title.text.replace(/<\/?b>/g, ""), () => figure.table, forPaper), draw };
}
