// Tells the styles which theme a view is in, as light-dark() would in browsers newer than our oldest.
// @ts-check

/** A view whose text is light gets the class "dark". Call it whenever the theme may have changed. @param {Element} view */
export function markTheme(view) {
  const [red, green, blue] = (getComputedStyle(view).color.match(/[\d.]+/g) ?? []).map(Number);
  view.classList.toggle("dark", (red + green + blue) / 3 > 127);
}
