// No module, so that it runs before the first paint.
try {
  document.documentElement.dataset.theme = localStorage.theme ?? "";
} catch {
  // Storage is turned off, so the system decides.
}

addEventListener("DOMContentLoaded", () => {
  const choice = document.getElementById("theme");
  choice.value = document.documentElement.dataset.theme ?? "";
  choice.addEventListener("change", () => {
    document.documentElement.dataset.theme = choice.value;
    try {
      localStorage.theme = choice.value;
    } catch {
      // The choice then lasts until the page is left.
    }
  });
});
