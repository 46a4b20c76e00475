"""What a target's text says about the servers behind it, before any name is resolved."""

import ipaddress
import re
from typing import NamedTuple


class Target(NamedTuple):
    is_local: bool
    """Whether it can lead only to this machine."""
    may_be_several: bool
    """Whether it is a list of addresses, or a name that may resolve to several servers."""


def parse_target(text: str) -> Target:
    if ":" not in text or text.startswith(("http://", "https://")):
        raise ValueError(f"the target must be HOST:PORT or unix:PATH, not {text!r}")
    scheme, _, rest = text.partition(":")
    if scheme in ("unix", "unix-abstract"):
        return Target(is_local=True, may_be_several=False)
    if scheme in ("ipv4", "ipv6"):
        addresses = [_of_address(address) for address in rest.split(",")]
        return Target(all(each.is_local for each in addresses), len(addresses) > 1)
    return _of_address(text.removeprefix("dns:///"))


def _of_address(address: str) -> Target:
    """For HOST:PORT or [IPV6]:PORT. Anything else counts as a name."""
    if re.fullmatch(r"localhost:\d+", address):
        return Target(is_local=True, may_be_several=False)
    literal = re.fullmatch(r"(?:\[(.+)\]|([\d.]+)):\d+", address)
    try:
        number = ipaddress.ip_address(literal[1] or literal[2] if literal else "")
    except ValueError:
        return Target(is_local=False, may_be_several=True)
    return Target(number.is_loopback, may_be_several=False)
