"""The proxy variables as people really set them, put in the form that HTTP libraries take."""

import os
from urllib.request import getproxies

from hanvec.errors import HanvecError

LOOPBACK = ("localhost", "127.0.0.1", "::1")
PROTOCOLS = ("http", "https", "socks5", "socks5h")


def mend_proxies() -> None:
    """Rewrite the variables of this process, so that they also hold for Prefect, MLflow and children."""
    found = getproxies()
    proxies = {scheme: found[scheme] for scheme in ("http", "https", "all") if scheme in found}
    for scheme, address in proxies.items():
        _set(f"{scheme}_proxy", _usable(f"{scheme}_proxy", address.strip()))
    if proxies:
        _set("no_proxy", _exceptions(found.get("no", "")))


def _usable(variable: str, address: str) -> str:
    protocol, _, rest = address.rpartition("://")
    protocol = protocol.lower() or "http"
    if protocol == "socks":  # as GNOME and many proxy clients write it
        protocol = "socks5"
    if protocol not in PROTOCOLS:
        raise HanvecError(
            f"{variable} names a {protocol}:// proxy, which cannot be used. "
            "Give your proxy's http:// or socks5:// address, or unset the variable."
        )
    return f"{protocol}://{rest}"


def _exceptions(listed: str) -> str:
    """The hosts that need no proxy, with this machine among them."""
    hosts = [host.strip("[]") for host in listed.replace(",", " ").replace(";", " ").split()]
    if "*" in hosts:
        return "*"
    # httpx crashes on a range of IPv6 addresses, such as fe80::/10.
    hosts = [host for host in hosts if not ("::" in host and "/" in host)]
    return ",".join(dict.fromkeys([*hosts, *LOOPBACK]))


def _set(variable: str, value: str) -> None:
    os.environ[variable] = os.environ[variable.upper()] = value
