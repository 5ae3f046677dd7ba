// Replaces each [data-live] part with its copy from the poll, and leaves forms and scroll positions alone.
{
  const poll = document.getElementById("refresh");

  poll.addEventListener("htmx:beforeRequest", (event) => {
    if (document.hidden) event.preventDefault();
  });
  document.addEventListener("visibilitychange", () => htmx.trigger(poll, "refresh"));

  poll.addEventListener("htmx:afterRequest", ({ detail }) => {
    // Figures that have stopped refreshing must not pass for current ones.
    document.getElementById("updated").classList.toggle("d-error", !detail.successful);
    if (!detail.successful) return;
    const fresh = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
    if (!fresh.getElementById("refresh")) return location.reload(); // signed out
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      if (part.querySelector(":focus-visible")) continue;
      const scrollers = (root) => [root, ...root.querySelectorAll(".d-scroll")];
      const offsets = scrollers(part).map((scroller) => scroller.scrollLeft);
      part.querySelectorAll("canvas").forEach((canvas) => Chart.getChart(canvas)?.destroy());
      part.replaceWith(next);
      scrollers(next).forEach((scroller, index) => (scroller.scrollLeft = offsets[index] ?? 0));
    }
    document.dispatchEvent(new Event("dashboard:refreshed"));
  });
}
