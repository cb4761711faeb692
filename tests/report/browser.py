"""A real browser, driven over Chromium's DevTools pipe, which opens no port."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe"""
PAPER_PX = 680  # 18 cm, which is A4 less its margins
FAULTS = """(() => {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  const faults = [];
  const box = (element) => element.getBoundingClientRect();
  const shown = (selector, root = document) => [...root.querySelectorAll(selector)].filter((each) => box(each).width);
  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const cell of document.querySelectorAll("td:not(:empty)")) {
    const isCut = box(cell).right > box(cell.closest(".table")).right + 1 || cell.scrollWidth > cell.clientWidth + 1;
    if (isCut || !box(cell).width) faults.push(`cut off: ${cell.dataset.label}: ${cell.textContent}`);
  }
  for (const figure of document.querySelectorAll("figure")) {
    const pictures = shown("svg", figure);
    const frame = box(pictures[0]);
    if (pictures.length > 1 || frame.left < 0 || frame.right > width) faults.push(`not whole: ${figure.ariaLabel}`);
    const texts = shown("text", pictures[0]);
    texts.forEach((text, number) => {
      const { left, right, top, bottom } = box(text);
      const { a, b } = text.getScreenCTM();
      const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
      if (size < (matchMedia("print").matches ? 9 : 11)) faults.push(`too small: ${text.textContent}`);
      if (left < frame.left - 1 || right > frame.right + 1 || top < frame.top - 1 || bottom > frame.bottom + 1)
        faults.push(`outside its chart: ${text.textContent}`);
      for (const other of texts.slice(0, number)) {
        const across = Math.min(right, box(other).right) - Math.max(left, box(other).left);
        const down = Math.min(bottom, box(other).bottom) - Math.max(top, box(other).top);
        if (Math.min(across, down) > size / 4) faults.push(`${text.textContent} covers ${other.textContent}`);
      }
    });
  }
  return faults;
})()"""


class Browser:
    def __init__(self, process):
        self._process, self._session, self._unread, self.events = process, {}, b"", []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self._process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self._session}).encode())
        self._process.stdin.write(b"\0")
        while "id" not in (message := self._receive()):
            pass
        return message["result"]

    def open(self, path, width_px, media="screen"):
        size = {"width": width_px, "height": 800, "deviceScaleFactor": 1}
        self.call("Emulation.setDeviceMetricsOverride", mobile=width_px < 500, **size)
        self.call("Emulation.setEmulatedMedia", media=media)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self._receive()

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def faults(self):
        """Whatever a reader could not see whole, or could not read, with every section unfolded."""
        return self.evaluate(FAULTS)

    def _receive(self):
        while b"\0" not in self._unread:
            self._unread += self._process.stdout.read(2**16) or pytest.fail("Chromium has ended")
        text, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(text))
        return self.events[-1]


@contextmanager
def chromium(home):
    flags = [*FLAGS.split(), f"--user-data-dir={home}", *["--no-sandbox"] * (os.geteuid() == 0)]
    # Chromium reads commands on descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()
