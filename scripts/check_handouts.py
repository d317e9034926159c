"""Drive exported lesson pages in headless Chromium, at desktop and phone widths.

    python scripts/check_handouts.py PAGE.html... [--pictures FOLDER]

It needs selenium, and chromium and chromedriver on the PATH. It does not import svmlab.
"""

import argparse
import base64
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

SCREENS = {"desktop": (1280, 800, False), "phone": (375, 667, True)}
FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
MOST_BYTES = 10_000_000

# What a figure shows, with a digest of each image. The images are decoded first, so a broken one raises.
SHOWN = """
const [figure, done] = arguments, images = [...figure.querySelectorAll(".panels img")];
Promise.all(images.map((image) => image.decode())).then(() => done({
  value: figure.querySelector("label b").textContent,
  readout: figure.querySelector("dl").textContent,
  images: images.map((image) => image.src.length + image.src.slice(-200)),
  sizes: images.map((image) => [image.clientWidth, image.clientHeight]),
}), (error) => done({ error: String(error) }));
"""
BAD_IMAGES = "return [...document.images].filter((image) => !image.naturalWidth || !image.alt.trim()).length"


def start_browser() -> webdriver.Chrome:
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if browser is None or driver is None:
        sys.exit("Put chromium and chromedriver on the PATH.")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in [*FLAGS.split(), "disable-sync"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def open_page(browser: webdriver.Chrome, page: Path, screen: str, *, scripts: bool = True) -> None:
    width, height, is_phone = SCREENS[screen]
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": is_phone})
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
    browser.get(page.resolve().as_uri())


def drag_by_touch(browser: webdriver.Chrome, slider: WebElement) -> None:
    """From the thumb, which is at the left end, to the right end."""
    box = browser.execute_script(
        "arguments[0].scrollIntoView({block: 'center'}); return arguments[0].getBoundingClientRect()", slider
    )
    for kind, share in (("touchStart", 0.03), ("touchMove", 0.5), ("touchMove", 1.0), ("touchEnd", None)):
        points = [] if share is None else [{"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}]
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def slider_problems(browser: webdriver.Chrome, figure: WebElement, screen: str) -> Iterator[str]:
    def shown() -> dict:
        return browser.execute_async_script(SHOWN, figure)

    slider = figure.find_element(By.TAG_NAME, "input")
    start, last = shown(), int(slider.get_attribute("max"))
    slider.send_keys(Keys.HOME)
    frames = [shown()]
    if screen == "phone":
        drag_by_touch(browser, slider)
        frames.append(shown())
    else:
        for _ in range(last):
            slider.send_keys(Keys.ARROW_RIGHT)
            frames.append(shown())
    if errors := [frame["error"] for frame in frames if "error" in frame]:
        yield from errors
        return
    if int(slider.get_attribute("value")) != last:
        yield "the slider did not reach its end"
    if len({frame["value"] for frame in frames}) < len(frames):
        yield "two frames show the same value"
    if screen == "desktop" and all(frame["images"] == start["images"] for frame in frames):
        yield "the picture never changes"
    if any(frame["sizes"] != start["sizes"] for frame in frames):
        yield "the picture changes its size"
    figure.find_element(By.NAME, "play").click()
    WebDriverWait(browser, 10, 0.05).until(lambda _: slider.get_attribute("value") != "0")
    figure.find_element(By.NAME, "reset").click()
    if shown() != start:
        yield "Reset does not bring back the step's own picture"


def answer_problems(answer: WebElement) -> Iterator[str]:
    content = answer.find_element(By.CSS_SELECTOR, "summary + *")
    if content.is_displayed():
        yield "the answer is not folded away"
    answer.find_element(By.TAG_NAME, "summary").click()
    if not content.is_displayed():
        yield "the answer does not unfold"


def log_problems(browser: webdriver.Chrome, page: Path) -> Iterator[str]:
    yield from (f"console: {entry['message']}" for entry in browser.get_log("browser"))
    for entry in browser.get_log("performance"):
        event = json.loads(entry["message"])["message"]
        if event["method"] == "Network.requestWillBeSent":
            url = event["params"]["request"]["url"]
            if not url.startswith("data:") and url != page.resolve().as_uri():
                yield f"request: {url}"


def page_problems(browser: webdriver.Chrome, page: Path, screen: str, pictures: Path | None) -> Iterator[str]:
    open_page(browser, page, screen)
    if pictures is not None and screen == "desktop":  # while the answers are still folded
        printed = browser.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "paperHeight": 11.69})
        (pictures / f"{page.stem}-printed.pdf").write_bytes(base64.b64decode(printed["data"]))
    for section in browser.find_elements(By.TAG_NAME, "section"):
        name, problems = section.get_attribute("id"), []
        for figure in section.find_elements(By.CSS_SELECTOR, "figure[data-frames]"):
            problems += slider_problems(browser, figure, screen)
        for answer in section.find_elements(By.TAG_NAME, "details"):
            problems += answer_problems(answer)
        yield from (f"{name}: {problem}" for problem in problems)
        if pictures is not None:
            save_picture(browser, section, pictures / f"{page.stem}-{screen}-{name}.png")
    if browser.execute_script("return document.documentElement.scrollWidth") > SCREENS[screen][0]:
        yield "the page scrolls sideways"
    if count := browser.execute_script(BAD_IMAGES):
        yield f"{count} images are broken, or have no alternative text"
    yield from log_problems(browser, page)


def problems_without_scripts(browser: webdriver.Chrome, page: Path) -> Iterator[str]:
    open_page(browser, page, "phone", scripts=False)
    if any(control.is_displayed() for control in browser.find_elements(By.TAG_NAME, "input")):
        yield "a slider is shown that cannot work"
    if not all(image.is_displayed() for image in browser.find_elements(By.CSS_SELECTOR, "section > figure img")):
        yield "a figure is missing"
    for answer in browser.find_elements(By.TAG_NAME, "details")[:1]:
        yield from answer_problems(answer)
    yield from log_problems(browser, page)


def save_picture(browser: webdriver.Chrome, section: WebElement, path: Path) -> None:
    clip = section.rect | {"x": max(0, section.rect["x"] - 16), "width": section.rect["width"] + 32, "scale": 1}
    picture = browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
    path.write_bytes(base64.b64decode(picture["data"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--pictures", type=Path, help="Save each step, and the printed page, in this folder.")
    arguments, failed = parser.parse_args(), False
    if arguments.pictures is not None:
        arguments.pictures.mkdir(parents=True, exist_ok=True)
    with start_browser() as browser:
        for page in arguments.pages:
            size = page.stat().st_size
            problems = [f"it has {size:,} bytes"] if size >= MOST_BYTES else []
            for screen in SCREENS:
                problems += (f"{screen}: {each}" for each in page_problems(browser, page, screen, arguments.pictures))
            problems += (f"without scripts: {each}" for each in problems_without_scripts(browser, page))
            sliders, answers = (len(browser.find_elements(By.TAG_NAME, tag)) for tag in ("input", "details"))
            print(f"{page.name}: {size / 1e6:.1f} MB, {sliders} sliders, {answers} answers, {len(problems)} problems")
            print("".join(f"  {problem}\n" for problem in problems), end="", flush=True)
            failed |= bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
