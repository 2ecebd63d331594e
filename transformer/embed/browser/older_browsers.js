// Runs in the page's head, before Streamlit's own script. It is written in ES5, so that every browser can read it.
// @ts-check

if ("popover" in HTMLElement.prototype && "unicodeSets" in RegExp.prototype) {
  // Streamlit calls toArray() on an iterator as it loads. Without it, Safari before 18.4 and Chrome before 122 stay blank.
  var iterators = Object.getPrototypeOf(Object.getPrototypeOf([].keys()));
  if (!iterators.toArray) {
    Object.defineProperty(iterators, "toArray", { value: function () { return Array.from(this); }, writable: true, configurable: true });
  }
} else {
  // Our menus are popovers, and Streamlit needs the v flag of regular expressions. No script can add that flag.
  var page = document.documentElement.appendChild(document.createElement("body"));
  page.innerHTML = (document.currentScript && document.currentScript.getAttribute("data-too-old")) || "";
  page.style.cssText = "max-width: 36em; margin: 2em auto; padding: 0 1em; font: 18px/1.5 sans-serif";
  window.stop();
}
