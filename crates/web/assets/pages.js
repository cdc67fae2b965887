// @ts-check
// Comforts only: every page works without them.

const chinese = document.documentElement.lang.startsWith("zh");

document.addEventListener("submit", (event) => {
  const button = event.submitter;
  const question = chinese ? `确定要${button?.textContent}吗？` : `${button?.textContent}: are you sure?`;
  if (button?.matches(".busy") || (button?.matches(".risky") && !confirm(question))) {
    event.preventDefault();
    return;
  }
  button?.classList.add("busy");
});

// The back button shows a page as it was left.
addEventListener("pageshow", () => {
  document.querySelectorAll("button.busy").forEach((button) => button.classList.remove("busy"));
});

document.querySelector("[data-print]")?.addEventListener("click", () => print());

const ticks = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("td input[type=checkbox]"));
if (ticks.length > 0) {
  const all = Object.assign(document.createElement("input"), { type: "checkbox", ariaLabel: chinese ? "全选" : "All" });
  all.addEventListener("change", () => ticks.forEach((tick) => (tick.checked = all.checked)));
  ticks[0].closest("table")?.querySelector("th")?.append(all);
}

const order = document.querySelector("[data-watch]")?.getAttribute("data-watch");
if (order) {
  setInterval(async () => {
    const answer = await fetch(`${order}/status`).catch(() => null);
    if (answer?.ok && (await answer.text()) !== "unpaid") location.assign(`${order}/paid`);
  }, 1500);
}
