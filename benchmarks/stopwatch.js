// Times from the next key press or click to the first frame painted after `isDone()` holds.
(isDone) => {
  window.elapsed = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("Nothing was painted")), 30_000);
    let start;
    const check = () => {
      if (start === undefined || !isDone()) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    };
    const observer = new MutationObserver(check);
    observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of ["keydown", "click"]) addEventListener(type, () => { start ??= performance.now(); }, { capture: true, once: true });
  });
}
