"""Decides which IP addresses an outbound request may reach."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Network = IPv4Network | IPv6Network

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# `is_global` accepts these, on some or all of the Python versions that we support.
_NOT_PUBLIC = (
    IPv4Network("192.0.0.0/24"),
    IPv4Network("192.88.99.0/24"),
    IPv4Network("168.63.129.16/32"),  # Azure's host services
    IPv6Network("2001::/23"),  # Teredo, among others
    IPv6Network("2002::/16"),  # 6to4
    IPv6Network("3fff::/20"),
)


def may_reach(address: str, allowed: Sequence[Network], *, public: bool = True) -> bool:
    """Returns whether `address` is in an allowed network or, with `public`, on the internet."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip
    if any(ip in network for network in allowed):
        return True
    if not public or (ip.version == 6 and ip not in _GLOBAL_UNICAST):
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _NOT_PUBLIC)
