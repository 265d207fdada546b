"""Headless Chromium on local files, driven through its debugging pipe."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--remote-debugging-pipe"]
PATIENCE_S = 120
Message = dict[str, Any]


class Browser:
    """One tab. `problems` has what the page logged or threw, its dialogs and its requests."""

    def __init__(self) -> None:
        program = shutil.which("chromium")
        if not program:
            raise unittest.SkipTest("chromium is not installed")
        self.profile = tempfile.TemporaryDirectory(prefix="perftape-", ignore_cleanup_errors=True)
        its_input, self.commands = os.pipe()
        self.replies, its_output = os.pipe()

        def connect() -> None:
            """Chromium reads descriptor 3 and writes 4."""
            copies = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 5) for fd in (its_input, its_output)]
            os.dup2(copies[0], 3)
            os.dup2(copies[1], 4)

        self.process = subprocess.Popen(
            [program, *FLAGS, f"--user-data-dir={self.profile.name}",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), "about:blank"],
            preexec_fn=connect, close_fds=False, stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(its_input)
        os.close(its_output)
        self.unread = b""
        self.count = 0
        self.session: Message = {}
        self.problems: list[Message] = []
        self.loaded = False
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        """Chromium exits when its pipe closes."""
        os.close(self.commands)
        os.close(self.replies)
        self.process.wait(PATIENCE_S)
        self.profile.cleanup()

    def receive(self) -> Message:
        while b"\0" not in self.unread:
            ready = select.select([self.replies], [], [], PATIENCE_S)[0]
            more = os.read(self.replies, 1 << 20) if ready else b""
            if not more:
                raise RuntimeError(f"chromium does not answer, after {self.problems}")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: Message = json.loads(text)
        method = message.get("method")
        self.loaded |= method == "Page.loadEventFired"
        if method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
                      "Page.javascriptDialogOpening") or (
                method == "Network.requestWillBeSent" and message["params"]["type"] != "Document"
                and not message["params"]["request"]["url"].startswith("data:")):
            self.problems.append(message)
        return message

    def call(self, method: str, **params: Any) -> Message:
        self.count += 1
        command = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        result: Message = message["result"]
        return result

    def open(self, page: Path, width: int = 1200, height: int = 900, dark: bool = False,
             script: bool = True) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[
            {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])
        self.call("Emulation.setScriptExecutionDisabled", value=not script)
        self.problems.clear()
        self.loaded = False
        self.call("Page.navigate", url=page.resolve().as_uri())
        while not self.loaded:
            self.receive()

    def ask(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result']}")
        return reply["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        """Of the elements that are laid out."""
        found: list[str] = self.ask(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            ".filter(each => each.getClientRects().length).map(each => each.textContent)")
        return found

    def point(self, selector: str, across: float, down: float) -> dict[str, float]:
        """Scrolls to the element, and gives the point at these shares of its size."""
        box = self.ask(f"{{const target = document.querySelector({json.dumps(selector)});"
                       "target.scrollIntoView({block: 'center'});"
                       "target.getBoundingClientRect().toJSON()}")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def mouse(self, action: str, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        """`action` is Moved, Pressed or Released."""
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", clickCount=1,
                  button="none" if action == "Moved" else "left",
                  **self.point(selector, across, down))

    def click(self, selector: str, across: float = 0.5) -> None:
        for action in ("Pressed", "Released"):
            self.mouse(action, selector, across)

    def drag(self, selector: str, start: float, end: float) -> None:
        self.mouse("Pressed", selector, start)
        self.mouse("Released", selector, end)

    def tap(self, selector: str, across: float = 0.5) -> None:
        point = self.point(selector, across, 0.5)
        self.settle()
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()

    def press(self, *keys: str) -> None:
        """Keys by the DOM's names, such as Tab or Shift+ArrowLeft."""
        for name in keys:
            key = name.removeprefix("Shift+")
            for action in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=action, key=key,
                          modifiers=8 * (key != name), windowsVirtualKeyCode=9 * (key == "Tab"),
                          text="\r" * (key == "Enter"))
        self.settle()

    def settle(self) -> None:
        """Waits until the page has been drawn again."""
        self.call("Runtime.evaluate", awaitPromise=True, expression="new Promise(done => "
                  "requestAnimationFrame(() => requestAnimationFrame(done)))")

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
