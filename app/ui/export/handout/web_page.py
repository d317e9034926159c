"""A lesson as one HTML file. All of it reads without JavaScript, which only moves the sliders."""

import json
from collections.abc import Iterator, Sequence

from ....engine.formats.handout.frames import WEBP, Filmstrip, PageFrame, within_budget
from ....engine.formats.handout.plan import HandoutPlan, PlannedStep
from ....engine.formats.handout.readings import goal_text, is_exercise
from ....engine.runtime.work import Work
from ...plots.text import printable
from ..html.content import formula, image, paragraphs
from ..html.markup import Html, data_url, element, join
from ..html.page import page
from .assets import SCRIPT, STYLE
from .filmstrip import draw_answer, draw_step
from .progress import run_in_turn

_FEWEST_LISTED_STEPS = 4


def write_page(plan: HandoutPlan) -> Work[bytes]:
    strips = iter(within_budget((yield from run_in_turn(list(_drawings(plan))))))
    sections = [_section(planned, strips) for planned in plan.steps]
    header = element(
        "header",
        element("h1", plan.title),
        element("p", "Student’s copy, without answers.", class_="muted") if plan.for_student else "",
        _contents(plan.steps) if len(plan.steps) >= _FEWEST_LISTED_STEPS else "",
    )
    footer = element("footer", "Made with SVM Lab.")
    return page(plan.title, header, element("main", *sections), footer, style=STYLE, script=SCRIPT)


def _drawings(plan: HandoutPlan) -> Iterator[Work[Filmstrip]]:
    """In the order in which `_section` takes them."""
    for planned in plan.steps:
        yield draw_step(planned)
        if planned.step.answer_state is not None:
            yield draw_answer(planned, planned.step.answer_state)


def _contents(steps: Sequence[PlannedStep]) -> Html:
    links = (element("a", each.step.title.strip() or "Untitled", href=f"#step-{each.number}") for each in steps)
    return element("nav", element("ol", *(element("li", link) for link in links)), aria_label="Steps")


def _section(planned: PlannedStep, strips: Iterator[Filmstrip]) -> Html:
    step, name = planned.step, f"step-{planned.number}"
    parts = [
        element("h2", element("span", f"{planned.number}.", class_="number"), " ", step.title),
        paragraphs(step.caption),
        _figure(next(strips), name),
    ]
    if step.goal:
        parts.append(element("p", element("strong", "Goal", class_="lead"), " ", goal_text(step.goal)))
    parts.append(element("div", paragraphs(step.question, "Question"), class_="question"))
    if step.has_answer:
        picture = "" if step.answer_state is None else _figure(next(strips), f"{name}-answer")
        parts.append(element("details", element("summary", "Answer"), paragraphs(step.answer), picture))
    elif is_exercise(step.start):
        parts.append(element("div", "Your solution", class_="working muted"))
    return element("section", *parts, id=name, class_="exercise" if is_exercise(step.start) else None)


def _figure(strip: Filmstrip, name: str) -> Html:
    frame = strip.frames[strip.start]
    images = (image(panel.webp, WEBP, panel.description, panel.size) for panel in frame.panels)
    readings = (element("div", element("dt", each.name), element("dd", each.value)) for each in frame.text.readings)
    beside = element(
        "div",
        _slider(strip, name) if len(strip.frames) > 1 else "",
        element("p", formula(frame.text.formula), class_="equation") if frame.text.formula else "",
        element("dl", *readings),
        element("p", frame.text.remark, class_="remark"),
        class_="beside",
    )
    return element(
        "figure",
        element("div", *images, class_="panels"),
        beside,
        class_="single" if len(frame.panels) == 1 else "double",
        data_frames=_frames_as_json(strip) if len(strip.frames) > 1 else None,
    )


def _slider(strip: Filmstrip, name: str) -> Html:
    """The script shows the controls. Without it, and on paper, the value alone remains."""
    label, last = strip.frames[strip.start].label, len(strip.frames) - 1

    def button(action: str, text: str, description: str | None = None) -> Html:
        return element("button", text, type="button", name=action, aria_label=description, title=description)

    value = element("label", strip.title, ": ", element("b", label), for_=f"{name}-slider")
    track = join(
        [
            button("back", "‹", f"Previous value of {strip.title}"),
            element("input", type="range", id=f"{name}-slider", min=0, max=last, value=strip.start, autocomplete="off"),
            button("forward", "›", f"Next value of {strip.title}"),
        ]
    )
    return element(
        "div",
        value,
        element("span", button("play", "Play"), button("reset", "Reset"), class_="actions", hidden=True),
        element("span", track, class_="track", hidden=True),
        class_="slider",
    )


def _frames_as_json(strip: Filmstrip) -> str:
    """Each image once. The first ones are those that the page shows already, so the script takes them from there."""
    shown = [panel.webp for panel in strip.frames[strip.start].panels]
    images = [*shown, *dict.fromkeys(p.webp for frame in strip.frames for p in frame.panels if p.webp not in shown)]

    def plain(frame: PageFrame) -> dict[str, object]:
        return {
            "label": printable(frame.label),
            "panels": [[images.index(panel.webp), printable(panel.description)] for panel in frame.panels],
            "readings": [[printable(each.name), printable(each.value)] for each in frame.text.readings],
            "remark": printable(frame.text.remark),
        }

    content = {
        "start": strip.start,
        "images": [data_url(webp, WEBP) for webp in images[len(shown) :]],
        "frames": [plain(frame) for frame in strip.frames],
    }
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))
