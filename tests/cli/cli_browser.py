"""Drives a headless Chromium through a pair of pipes. It opens local files, and has no network."""

import base64
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

PROGRAM = "chromium-headless-shell"
FLAGS = [
    "--remote-debugging-pipe",
    "--no-sandbox",  # the sandbox refuses to start as root, or in most containers
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1200,900",
]
NO_BUS = {f"DBUS_{bus}_BUS_ADDRESS": "disabled:" for bus in ("SYSTEM", "SESSION")}
LIFETIME = "300"  # seconds, after which a browser that hangs ends the test


class Browser:
    def __init__(self, profile):
        if not shutil.which(PROGRAM):
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"{PROGRAM} is not installed")
        # It reads commands from descriptor 3, and answers on 4.
        launch = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", "timeout", LIFETIME]
        self.process = subprocess.Popen(
            [*launch, PROGRAM, *FLAGS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": os.environ["PATH"], "HOME": str(profile), **NO_BUS},
        )
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Log":
            self.call(f"{domain}.enable")

    def close(self):
        self.process.terminate()
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1(1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        assert "result" in reply, reply
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        """Shows a page, and checks that it asks for nothing else and that nothing in it fails."""
        url = Path(path).resolve().as_uri()
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.evaluate("Promise.all([...document.images].map(image => image.decode()))")
        asked = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        assert [other for other in asked if not other.startswith("data:")] == [url]
        assert not self.seen("Log.entryAdded")

    def evaluate(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)"
        )

    def box(self, selector):
        return self.evaluate(
            f"document.querySelector('{selector}').getBoundingClientRect().toJSON()"
        )

    def drag(self, selector, start, end):
        """With the mouse, from one share of an element's width to another."""
        box = self.box(selector)
        for kind, share in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            x, y = box["x"] + share * box["width"], box["y"] + box["height"] / 2
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def look(self, selector):
        """An element's pixels on the screen."""
        png = base64.b64decode(self.call("Page.captureScreenshot")["data"])
        box = self.box(selector)
        edges = tuple(round(box[side]) for side in ("left", "top", "right", "bottom"))
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB").crop(edges)).astype(int)
