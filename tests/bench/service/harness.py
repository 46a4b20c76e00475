"""Starts servers and loads the wire contract, for the benchmark and the end-to-end tests."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

START_SECONDS = 60
STOP_SECONDS = 15


def load_wire(bin_dir: Path, package: str = "lanewise") -> SimpleNamespace:
    """The message classes and enum values of a package by name, and its descriptor `pool`."""
    files = descriptor_pb2.FileDescriptorSet.FromString((bin_dir / f"{package}.binpb").read_bytes())
    pool = descriptor_pool.DescriptorPool()
    names: dict[str, Any] = {"pool": pool}
    for file in files.file:
        pool.AddSerializedFile(file.SerializeToString())
        if file.package.startswith(package):
            for name, message in pool.FindFileByName(file.name).message_types_by_name.items():
                names[name] = message_factory.GetMessageClass(message)
            names |= {value.name: value.number for enum in file.enum_type for value in enum.value}
    return SimpleNamespace(**names)


class Server:
    """A running server, on free loopback ports unless `command` names others.

    `target` and `admin` are the addresses that it announces; a baseline has no admin port.
    """

    def __init__(
        self, command: Sequence[object], env: Mapping[str, str] | None = None, admin: bool = True
    ) -> None:
        env = env or {}
        words = [str(word) for word in command]
        given = {word.partition("=")[0] for word in words} | env.keys()
        for flag in ("listen", "admin-listen"):
            if not {f"--{flag}", "LANEWISE_" + flag.upper().replace("-", "_")} & given:
                words += [f"--{flag}", "127.0.0.1:0"]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the server)
        self.process = subprocess.Popen(
            words,
            env={**os.environ, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        self.target = self._announced("listening on ")
        self.admin = self._announced("admin on ") if admin else None

    def _announced(self, prefix: str) -> str:
        assert self.process.stdout is not None
        watchdog = threading.Timer(START_SECONDS, self.process.kill)
        watchdog.start()
        try:
            line: str = self.process.stdout.readline()
        finally:
            watchdog.cancel()
        if not line.startswith(prefix):
            self.stop()
            raise RuntimeError(f"expected '{prefix}...' but got {line!r}; stderr:\n{self.log()}")
        return line.removeprefix(prefix).strip()

    def log(self) -> str:
        """What the server has written to stderr so far."""
        file = self._log.fileno()
        return os.pread(file, os.fstat(file).st_size, 0).decode(errors="replace")

    def stop(self) -> int:
        """Asks the server to stop, kills it if it does not, and returns its exit status."""
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()


def resident_mib(server: Server, field: str = "VmRSS") -> float:
    """Its resident memory; the field VmHWM is the peak."""
    with open(f"/proc/{server.process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1024


def load_command(bin_dir: Path, server: Server, *flags: str) -> list[str]:
    return [str(bin_dir / "lanewise"), "loadtest", "--target", server.target, "--json", *flags]


def load(bin_dir: Path, server: Server, *flags: str) -> Any:
    """The report, also of a load in which calls fail."""
    return json.loads(
        subprocess.run(load_command(bin_dir, server, *flags), capture_output=True).stdout
    )


@contextlib.contextmanager
def serving(bin_dir: Path, *flags: str) -> Iterator[Server]:
    server = Server([bin_dir / "lanewise-server", *flags])
    try:
        yield server
    finally:
        server.stop()
