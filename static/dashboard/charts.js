// Draws each canvas[data-chart] from the description that harvest/scheduling/dashboard/pages.py writes.
{
  const root = document.querySelector(".dashboard");
  const language = document.documentElement.lang;
  const colour = (name) => getComputedStyle(root).getPropertyValue(`--d-${name}`).trim();
  const number = new Intl.NumberFormat(language, { maximumSignificantDigits: 3 });
  const percent = new Intl.NumberFormat(language, { style: "percent", maximumSignificantDigits: 3 });
  const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
  const ROUND_PERIODS = [
    ...[1, 2, 5, 10, 15, 30],
    ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
    ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
    ...[1, 2, 7, 14, 30, 60, 120, 365].map((count) => count * DAY),
  ];
  const STYLES = {
    line: { borderWidth: 2.5 },
    thin: { borderWidth: 1.25 },
    dashed: { borderWidth: 1.5, borderDash: [5, 4] },
    area: { borderWidth: 2, fill: "origin" },
    curve: { borderWidth: 2.5, pointRadius: 4 },
    dots: { showLine: false, pointRadius: 3 },
    marks: { showLine: false, pointStyle: "line", rotation: 90, pointRadius: 5, borderWidth: 1.5, yAxisID: "marks" },
    bars: { grouped: false, borderRadius: 3, maxBarThickness: 18 },
  };

  function period(seconds) {
    const unit = [0, MINUTE, HOUR, 3 * DAY].findLastIndex((least) => Math.abs(seconds) >= least);
    return root.dataset.units.split("|")[unit].replace("%s", number.format(seconds / [1, MINUTE, HOUR, DAY][unit]));
  }

  function time(seconds, spec, parts) {
    return new Date(seconds * 1000).toLocaleString(language, { timeZone: spec.timeZone, hourCycle: "h23", ...parts });
  }

  function format(unit, value, spec) {
    if (unit === "time") return time(value, spec, { dateStyle: "medium", timeStyle: "short" });
    return { period, percent: percent.format, number: number.format, name: (row) => spec.names[row] }[unit](value);
  }

  // Chart.js would put ticks at round numbers of seconds.
  function roundTicks(scale) {
    const most = scale.isHorizontal() ? Math.max(3, scale.chart.width / 110) : 6;
    scale.step = ROUND_PERIODS.find((step) => (scale.max - scale.min) / step <= most) ?? ROUND_PERIODS.at(-1);
    scale.ticks = [];
    for (let value = Math.ceil(scale.min / scale.step) * scale.step; value <= scale.max; value += scale.step) {
      scale.ticks.push({ value });
    }
  }

  function axis(unit, spec) {
    const ticks = { color: colour("muted"), maxRotation: 0, callback: (value) => format(unit, value, spec) };
    const scale = { type: "linear", ticks, grid: { color: colour("line") }, border: { display: false } };
    if (unit === "name") {
      ticks.callback = function (row) {
        this.ctx.font = Chart.helpers.toFont(Chart.defaults.font).string;
        const letters = [...spec.names[row]];
        const fits = (text) => this.ctx.measureText(text).width < 0.36 * this.chart.width;
        const kept = letters.findLastIndex((_, last) => fits(letters.slice(0, last + 1).join(""))) + 1;
        return letters.slice(0, kept).join("") + (kept < letters.length ? "…" : "");
      };
      return { ...scale, type: "category", grid: { display: false }, ticks: { ...ticks, autoSkip: false } };
    }
    if (unit === "time") {
      ticks.callback = function (value) {
        return time(value, spec, this.step < DAY ? { timeStyle: "short" } : { month: "short", day: "numeric" });
      };
      const [min, max] = spec.span ?? [];
      return { ...scale, min, max, bounds: "data", grid: { display: false }, afterBuildTicks: roundTicks };
    }
    if (unit === "period") return { ...scale, beginAtZero: true, afterBuildTicks: roundTicks };
    return { ...scale, beginAtZero: true, ticks: { ...ticks, maxTicksLimit: 7 } };
  }

  function draw(canvas) {
    const spec = JSON.parse(canvas.dataset.chart);
    const isBars = spec.y === "name";
    const scales = { x: axis(spec.x, spec), y: axis(spec.y, spec) };
    scales.x.title = { display: Boolean(spec.xTitle), text: spec.xTitle, color: colour("muted") };
    // One width, so that charts over the same time line up.
    if (spec.span) scales.y.afterFit = (scale) => (scale.width = 60);
    if (spec.series.some((series) => series.style === "marks")) {
      Object.assign(scales.y, { stack: "rows", stackWeight: 6, weight: 1 });
      const hidden = { display: false };
      scales.marks = { stack: "rows", position: "left", min: -0.6, max: 2, ticks: hidden, grid: hidden, border: hidden };
    }
    const datasets = spec.series.map((series) => ({
      label: series.label,
      data: series.data,
      borderColor: colour(series.colour),
      backgroundColor: colour(series.colour) + (series.style === "area" ? "22" : ""),
      pointRadius: series.data.length > 1 ? 0 : 3,
      ...STYLES[series.style],
    }));
    // Two repositories may share a name, so bars go by row.
    if (isBars) {
      scales.y.labels = spec.names.map((_, row) => `${row}`);
      datasets.forEach((set) => (set.data = set.data.map(({ x, y }) => ({ x, y: `${y}` }))));
    }
    const [across, along] = isBars ? ["y", "x"] : ["x", "y"];
    const callbacks = {
      title: ([item]) => format(spec[across], item.parsed[across], spec),
      label: ({ dataset, parsed }) =>
        dataset.yAxisID === "marks" ? dataset.label : `${dataset.label}: ${format(spec[along], parsed[along], spec)}`,
    };
    new Chart(canvas, {
      type: isBars ? "bar" : "line",
      data: { datasets },
      options: {
        indexAxis: across,
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", intersect: false },
        scales,
        plugins: {
          tooltip: { callbacks },
          legend: {
            display: isBars || datasets.length > 1,
            position: "bottom",
            labels: { color: colour("muted"), boxWidth: 14, boxHeight: 2 },
          },
        },
      },
    });
  }

  function drawAll() {
    Chart.defaults.font.family = getComputedStyle(root).fontFamily;
    for (const canvas of root.querySelectorAll("canvas[data-chart]")) {
      Chart.getChart(canvas)?.destroy();
      draw(canvas);
    }
  }

  document.fonts.ready.then(drawAll);
  document.addEventListener("dashboard:refreshed", drawAll);
  // The theme switches between light and dark by a class on <html>.
  new MutationObserver(drawAll).observe(document.documentElement, { attributeFilter: ["class"] });
}
