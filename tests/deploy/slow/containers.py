"""Runs an image as the chart and Compose ask: as its user, read-only, and with no capability."""

import os
import signal
from pathlib import Path

from chart import run
from harness import STOP_SECONDS, Server

SANDBOX = (
    *("--unshare-pid", "--unshare-ipc", "--as-pid-1", "--die-with-parent", "--clearenv"),
    *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/", "--chdir", "/"),
    # They are lost with the change of user that they are for.
    *("--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"),
)


class Container:
    """`mounts` maps paths in the container to files or folders here."""

    def __init__(self, image, env=None, mounts=None, user=None):
        self.image = image
        self.env = dict(each.split("=", 1) for each in image.config["Env"]) | (env or {})
        self._mounts = {"/sys": "/sys"} | (mounts or {})
        self._user = user or image.config["User"]

    def command(self, *words, beside=None):
        """Its network is a new one with loopback alone, or that of the server `beside`."""
        line = ["nsenter", f"--net=/proc/{beside.pid}/ns/net"] if beside else []
        line += ["bwrap", *([] if beside else ["--unshare-net"]), "--bind", self.image.root, "/"]
        for inside, outside in self._mounts.items():
            line += ["--ro-bind", outside, inside]
        line += SANDBOX
        for name, value in self.env.items():
            line += ["--setenv", name, value]
        uid, _, gid = self._user.partition(":")
        user = (f"--reuid={uid}", f"--regid={gid or 0}", "--clear-groups", "--inh-caps=-all")
        return [*line, "setpriv", "--pdeathsig=keep", *user, *words]


class ContainedServer(Server):
    """The image's entry point, which is the first process of its container."""

    def __init__(self, container, *flags):
        self._container = container
        addresses = {name: value for name, value in container.env.items() if "LISTEN" in name}
        super().__init__(
            container.command(*container.image.config["Entrypoint"], *flags), addresses
        )
        parent = self.process.pid
        self.pid = int(Path(f"/proc/{parent}/task/{parent}/children").read_text())

    def exec(self, *words):
        return run(*self._container.command(*words, beside=self))

    def terminate(self):
        """Stops it as an engine would, and returns its exit status."""
        os.kill(self.pid, signal.SIGTERM)
        return self.process.wait(STOP_SECONDS)
