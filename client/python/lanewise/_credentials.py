"""The certificates and the token of a client, which follow their files."""

import codecs
import contextlib
import os
import re
import ssl
import time
from pathlib import Path
from typing import Any, TypeAlias

import grpc

File: TypeAlias = str | os.PathLike[str]

_REREAD_SECONDS = 1.0
_LONGEST_FILE = 4 << 20


class _Source:
    """A file. What is no regular one, such as a pipe, is read only once."""

    def __init__(self, file: File) -> None:
        self.path = Path(file).absolute()
        self._text = b""

    def read(self) -> bytes:
        if not self._text or self.path.is_file():
            with self.path.open("rb") as stream:
                text = stream.read(_LONGEST_FILE + 1)
            if len(text) > _LONGEST_FILE:
                raise ValueError(f"{self.path} is longer than {_LONGEST_FILE} bytes")
            self._text = text.removeprefix(codecs.BOM_UTF8)
        return self._text


class Credentials:
    transport: Any = None
    """gRPC's, with TLS. It is the same object for as long as the certificates are the same."""
    metadata: tuple[tuple[str, str]] | None = None

    def __init__(
        self, ca: File | None, certificate: File | None, key: File | None, token: File | None
    ) -> None:
        self._pem = [_Source(file) for file in (ca, certificate, key) if file is not None]
        self._pem_texts: list[bytes] = []
        self._token = None if token is None else _Source(token)
        self._read_at = time.monotonic()
        self._update_transport()
        self._update_token()

    def refresh(self) -> None:
        """Reads the files again, at most once a second.

        While they are missing or unfit, as in the middle of a rotation, the last good ones stand.
        """
        if (now := time.monotonic()) - self._read_at >= _REREAD_SECONDS:
            self._read_at = now
            for update in (self._update_transport, self._update_token):
                with contextlib.suppress(OSError, ValueError):
                    update()

    def _update_transport(self) -> None:
        texts = [source.read() for source in self._pem]
        if texts == self._pem_texts:
            return
        _check_pem(*(source.path for source in self._pem))
        ca, chain, key = [*texts, None, None][:3]
        self.transport = grpc.ssl_channel_credentials(ca, key, chain)
        self._pem_texts = texts

    def _update_token(self) -> None:
        """The file may be the server's, which has several."""
        if self._token is None:
            return
        lines = [line.strip() for line in self._token.read().split(b"\n")]
        tokens = [line for line in lines if line and not line.startswith(b"#")]
        if not tokens or not all(re.fullmatch(b"[!-~]+", token) for token in tokens):
            wanted = "one token a line, in visible ASCII characters"
            raise ValueError(f"{self._token.path} must hold {wanted}")
        self.metadata = (("authorization", f"Bearer {tokens[0].decode()}"),)


def _check_pem(ca: Path, certificate: Path | None = None, key: Path | None = None) -> None:
    """gRPC would only log a fault, and then fail each call without its cause.

    `ssl` reads keys only by their path, so a pipe goes unchecked.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for file in (ca, certificate):
        try:
            if file and file.is_file():
                context.load_verify_locations(file)
        except ssl.SSLError:
            raise ValueError(f"{file} holds no PEM certificate") from None
    try:
        if certificate and key and certificate.is_file() and key.is_file():
            # Without a password, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(certificate, key, password="")
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            fault = f"is not the key of the first certificate in {certificate}"
        else:
            fault = "holds no unencrypted PEM private key"
        raise ValueError(f"{key} {fault}") from None
