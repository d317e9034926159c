"""The style and the script of a lesson's web page. Neither holds any text of a user's."""

STYLE = """
[hidden], dl:empty, .remark:empty, .question:empty { display: none !important; }
nav ol { columns: 18rem; margin: 0; padding-left: 1.8em; }
nav li { break-inside: avoid; margin-right: 2em; }
nav a { display: inline-block; padding: .1em 0; text-decoration: none; vertical-align: top; }
section { margin-top: 2em; border-top: 1px solid var(--line); }
section h2 { margin-top: 1em; }
.number { color: var(--muted); }
figure { display: grid; gap: .5em 1.5em; grid-template-columns: minmax(0, 1fr); }
.panels { display: grid; gap: .5em; grid-template-columns: minmax(0, 1fr); align-items: start; }
.panels img { width: 100%; }
.beside > * { margin: 0 0 .6em; }
.equation { text-align: center; max-width: none; }
.remark { font-size: .92em; max-width: none; }
dl { font-size: .88em; font-variant-numeric: tabular-nums; }
dl div { display: flex; justify-content: space-between; gap: 0 1em; flex-wrap: wrap; padding: .15em 0;
  border-bottom: 1px solid var(--line); }
dt { color: var(--muted); }
dd { margin: 0 0 0 auto; font-weight: 600; text-align: right; }
.slider { display: flex; flex-wrap: wrap; align-items: center; gap: .3em .5em; }
.slider label { flex: 1; font-variant-numeric: tabular-nums; }
.slider span { display: flex; gap: .4em; align-items: center; }
.slider .track { flex-basis: 100%; }
.slider input { flex: 1; min-width: 0; height: 44px; margin: 0; accent-color: var(--accent); touch-action: pan-y; }
.slider button { min-width: 44px; height: 44px; padding: 0 .7em; font: inherit; color: inherit; cursor: pointer;
  background: var(--panel); border: 1px solid var(--line); border-radius: 6px; touch-action: manipulation; }
.actions button { width: 4.4em; padding: 0; font-size: .88em; }
summary { padding: .55em .8em; color: var(--accent); font-weight: 600; cursor: pointer; background: var(--soft);
  border-radius: 6px; }
details[open] { padding-bottom: .1em; border-bottom: 3px solid var(--soft); }
.working { display: none; }
@media screen and (max-width: 30rem) { .panels { margin: 0 -.8rem; } }
@media print, (min-width: 44rem) {
  .single { grid-template-columns: minmax(0, 11fr) minmax(0, 9fr); }
  .single .beside { padding-top: .5em; }
  .double .panels { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .double dl { display: flex; flex-wrap: wrap; gap: .3em 1.8em; }
  .double dl div { display: block; border: 0; }
  .double dd { text-align: left; }
}
@media print {
  nav, footer, .slider span { display: none; }
  p { break-inside: avoid; }
  section { margin-top: 1em; }
  h2 + p, summary, summary + p:not(:last-child) { break-after: avoid; }
  .question { break-before: avoid; }
  figure { margin: .5em 0; }
  .single { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  summary { padding: 0; list-style: none; background: none; }
  details[open] { border: 0; }
  details::details-content { content-visibility: visible; }
  .exercise { break-inside: avoid; }
  .exercise > .single { grid-template-columns: minmax(0, 2fr) minmax(0, 1fr); }
  .working { display: block; height: 85mm; padding: .5em; border: 1px solid var(--line); }
}
"""

SCRIPT = """
"use strict";
const FRAME_MILLISECONDS = 350;

function textElement(tag, text) {
  const element = document.createElement(tag);
  element.textContent = text;
  return element;
}

function setUpSlider(figure) {
  const { start, images, frames } = JSON.parse(figure.dataset.frames);
  const panels = [...figure.querySelectorAll(".panels img")];
  const sources = [...panels.map((panel) => panel.src), ...images];
  const input = figure.querySelector("input");
  const button = (name) => figure.querySelector(`button[name=${name}]`);
  const last = frames.length - 1;
  let timer = null;

  function show(index) {
    input.value = index;  // which keeps it within the range
    const frame = frames[input.valueAsNumber];
    frame.panels.forEach(([source, description], position) => {
      panels[position].src = sources[source];
      panels[position].alt = description;
    });
    input.setAttribute("aria-valuetext", frame.label);
    figure.querySelector("label b").textContent = frame.label;
    figure.querySelector(".remark").textContent = frame.remark;
    figure.querySelector("dl").replaceChildren(...frame.readings.map(([name, value]) => {
      const row = document.createElement("div");
      row.append(textElement("dt", name), textElement("dd", value));
      return row;
    }));
  }

  function pauseAt(index) {
    clearInterval(timer);
    timer = null;
    button("play").textContent = "Play";
    show(index);
  }

  function play() {
    if (input.valueAsNumber === last) show(0);
    button("play").textContent = "Pause";
    timer = setInterval(() => {
      const next = input.valueAsNumber + 1;
      if (next < last) show(next); else pauseAt(last);
    }, FRAME_MILLISECONDS);
  }

  input.addEventListener("input", () => pauseAt(input.valueAsNumber));
  button("back").addEventListener("click", () => pauseAt(input.valueAsNumber - 1));
  button("forward").addEventListener("click", () => pauseAt(input.valueAsNumber + 1));
  button("reset").addEventListener("click", () => pauseAt(start));
  button("play").addEventListener("click", () => timer === null ? play() : pauseAt(input.valueAsNumber));
  figure.querySelectorAll("[hidden]").forEach((part) => { part.hidden = false; });
  show(start);
}

document.querySelectorAll("figure[data-frames]").forEach(setUpSlider);

// Not every browser lets a style sheet unfold the answers for printing.
const folded = [];
addEventListener("beforeprint", () => {
  folded.push(...document.querySelectorAll("details:not([open])"));
  folded.forEach((answer) => { answer.open = true; });
});
addEventListener("afterprint", () => folded.splice(0).forEach((answer) => { answer.open = false; }));
"""
