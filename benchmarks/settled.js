() => {
  const idle = document.querySelector("[data-test-script-state=notRunning]") && document.querySelector(".gt-text");
  const views = [...document.querySelectorAll(".stBidiComponent")];
  const drawn = views.every((view) => view.querySelector(".glass[aria-busy=false]"));
  if (!idle || !drawn) window.quietSince = null;
  else window.quietSince ??= performance.now();
  const settled = window.quietSince && performance.now() - window.quietSince > 250;
  if (settled) window.quietSince = null;
  return settled;
}
