// The entry of the bundle: all that a carrier or a saved file calls.
// @ts-check
export { start } from "./app.js";
export { mount as showAttention } from "./standalone.js";
export { mount as showTour } from "./take_home.js";
