// The list beside the scene follows viser's timeline, and moves it. A served page loads itself anew when it is outdated.
(() => {
  const { captions, opening, version } = JSON.parse(document.getElementById("script").textContent);
  const scene = document.getElementById("scene")?.contentWindow;
  const buttons = [...document.querySelectorAll("button[data-time]")].sort((a, b) => a.dataset.time - b.dataset.time);
  const clock = () => scene?.document.querySelector("input[inputmode]");
  const controls = () => scene?.__viserMutable?.cameraControl;
  // The clock shows tenths of a second.
  const JUST_AFTER = 0.06;
  let hasOpened = false;

  function seek(time) {
    // React sees only a value that is set as the browser itself would.
    const { set } = Object.getOwnPropertyDescriptor(scene.HTMLInputElement.prototype, "value");
    set.call(clock(), (time + JUST_AFTER).toFixed(2));
    clock().dispatchEvent(new scene.Event("input", { bubbles: true }));
  }

  function follow() {
    const time = Number(clock()?.value ?? 0) + JUST_AFTER;
    const latest = Object.fromEntries(captions.filter(([start]) => start <= time).map(([, kind, text]) => [kind, text]));
    document.getElementById("caption").textContent = latest.tried ?? Object.values(latest).filter(Boolean).join("\n");
    const current = buttons.findLast((button) => button.dataset.time <= time);
    for (const button of buttons) button.classList.toggle("current", button === current);
    if (!hasOpened && clock()) {
      hasOpened = true;
      seek(opening);  // That also pauses it.
    }
  }

  async function renew() {
    const now = await fetch("version").then((reply) => reply.text(), () => version);
    if (now === version) return;
    if (controls()) sessionStorage.camera = JSON.stringify([...controls().getPosition(), ...controls().getTarget()]);
    location.reload();
  }

  for (const button of buttons) button.addEventListener("click", () => clock() && seek(Number(button.dataset.time)));
  setInterval(follow, 100);
  if (version) {
    setInterval(renew, 500);
    // The camera stays where it was before a reload, once viser has put it where a new page has it.
    const waiting = setInterval(() => {
      if (!scene?.__viserMutable?.nodeRefFromName?.["/bodies"]) return;
      clearInterval(waiting);
      if (sessionStorage.camera) setTimeout(() => controls().setLookAt(...JSON.parse(sessionStorage.camera), false), 300);
    }, 100);
  }
})();
