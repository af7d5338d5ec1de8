// An order is arranged by moving its sentences: by their buttons, by the arrow keys, or by dragging.
// The menus that a page without scripts shows stay in the form, hidden, and hold the answer.

export function setUpOrder(order) {
  const menus = [...order.querySelectorAll("select")];
  const [chosen, unused] = [".chosen", ".unused"].map((name) => order.querySelector(name));
  const sentences = new Map([...unused.children].map((each) => [each.dataset.letter, each]));
  const letters = () => menus.map((menu) => menu.value).filter(Boolean);

  function draw() {
    const used = [...new Set(letters())];
    arrange(chosen, used.map((letter) => sentences.get(letter)));
    arrange(unused, [...sentences].filter(([letter]) => !used.includes(letter)).map(([, each]) => each));
  }

  /** Puts a sentence at a place, counted from 0, or back among the unused ones if the place is null. */
  function move(sentence, place) {
    const letter = sentence.dataset.letter, others = [...new Set(letters())].filter((each) => each !== letter);
    if (place !== null) others.splice(Math.max(0, place), 0, letter);
    if (others.join() === letters().join()) return;
    menus.forEach((menu, index) => { menu.value = others[index] ?? ""; });
    draw();
    const said = place === null ? order.dataset.removed : order.dataset.moved;
    order.querySelector("[aria-live]").textContent = said
      .replace("{letter}", letter).replace("{place}", others.indexOf(letter) + 1).replace("{count}", others.length);
    menus[0].dispatchEvent(new Event("input", { bubbles: true }));
  }

  const placeOf = (sentence) => [...chosen.children].indexOf(sentence);

  order.addEventListener("click", (event) => {
    const button = event.target.closest("button"), sentence = button?.closest("li");
    if (!sentence) return;
    const step = button.dataset.step, place = placeOf(sentence);
    const neighbour = sentence.nextElementSibling ?? sentence.previousElementSibling;
    move(sentence, { add: menus.length, up: place - 1, down: place + 1, remove: null }[step]);
    // After adding, the next sentence is at hand. Otherwise the focus goes with the one that moved.
    const focused = step === "add" ? (neighbour ?? sentence) : sentence;
    const wanted = focused.parentElement === unused ? "add" : step === "add" ? "up" : step;
    focused.querySelector(`[data-step=${wanted}]`).focus({ preventScroll: event.detail > 0 });
  });

  chosen.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key], sentence = event.target.closest("li");
    if (!step || !event.target.matches("button")) return;
    event.preventDefault();
    move(sentence, placeOf(sentence) + step);
    event.target.focus();
  });

  chosen.addEventListener("pointerdown", (event) => {
    if (!event.target.matches(".grip") || menus[0].matches(":disabled")) return;
    event.preventDefault();
    const sentence = event.target.closest("li"), drag = new AbortController();
    const isAbove = (each, y) => each !== sentence && middle(each) < y;
    const follow = ({ clientY }) => move(sentence, [...chosen.children].filter((each) => isAbove(each, clientY)).length);
    const drop = () => { drag.abort(); sentence.classList.remove("dragged"); };
    sentence.classList.add("dragged");
    chosen.setPointerCapture(event.pointerId);
    chosen.addEventListener("pointermove", follow, { signal: drag.signal });
    chosen.addEventListener("lostpointercapture", drop, { signal: drag.signal });
  });

  order.closest("[data-part]").addEventListener("rewritten", draw);
  order.classList.add("movable");
  draw();
}

/** Moves only what is out of place, since a moved element loses the focus. */
function arrange(list, items) {
  items.forEach((item, place) => {
    if (list.children[place] !== item) list.insertBefore(item, list.children[place] ?? null);
  });
}

function middle(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return (top + bottom) / 2;
}
