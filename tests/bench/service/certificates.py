"""Makes certificates for tests and benchmarks, with the `openssl` command."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc


@dataclass
class Identity:
    cert: Path
    key: Path

    def flags(self) -> list[str]:
        """The same for the server and the command."""
        return ["--tls-cert", str(self.cert), "--tls-key", str(self.key)]


def _make(folder: Path, name: str, *options: str | Path) -> Identity:
    identity = Identity(folder / f"{name}.crt", folder / f"{name}.key")
    line = "openssl req -x509 -noenc -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    files: list[str | Path] = ["-out", identity.cert, "-keyout", identity.key]
    subprocess.run(
        [*line.split(), "-subj", f"/CN={name}", *files, *options], check=True, capture_output=True
    )
    return identity


class Authority:
    """A certificate authority. Its certificate is the file `cert`."""

    def __init__(self, folder: Path, name: str = "authority") -> None:
        self._folder, self._name, self._own = folder, name, _make(folder, name)
        self.cert = self._own.cert

    def issue(self, name: str, hosts: str = "DNS:localhost,IP:127.0.0.1") -> Identity:
        return _make(
            self._folder,
            f"{self._name}-{name}",
            *("-CA", self.cert, "-CAkey", self._own.key),
            *("-addext", f"subjectAltName={hosts}", "-addext", "basicConstraints=CA:FALSE"),
        )

    def credentials(self, identity: Identity | None = None) -> Any:
        """For a plain grpcio channel that trusts this authority."""
        own = (identity.key.read_bytes(), identity.cert.read_bytes()) if identity else ()
        return grpc.ssl_channel_credentials(self.cert.read_bytes(), *own)
