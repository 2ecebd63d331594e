() => {
  const idle = document.querySelector("[data-test-script-state=notRunning]") && document.querySelector(".gt-text");
  const views = [...document.querySelectorAll(".stBidiComponent")];
  const loading = document.querySelector("[data-testid*=Skeleton]");
  const drawn = !loading && views.every((view) => view.querySelector(".glass[aria-busy=false]"));
  if (!idle || !drawn) window.quietSince = null;
  else window.quietSince ??= performance.now();
  const settled = window.quietSince && performance.now() - window.quietSince > 300;
  if (settled) window.quietSince = null;
  return settled;
}
