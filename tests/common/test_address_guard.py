"""The resolver and the sockets are fakes, so that even a broken guard contacts nothing."""

import asyncio
import errno
import socket
from ipaddress import ip_network

import httpx
import pytest
from aiohttp.abc import AbstractResolver

from common.network.addresses import may_reach
from common.network.client import Client, OutboundError, Refused, Unreachable

PUBLIC = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 2600::1 ::ffff:11.0.0.1"
NOT_PUBLIC = """
    0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 169.254.0.0 169.254.255.255
    172.16.0.0 172.31.255.255 192.0.0.9 192.0.2.1 192.88.99.1 192.168.0.1 198.18.0.0 224.0.0.1 240.0.0.1
    255.255.255.255 168.63.129.16 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1
    2002:a00:1:: 3fff::1 fc00::1 fe80::1 fec0::1 ff0e::1
"""


@pytest.mark.parametrize("address", PUBLIC.split())
def test_public_addresses_may_be_reached(address):
    assert may_reach(address, [])
    assert not may_reach(address, [], public=False)


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_other_addresses_may_not(address):
    assert not may_reach(address, [])


def test_an_allowed_network_opens_only_itself():
    allowed = [ip_network("10.1.0.0/16")]
    reached = [may_reach(each, allowed) for each in ("10.1.255.255", "::ffff:10.1.0.1", "10.2.0.0")]
    assert reached == [True, True, False]


class Network(AbstractResolver):
    """Gives each list of addresses in turn, and records the connections that are tried."""

    def __init__(self, *answers):
        self.answers, self.tried = list(answers), []

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if not self.answers:
            raise OSError(errno.ENOENT, "no such name")
        common = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [common | {"host": address} for address in self.answers.pop(0)]

    async def close(self):
        self.answers = []

    def open_socket(self, address_info):
        self.tried.append(address_info[4][0])
        raise ConnectionRefusedError(errno.ECONNREFUSED, "fake")

    def failure(self, url, allowed=(), **options):
        async def send():
            async with Client([ip_network(each) for each in allowed], self, self.open_socket) as client:
                await client.send(httpx.Request("GET", url), seconds=5, most_bytes=1, limit_name="", **options)

        with pytest.raises(OutboundError) as caught:
            asyncio.run(send())
        return caught.value


@pytest.mark.parametrize("host", ["shop.test", "10.0.0.1", "[fc00::1]", "[::ffff:10.0.0.1]", "167772161", "0xa.1"])
def test_a_private_address_is_refused_however_it_is_spelt(host):
    network = Network(["10.0.0.1", "192.168.0.1"])
    assert isinstance(network.failure(f"https://{host}/"), Refused)
    assert network.tried == []


def test_only_the_checked_addresses_of_one_answer_are_tried():
    network = Network(["10.0.0.1", "11.0.0.1"], ["10.0.0.2"])
    assert isinstance(network.failure("https://shop.test/"), Unreachable)
    assert set(network.tried) == {"11.0.0.1"}


def test_credentials_use_plain_http_only_inside_allowed_networks():
    outside, inside = Network(["11.0.0.1"]), Network(["10.0.0.1"])
    assert "plain HTTP" in str(outside.failure("http://shop.test/", secret=True))
    inside.failure("http://shop.test/", ["10.0.0.0/8"], secret=True)
    assert (outside.tried, inside.tried) == ([], ["10.0.0.1"])


def test_an_unknown_name_is_reported_without_the_query():
    assert str(Network().failure("https://shop.test/?key=hidden")) == "the name shop.test could not be resolved"


@pytest.mark.parametrize("url", ["ftp://shop.test/", "https://shop.test:99999/", "https://shop..test/"])
def test_a_malformed_address_is_refused(url):
    network = Network(["11.0.0.1"])
    assert isinstance(network.failure(url), Refused)
    assert network.tried == []
