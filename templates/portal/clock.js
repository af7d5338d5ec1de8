// Shows how long a timed test has left. The server keeps the real clock.
const AFTER_END_MS = 1000;

export function watchClock(clock) {
  const ends = new WeakMap();  // The server replaces the timer when the end has moved.
  const ticking = setInterval(tick, 250);

  function tick() {
    const timer = clock.querySelector("[data-seconds]");
    if (timer && !ends.has(timer)) ends.set(timer, Date.now() + 1000 * timer.dataset.seconds);
    const left = timer ? ends.get(timer) - Date.now() : -AFTER_END_MS;
    if (left <= -AFTER_END_MS && navigator.onLine) {
      clearInterval(ticking);
      location.replace(location.pathname);
    }
    if (!timer) return;
    const seconds = Math.max(0, Math.floor(left / 1000));
    timer.textContent = `${timer.dataset.left} ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    timer.classList.toggle("short", seconds < 300);
  }
}
