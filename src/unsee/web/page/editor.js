// The outlines over the original, and changing them by pointer and by keyboard.

const SVG = "http://www.w3.org/2000/svg";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST = 4; // pixels a side

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const box = ([x, y], [u, v]) => [[x, y], [u, y], [u, v], [x, v]];
const span = (polygon, axis) => [Math.min, Math.max].map((end) => end(...polygon.map((p) => p[axis])));

export class Editor {
  #regions = [];
  #frame = 0;
  #size = [0, 0];
  #shapes = new Map();

  /** `onChange` is called after each change to the array that `show` was given. */
  constructor(svg, list, addButton, onChange) {
    Object.assign(this, { svg, list, addButton, onChange });
    svg.addEventListener("pointerdown", (event) => this.#drag(event));
    addButton.addEventListener("click", () => {
      const at = (share) => this.#size.map((side) => Math.round(side * share));
      this.#add(box(at(0.4), at(0.6)));
    });
  }

  show(regions, frame, size) {
    [this.#regions, this.#frame, this.#size] = [regions, frame, size];
    this.svg.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    this.#draw();
  }

  #draw() {
    const shown = this.#regions.filter((region) => region.frame === this.#frame);
    this.#shapes.clear();
    this.svg.replaceChildren();
    this.list.replaceChildren();
    shown.forEach((region, index) => {
      const name = `${region.kind} ${index + 1}`;
      const shape = this.#shape(region.polygon);
      const traits = { tabindex: 0, role: "button", "aria-label": name, "aria-describedby": "keys" };
      for (const trait of Object.entries(traits)) shape.setAttribute(...trait);
      shape.addEventListener("keydown", (event) => this.#key(event, region));
      this.#shapes.set(region, shape);
      const button = document.createElement("button");
      button.textContent = `Remove ${name}`;
      button.onclick = () => this.#remove(region);
      button.onfocus = button.onpointerenter = () => shape.classList.add("pointed");
      button.onblur = button.onpointerleave = () => shape.classList.remove("pointed");
      this.list.appendChild(document.createElement("li")).append(button);
    });
  }

  #shape(polygon) {
    const shape = this.svg.appendChild(document.createElementNS(SVG, "polygon"));
    shape.setAttribute("points", polygon.join(" "));
    return shape;
  }

  #add(polygon) {
    const region = { kind: "region", frame: this.#frame, polygon };
    this.#regions.push(region);
    this.#draw();
    this.#shapes.get(region).focus();
    this.onChange();
  }

  #remove(region) {
    this.#regions.splice(this.#regions.indexOf(region), 1);
    this.#draw();
    this.addButton.focus();
    this.onChange();
  }

  #key(event, region) {
    const way = ARROWS[event.key];
    if (!way && !["Delete", "Backspace"].includes(event.key)) return;
    event.preventDefault();
    if (!way) return this.#remove(region);
    const axis = way[0] ? 0 : 1;
    const step = way[axis] * Math.ceil(Math.max(...this.#size) / 100);
    const [low, high] = span(region.polygon, axis);
    const room = this.#size[axis] - 1 - high;
    const growth = clamp(step, Math.min(2 * LEAST - (high - low), 0), room) / (high - low);
    for (const point of region.polygon) {
      point[axis] += event.shiftKey ? (point[axis] - low) * growth : clamp(step, -low, room);
    }
    this.#shapes.get(region).setAttribute("points", region.polygon.join(" "));
    this.onChange();
  }

  #drag(down) {
    if (down.button !== 0) return;
    const place = (event) => {
      const { left, top, width, height } = this.svg.getBoundingClientRect();
      const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
      return shares.map((share, axis) => Math.round(clamp(share, 0, 1) * (this.#size[axis] - 1)));
    };
    const start = place(down);
    const sketch = this.#shape([]);
    if (down.target !== this.svg) down.target.focus();
    this.svg.setPointerCapture(down.pointerId);
    this.svg.onpointermove = (move) => sketch.setAttribute("points", box(start, place(move)).join(" "));
    this.svg.onpointerup = this.svg.onpointercancel = (up) => {
      this.svg.onpointermove = this.svg.onpointerup = this.svg.onpointercancel = null;
      sketch.remove();
      const end = place(up);
      const isBox = start.every((value, axis) => Math.abs(end[axis] - value) >= LEAST);
      const isDrag = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > LEAST;
      if (isBox && isDrag && up.type === "pointerup") setTimeout(() => this.#add(box(start, end)));
    };
  }
}
