// The entry of the bundle: all that a carrier or a saved file calls.
// @ts-check
export { start } from "./app.js";
export { showInNotebook } from "./notebook_view.js";
export { mount as showAttention } from "../../export/attention_file.js";
export { mount as showTour } from "../../export/offline_tour/tour.js";
