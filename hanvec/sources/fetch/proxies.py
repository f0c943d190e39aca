"""The proxy variables as people really set them, put in the form that HTTP libraries take."""

import os
from urllib.request import getproxies

from hanvec.errors import HanvecError

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def mend_proxies() -> None:
    """Rewrite the variables of this process, so that they also hold for Prefect, MLflow and children."""
    found = getproxies()
    mended = {scheme: _usable(scheme, found[scheme]) for scheme in found.keys() & {"http", "https", "all"}}
    if mended:
        mended["no"] = _exceptions(found.get("no", ""))
    for scheme, value in mended.items():
        os.environ[f"{scheme}_proxy"] = os.environ[f"{scheme.upper()}_PROXY"] = value


def _usable(scheme: str, address: str) -> str:
    """Return a proxy's address with a protocol that httpx knows. GNOME and many clients write `socks://`."""
    protocol, _, rest = address.strip().rpartition("://")
    protocol = {"": "http", "socks": "socks5"}.get(protocol.lower(), protocol.lower())
    if protocol not in ("http", "https", "socks5", "socks5h"):
        raise HanvecError(
            f"{scheme}_proxy names a {protocol}:// proxy, which cannot be used. "
            "Give your proxy's http:// or socks5:// address, or unset the variable."
        )
    return f"{protocol}://{rest}"


def _exceptions(listed: str) -> str:
    """Return the hosts that need no proxy, with this machine among them."""
    hosts = [host.strip("[]") for host in listed.replace(",", " ").replace(";", " ").split()]
    # httpx crashes on a range of IPv6 addresses, such as fe80::/10.
    hosts = [host for host in hosts if not ("::" in host and "/" in host)]
    return "*" if "*" in hosts else ",".join(dict.fromkeys([*hosts, *LOOPBACK]))
