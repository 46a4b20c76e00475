"""Makes certificates for tests, with the `openssl` command."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import grpc


@dataclass
class Identity:
    cert: Path
    key: Path

    def flags(self):
        """The same for the server and the command."""
        return ["--tls-cert", self.cert, "--tls-key", self.key]


def _make(folder, name, *options):
    identity = Identity(folder / f"{name}.crt", folder / f"{name}.key")
    line = "openssl req -x509 -noenc -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    files = ["-out", identity.cert, "-keyout", identity.key]
    subprocess.run(
        [*line.split(), "-subj", f"/CN={name}", *files, *options], check=True, capture_output=True
    )
    return identity


class Authority:
    """A certificate authority. Its certificate is the file `cert`."""

    def __init__(self, folder, name="authority"):
        self._folder, self._name, self._own = folder, name, _make(folder, name)
        self.cert = self._own.cert

    def issue(self, name, hosts="DNS:localhost,IP:127.0.0.1"):
        return _make(
            self._folder,
            f"{self._name}-{name}",
            *("-CA", self.cert, "-CAkey", self._own.key),
            *("-addext", f"subjectAltName={hosts}", "-addext", "basicConstraints=CA:FALSE"),
        )

    def credentials(self, identity=None):
        """For a plain grpcio channel that trusts this authority."""
        own = (identity.key.read_bytes(), identity.cert.read_bytes()) if identity else ()
        return grpc.ssl_channel_credentials(self.cert.read_bytes(), *own)
