// <questgym-player reel="...">. It knows no game: it repeats the drawing calls that recorder.py noted.

const SANS = '"DejaVu Sans", Verdana, sans-serif';
const FONTS = {
  plain: ["", SANS],
  bold: ["bold", SANS],
  title: ["bold", '"DejaVu Serif", Georgia, serif'],
  mono: ["", '"DejaVu Sans Mono", Menlo, Consolas, monospace'],
};
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const LINES_IN_VIEW = 80, MISTAKES_IN_VIEW = 5, MARGIN = 40, REACH = 12, SLIGHT = 0.01;
const MARKUP = `
<div class="whole">
  <div class="summary"></div>
  <div class="mistakes"></div>
  <div class="stage">
    <canvas role="img" aria-label="The game" tabindex="0"></canvas>
    <div class="controls">
      <button class="play">Play</button>
      <button class="back">Back</button>
      <button class="step">Step</button>
      <button class="next">Next mistake</button>
      <select aria-label="Speed"></select>
      <span class="clock"></span>
    </div>
    <input class="scrubber" type="range" min="0" value="0" aria-label="The moment">
  </div>
  <div class="now">
    <div class="facts"><span class="when"></span><span class="score"></span></div>
    <p class="verdict"></p>
  </div>
  <div class="chart"><p></p><svg role="img"></svg></div>
  <div class="side">
    <blockquote class="reply" aria-label="The model's reply" tabindex="0" hidden></blockquote>
    <div class="actions"><table></table></div>
    <ol class="narration" aria-label="What happened"></ol>
  </div>
  <div class="method"></div>
  <p class="keys">Keys: <kbd>K</kbd> plays or pauses, <kbd>J</kbd> and <kbd>L</kbd> step<span>, <kbd>M</kbd> finds the next
    mistake</span>. After a click on the picture, so do <kbd>Space</kbd>, <kbd>\u2190</kbd> and <kbd>\u2192</kbd>;
    <kbd>\u2191</kbd> and <kbd>\u2193</kbd> change the speed, and <kbd>Home</kbd> and <kbd>End</kbd> jump.</p>
</div>`;

const figure = (number, digits = 3) => (+number.toFixed(digits)).toFixed(digits).replace("-", "\u2212");
const spread = (error) => (error ? ` \u00b1 ${figure(error, error < 0.01 ? 3 : 2)}` : "");
const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const clamp = (number, least, most) => Math.min(Math.max(number, least), most);
const range = (numbers) => numbers.reduce(([a, b], n) => [Math.min(a, n), Math.max(b, n)], [Infinity, -Infinity]);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Each kind of call is a method of this.
class Painter {
  constructor(canvas, reel) {
    this.reel = reel;
    this.scale = Math.max(canvas.clientWidth * devicePixelRatio, 600) / reel.size[0];
    [canvas.width, canvas.height] = reel.size.map((side) => Math.round(side * this.scale));
    this.pen = canvas.getContext("2d");
    this.images = new Map();
  }

  all(...numbers) {
    for (const number of numbers) {
      const [kind, ...rest] = this.reel.calls[number];
      this[kind](...rest);
    }
  }

  area(x, y, width, height) {
    const { pen, scale } = this;
    pen.restore();
    pen.save();
    pen.setTransform(scale, 0, 0, scale, Math.round(x * scale), Math.round(y * scale));
    pen.beginPath();
    pen.rect(0, 0, width + 1 / scale, height + 1 / scale);
    pen.clip();
  }

  box(x, y, width, height, colour, radius, outline, opacity) {
    const { pen } = this, snap = (edge) => Math.round(edge * this.scale) / this.scale; // Or seams would show.
    const left = snap(x) + outline / 2, top = snap(y) + outline / 2;
    Object.assign(pen, { globalAlpha: opacity, fillStyle: colour, strokeStyle: colour, lineWidth: outline });
    pen.beginPath();
    pen.roundRect(left, top, snap(x + width) - outline / 2 - left, snap(y + height) - outline / 2 - top, Math.max(radius, 0));
    outline ? pen.stroke() : pen.fill();
  }

  line(x1, y1, x2, y2, colour) {
    const pen = Object.assign(this.pen, { globalAlpha: 1, strokeStyle: colour, lineWidth: 1 });
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.lineTo(x2, y2);
    pen.stroke();
  }

  sprite(number, x, y, size, flip, angle, opacity, tint, share) {
    const key = [number, size, tint, share].join(), { pen, scale } = this;
    if (!this.images.has(key)) this.images.set(key, this.image(this.reel.sprites[number], size * scale, tint, share));
    const [image, left, top] = this.images.get(key);
    pen.save();
    pen.globalAlpha = clamp(opacity, 0, 1);
    pen.translate(x, y);
    pen.scale((flip ? -1 : 1) / scale, 1 / scale);
    pen.rotate((-angle * Math.PI) / 180);
    pen.drawImage(image, left, top);
    pen.restore();
  }

  image(shapes, scale, tint, share) {
    const points = shapes.flatMap(([, each]) => each);
    const [left, right] = range(points.filter((_, i) => i % 2 === 0).map((x) => x * scale));
    const [top, bottom] = range(points.filter((_, i) => i % 2 === 1).map((y) => -y * scale));
    const image = make("canvas", { width: right - left + 3, height: bottom - top + 3 }), pen = image.getContext("2d");
    for (const [colour, each] of shapes) {
      pen.beginPath();
      for (let i = 0; i < each.length; i += 2) pen.lineTo(each[i] * scale - left + 1, -each[i + 1] * scale - top + 1);
      pen.fillStyle = colour;
      pen.fill();
    }
    Object.assign(pen, { globalCompositeOperation: "source-atop", globalAlpha: share, fillStyle: tint });
    pen.fillRect(0, 0, image.width, image.height);
    return [image, left - 1, top - 1];
  }

  text(text, x, y, anchor, width, size, style, colour, opacity, outlined) {
    const pen = Object.assign(this.pen, {
      font: `${FONTS[style][0]} ${size}px ${FONTS[style][1]}`,
      textAlign: ["left", "center", "right"][2 * anchor],
      globalAlpha: clamp(opacity, 0, 1),
      fillStyle: colour,
      strokeStyle: "#100f16",
      lineWidth: 4,
      lineJoin: "round",
    });
    if (outlined) pen.strokeText(text, x, y + 0.35 * size, width);
    pen.fillText(text, x, y + 0.35 * size, width);
  }
}

class Player extends HTMLElement {
  async connectedCallback() {
    if (this.shadowRoot) return;
    const root = this.attachShadow({ mode: "open" });
    root.innerHTML = MARKUP;
    root.prepend(make("style", {}, STYLE));
    this.find = (selector) => root.querySelector(selector);
    this.reel = await unpack(this.getAttribute("reel"));
    this.frames = this.reel.frames.map(([time, lines, decision, score, calls]) => ({ time, lines, decision, score, calls }));
    this.starts = []; // The frame in which each decision is made.
    this.frames.forEach((frame, i) => frame.decision === this.starts.length && this.starts.push(i));
    this.mistakes = this.reel.decisions.flatMap((decision, i) => (decision.isMistake ? [i] : []));
    const opening = this.reel.decisions.findIndex((each) => each.step === +this.getAttribute("step"));
    const index = this.starts[Math.max(opening, 0)] ?? 0;
    Object.assign(this, { index, time: this.frames[index].time, playing: false, shown: {}, isAlone: this.hasAttribute("alone") });
    this.setAttribute("role", "group");
    this.setAttribute("aria-label", `Player: ${this.reel.title}`);
    this.build();
    this.listen();
    this.layOut();
    if (this.isAlone) this.followLink();
    new ResizeObserver(() => this.clientWidth !== this.laidOutAt && requestAnimationFrame(() => this.layOut())).observe(this);
    this.setAttribute("ready", "");
  }

  disconnectedCallback() {
    this.playing = false;
  }

  build() {
    const { find, reel, mistakes } = this;
    const paragraphs = reel.summary.map((text) => make("p", {}, text));
    find(".summary").append(...paragraphs.slice(0, 1));
    find(".method").append(...paragraphs.slice(1));
    find("select").append(...SPEEDS.map((speed) => new Option(`${speed}\u00d7`, speed, false, speed === 1)));
    find(".scrubber").max = this.frames.length - 1;
    find("canvas").style.setProperty("--shape", reel.size[0] / reel.size[1]);
    const title = reel.isReviewed ? "Expected return after each decision" : "Reward so far at each decision";
    find(".chart p").textContent = `${title}${mistakes.length ? "; red is what a mistake lost" : ""}. Click to go there.`;
    find("svg").setAttribute("aria-label", title);
    const worst = [...mistakes].sort((a, b) => reel.decisions[b].loss - reel.decisions[a].loss).slice(0, MISTAKES_IN_VIEW);
    find(".mistakes").append("The worst:", ...worst.map((i) => {
      const { step, label, loss } = reel.decisions[i];
      return make("button", { onclick: () => this.stopAt(this.starts[i]), title: label }, `Step ${step}: ${figure(-loss)}`);
    }));
    find(".side").classList.toggle("replies", reel.decisions.some((each) => each.reply !== null));
    find(".summary").hidden = find(".method").hidden = !reel.summary.length;
    find(".mistakes").hidden = find(".next").hidden = find(".keys span").hidden = !mistakes.length;
    find(".chart").hidden = find(".now").hidden = find(".actions").hidden = !reel.decisions.length;
  }

  listen() {
    const { find } = this, speeds = find("select");
    const letters = {
      k: () => this.play(!this.playing),
      j: () => this.step(-1),
      l: () => this.step(1),
      m: () => this.nextMistake(),
    };
    const onThePicture = { // Anywhere else, these scroll the page or work a control.
      " ": letters.k,
      ArrowLeft: letters.j,
      ArrowRight: letters.l,
      ArrowUp: () => (speeds.selectedIndex = Math.min(speeds.selectedIndex + 1, SPEEDS.length - 1)),
      ArrowDown: () => (speeds.selectedIndex = Math.max(speeds.selectedIndex - 1, 0)),
      Home: () => this.stopAt(0),
      End: () => this.stopAt(Infinity),
    };
    const obey = (keys) => (event) => {
      const act = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      event.stopPropagation();
      act();
    };
    (this.isAlone ? document : this).addEventListener("keydown", obey(letters));
    find("canvas").onkeydown = obey(onThePicture);
    if (this.isAlone) addEventListener("hashchange", () => this.followLink());
    find(".play").onclick = find("canvas").onclick = letters.k;
    find(".back").onclick = letters.j;
    find(".step").onclick = letters.l;
    find(".next").onclick = letters.m;
    find(".scrubber").oninput = (event) => this.stopAt(+event.target.value);
    find("svg").onclick = (event) => this.pick(event.clientX - find("svg").getBoundingClientRect().left);
  }

  followLink() {
    const [, step, frames] = location.hash.match(/^#step=(\d+)(?:\+(\d+))?$/) ?? [];
    const start = step === "0" ? 0 : this.starts[this.reel.decisions.findIndex((each) => each.step === +step)];
    if (start !== undefined) this.stopAt(start + +(frames ?? 0));
  }

  // A moment is a decision's step, and any frames after that. Browsers limit how often the address may change.
  leaveLink() {
    clearTimeout(this.linking);
    const { decision } = this.frames[this.index], frames = this.index - (this.starts[decision] ?? 0);
    const link = `#step=${this.reel.decisions[decision]?.step ?? 0}${frames ? `+${frames}` : ""}`;
    this.linking = setTimeout(() => history.replaceState(null, "", link), 100);
  }

  layOut() {
    this.laidOutAt = this.clientWidth;
    this.painter = new Painter(this.find("canvas"), this.reel);
    this.drawCurve();
    this.show(this.index);
  }

  drawCurve() {
    const svg = this.find("svg"), { decisions, isReviewed } = this.reel, { width, height } = svg.getBoundingClientRect();
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`); // Paper is of another width, and no script runs for it.
    const values = [...decisions.map((each) => (isReviewed ? each.value : each.reward_so_far)), this.frames.at(-1).score];
    const [low, high] = range([...values, ...this.mistakes.map((i) => values[i] + decisions[i].loss)]);
    const x = (this.xOf = (i) => MARGIN + ((width - MARGIN - 6) * i) / (decisions.length || 1));
    const y = (value) => height - 8 - (height - 16) * (high > low ? (value - low) / (high - low) : 0.5);
    const levels = [high, low, ...(y(0) - y(high) > 14 && y(low) - y(0) > 14 ? [0] : [])];
    svg.replaceChildren(
      ...levels.flatMap((level) => [
        shape("path", { class: "grid", d: `M${MARGIN},${y(level)}H${width}` }),
        shape("text", { x: MARGIN - 6, y: y(level) + 4, "text-anchor": "end" }, figure(level, 2)),
      ]),
      shape("line", { class: "cursor", y1: 0, y2: height }),
      shape("polyline", { class: "curve", points: values.map((value, i) => `${x(i)},${y(value)}`).join(" ") }),
      ...this.mistakes.flatMap((i) => [
        shape("path", { class: "mistake", d: `M${x(i)},${y(values[i])}V${y(values[i] + decisions[i].loss)}` }),
        shape("circle", { class: "mistake", cx: x(i), cy: y(values[i]), r: 3 }),
      ]),
    );
  }

  pick(x) {
    const nearest = (places) => places.reduce((a, b) => (Math.abs(this.xOf(b) - x) < Math.abs(this.xOf(a) - x) ? b : a));
    const marks = this.mistakes.filter((i) => Math.abs(this.xOf(i) - x) <= REACH);
    this.stopAt(this.starts[nearest(marks.length ? marks : [...this.starts.keys(), this.starts.length])] ?? Infinity);
  }

  step(way) {
    const stops = this.starts.length ? this.starts : [...this.frames.keys()];
    this.stopAt((way > 0 ? stops.find((i) => i > this.index) : stops.findLast((i) => i < this.index)) ?? way * Infinity);
  }

  nextMistake() {
    const stops = this.mistakes.map((i) => this.starts[i]);
    if (stops.length) this.stopAt(stops.find((i) => i > this.index) ?? stops[0]);
  }

  stopAt(index) {
    this.show(clamp(index, 0, this.frames.length - 1));
    this.time = this.frames[this.index].time;
    this.play(false);
  }

  play(playing) {
    const last = this.frames.length - 1;
    if (playing && this.index === last) this.stopAt(0);
    this.playing = playing;
    this.find(".play").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    const tick = (before) => (now) => {
      this.time += Math.min((now - (before ?? now)) / 1000, 0.25) * this.find("select").value;
      let index = this.index;
      while (index < last && this.frames[index + 1].time <= this.time) index++;
      if (index !== this.index) this.show(index);
      if (index === last || !this.playing) this.play(false);
      else this.request = requestAnimationFrame(tick(now));
    };
    if (playing) this.request = requestAnimationFrame(tick());
    else if (this.isAlone) this.leaveLink();
  }

  show(index) {
    const { find, reel } = this, frame = this.frames[(this.index = index)], isLast = index === this.frames.length - 1;
    this.painter.all(...frame.calls);
    find(".scrubber").value = index;
    find(".clock").textContent = `${minutes(frame.time)} of ${minutes(this.frames.at(-1).time)}`;
    find(".score").textContent = `${isLast ? "Return" : "Reward so far"} ${figure(frame.score)}`;
    const x = this.xOf(isLast ? reel.decisions.length : Math.max(frame.decision, 0));
    for (const end of ["x1", "x2"]) find(".cursor").setAttribute(end, x);
    if (frame.decision !== this.shown.decision) this.showDecision(reel.decisions[frame.decision]);
    if (frame.lines !== this.shown.lines) {
      const lines = reel.lines.slice(Math.max(frame.lines - LINES_IN_VIEW, 0), frame.lines), list = find(".narration");
      list.replaceChildren(...lines.map(([text, colour]) => make("li", { style: `--mark: ${colour}` }, text)));
      list.scrollTop = list.scrollHeight;
    }
    this.shown = frame;
  }

  showDecision(decision) {
    const reply = decision?.reply ?? null;
    Object.assign(this.find(".reply"), { hidden: reply === null, textContent: reply || "(an empty reply)" });
    if (!decision) {
      this.find(".when").textContent = "The start";
      return [".verdict", "table"].forEach((part) => this.find(part).replaceChildren());
    }
    const { find, reel } = this, { probabilities, values, errors, taken, best } = decision;
    const name = (i) => reel.labels[decision.labels[i]], loss = figure(decision.loss) + spread(decision.loss_error);
    const below = () => `It is ${loss} below ${name(best)}`;
    let verdict = "";
    if (decision.isWasted) {
      verdict = `The turn was wasted${taken < 0 ? "" : `, and counted as ${name(taken)}`}.${decision.loss ? ` ${below()}.` : ""}`;
    } else if (decision.isMistake) verdict = `A mistake, which lost ${loss}. Better: ${name(best)}.`;
    else if (decision.labels.length === 1) verdict = "There was no choice.";
    else if (decision.offeredAgainAt) verdict = `${below()}, but step ${decision.offeredAgainAt} can make up for that, to within noise.`;
    else if (values && decision.loss === 0) verdict = errors[best] ? "Nothing was found to be better." : "A best move.";
    else if (values) verdict = `${below()}, which ${decision.loss <= SLIGHT ? "is slight" : "may be noise"}.`;
    find(".when").textContent = `Step ${decision.step} of ${reel.decisions.at(-1).step}`;
    find(".verdict").replaceChildren(make("b", {}, `Chosen: ${decision.label}. `), verdict);
    find(".verdict").classList.toggle("mistake", decision.isMistake);

    const merit = (i) => (values ? values[i] - errors[i] : (probabilities?.[i] ?? 0));
    const first = (i) => (i === best) * 2 + (i === taken);
    const order = [...decision.labels.keys()].sort((a, b) => first(b) - first(a) || merit(b) - merit(a));
    const [low, high] = range([...(values ?? []), decision.value]), span = Math.max(1.1 * (high - low), 0.1);
    const bar = (text, share, colour) => make("td", { style: `--share: ${100 * share}%; --bar: var(--${colour})` }, text);
    const worth = (value, error) => bar(figure(value) + spread(error), 1 - (high - value) / span, "blue");
    const row = (i) => make("tr", { className: i === taken ? "taken" : "" },
      make("td", {}, name(i)),
      ...(probabilities ? [bar(`${Math.round(100 * probabilities[i])}%`, probabilities[i], "gold")] : []),
      ...(values ? [worth(values[i], errors[i])] : []),
    );
    const headings = make("tr", {},
      make("th", {}, "Legal actions"),
      ...(probabilities ? [make("th", { title: "The agent's probability" }, "Policy")] : []),
      ...(values ? [make("th", { className: "value", title: "The expected return after it" }, "Value")] : []),
    );
    const rows = order.map(row), waste = make("td", { colSpan: probabilities ? 2 : 1 }, "(the wasted turn)");
    if (values && taken < 0) rows.splice(1, 0, make("tr", { className: "taken" }, waste, worth(decision.value)));
    find("table").replaceChildren(headings, ...rows);
    find(".actions").scrollTop = find(".reply").scrollTop = 0;
  }
}

if (!customElements.get("questgym-player")) customElements.define("questgym-player", Player);
