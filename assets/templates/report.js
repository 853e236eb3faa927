// The timeline: one keyframe is current, and the slider, the chart and the tables all choose it.
(() => {
  const byId = (id) => document.getElementById(id);
  const keyframes = JSON.parse(byId("frames").textContent);
  const end = Number(byId("timeline").dataset.end);
  const scrub = byId("scrub"), chart = byId("chart"), play = byId("play");
  let timer = null;

  function show(index) {
    const frame = keyframes[index];
    const mm = (metres) => `${(1000 * metres).toFixed(1)} mm`;
    const drift = frame.drift?.[1] > 0 ? `, and ${frame.drift[0]} ${mm(frame.drift[1])} from its forecast` : "";
    const outcome = (frame.trouble ?? `the hand is ${mm(frame.gap)} from the keyframe`) + drift;
    scrub.value = index;
    byId("imagined").src = frame.imagined;
    byId("reached").src = frame.reached;
    byId("now").textContent =
      `${frame.time.toFixed(1)} s, step ${frame.step} ${frame.action}: ${frame.caption}; ${outcome}`;
    byId("now").className = frame.trouble ? "bad" : "";
    byId("cursor").setAttribute("transform", `translate(${(1000 * frame.time) / end})`);
    for (const row of document.querySelectorAll("tr[data-step]")) {
      row.classList.toggle("current", Number(row.dataset.step) === frame.step);
    }
  }

  function stop() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function choose(index) {
    stop();
    show(index);
  }

  function drag(event) {
    if (!event.buttons) return;
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());
    const gaps = keyframes.map((frame) => Math.abs(frame.time - (end * point.x) / 1000));
    choose(gaps.indexOf(Math.min(...gaps)));
  }

  scrub.addEventListener("input", () => choose(Number(scrub.value)));
  chart.addEventListener("pointerdown", drag);
  chart.addEventListener("pointermove", drag);
  play.addEventListener("click", () => {
    if (timer) return stop();
    if (scrub.value === scrub.max) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => (scrub.value === scrub.max ? stop() : show(Number(scrub.value) + 1)), 500);
  });
  for (const row of document.querySelectorAll("tr[data-time]")) {
    row.addEventListener("click", () => {
      const next = keyframes.findIndex((frame) => frame.time > Number(row.dataset.time) + 1e-6);
      choose(next < 0 ? keyframes.length - 1 : next);
      byId("timeline").scrollIntoView({ behavior: "smooth", block: "nearest" });
    });
  }
  show(0);
})();
