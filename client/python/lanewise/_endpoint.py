"""How to reach a server: the settings of a channel, and what its failures mean."""

import json
import re
import time
from typing import Any, NamedTuple

from . import _wire
from ._credentials import Credentials, File
from ._errors import Error, Unavailable
from ._target import parse_target

_DISTRUST_SECONDS = 60
_OPTIONS = {
    # The server sets the limits, and names them when it refuses.
    "grpc.max_receive_message_length": -1,
    # gRPC's own retries cover only small calls.
    "grpc.enable_retries": 0,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.use_local_subchannel_pool": 1,
    # A machine that is lost closes no socket. The server allows a ping every 10 s.
    "grpc.keepalive_time_ms": 15_000,
    "grpc.keepalive_timeout_ms": 10_000,
    "grpc.http2.ping_timeout_ms": 25_000,
    "grpc.http2.max_pings_without_data": 0,
}
_SPREAD_CALLS = {
    "grpc.service_config": json.dumps(
        {
            "loadBalancingConfig": [{"round_robin": {}}],
            "healthCheckConfig": {"serviceName": _wire.SERVICE.full_name},
        }
    ),
    # A name is resolved again when a connection ends. The default pause of 30 s would outlast a
    # rolling restart.
    "grpc.dns_min_time_between_resolutions_ms": 1000,
}


class Access(NamedTuple):
    """The options of both clients that say whom to trust, and who calls."""

    tls_ca: File | None
    tls_cert: File | None
    tls_key: File | None
    tls_server_name: str | None
    token_file: File | None
    insecure: bool

    def check(self, target: str, is_local: bool) -> None:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("tls_cert and tls_key go together")
        if self.tls_ca is not None:
            return
        if self.tls_cert is not None or self.tls_server_name is not None:
            raise ValueError(
                "tls_cert and tls_server_name need TLS; name the CA to trust in tls_ca"
            )
        if self.token_file is not None and not (is_local or self.insecure):
            remedy = "use TLS (tls_ca), or allow that (insecure=True)"
            raise ValueError(f"the token would travel to {target} in plain text; {remedy}")


class Setup(NamedTuple):
    """What can change from one channel to the next."""

    credentials: Any
    checks_health: bool


class Endpoint:
    def __init__(self, target: str, access: Access) -> None:
        self._text, self._target, self._access = target, parse_target(target), access
        access.check(target, self._target.is_local)
        self.credentials = Credentials(
            access.tls_ca, access.tls_cert, access.tls_key, access.token_file
        )
        self._distrusted_until = 0.0

    def setup(self) -> Setup:
        """For a call that starts now."""
        self.credentials.refresh()
        checks_health = self._target.may_be_several and time.monotonic() >= self._distrusted_until
        return Setup(self.credentials.transport, checks_health)

    def connect(self, api: Any, setup: Setup) -> Any:
        """A channel of `grpc` or `grpc.aio`."""
        options: dict[str, object] = {
            **_OPTIONS,
            **(_SPREAD_CALLS if self._target.may_be_several else {}),
            "grpc.inhibit_health_checking": int(not setup.checks_health),
            "grpc.enable_http_proxy": int(not self._target.is_local),
        }
        if self._access.tls_server_name:
            options["grpc.ssl_target_name_override"] = self._access.tls_server_name
        if setup.credentials is None:
            return api.insecure_channel(self._text, list(options.items()))
        return api.secure_channel(self._text, setup.credentials, list(options.items()))

    def explained(self, error: Error) -> Error:
        """Takes the failure of any call, and puts one to connect in a user's words."""
        if not isinstance(error, Unavailable):
            return error
        # OpenSSL writes its reasons as words, and BoringSSL as CONSTANTS.
        words = str(error).lower().replace("_", " ")
        if re.search("backend unhealthy|health check", words):
            # A server that is draining still answers, one address may hide other servers, and a
            # proxy may just be refusing the checks. So the next call connects anew, without them.
            self._distrusted_until = time.monotonic() + _DISTRUST_SECONDS
        elif cause := self._cause(words):
            return Unavailable(f"cannot reach {self._text}: {cause} ({error})")
        return error

    def _cause(self, words: str) -> str | None:
        if "certificate verify failed" in words:
            return f"the server's certificate is not trusted by {self._access.tls_ca}"
        if re.search("hostname verification|is not in peer certificate", words):
            return "the server's certificate is for another name; give that as tls_server_name"
        if "wrong version number" in words:
            return "the server does not use TLS"
        if re.search("last error.*(socket closed|connection reset|broken pipe|end of tcp)", words):
            return f"the server closed the connection; {self._likely_reason_to_hang_up()}"
        return None

    def _likely_reason_to_hang_up(self) -> str:
        """A server gives no reason when it refuses a handshake."""
        if self._access.tls_ca is None:
            return "it may expect TLS, which tls_ca turns on"
        if self._access.tls_cert is None:
            return "it may expect a client certificate, in tls_cert and tls_key"
        return "it may not accept the client certificate"
