from unittest.mock import Mock

import pytest
from aiohttp.test_utils import make_mocked_request

from wyoming_indic_tts.web.guard import Guard

SUPERVISOR = "172.30.32.2"
INGRESS = {"Host": "home.example.org", "X-Ingress-Path": "/api/hassio_ingress/token"}


def refusal(headers, peer="127.0.0.1", allowed=(), method="POST", path="/api/voices/remove"):
    transport = Mock(get_extra_info={"peername": (peer, 50_000)}.get)
    request = make_mocked_request(method, path, {"Host": "localhost:8099"} | headers, transport=transport)
    return Guard(allowed, "0.0.0.0").refusal(request)


@pytest.mark.parametrize(
    ("peer", "allowed", "is_served"),
    [
        ("127.0.0.1", (), True),
        ("::1", (), True),
        ("192.168.1.7", (), False),
        ("192.168.1.7", ("192.168.1.0/24",), True),
        ("::ffff:192.168.1.7", ("192.168.1.1/24",), True),
        ("192.168.2.7", ("192.168.1.0/24",), False),
        ("127.0.0.1", (SUPERVISOR,), False),
        ("172.30.32.1", (SUPERVISOR,), False),
    ],
)
def test_peers(peer, allowed, is_served):
    reason = refusal({"X-Forwarded-For": "127.0.0.1"}, peer, allowed)
    assert reason is None if is_served else "--web-allow" in reason


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1:8099", "[::1]:8099", "HomeAssistant.local:8099"])
def test_names_that_no_other_site_can_have_are_served(host):
    assert refusal({"Host": host, "Origin": f"http://{host}"}) is None


@pytest.mark.parametrize("host", ["rebound.example", "localhost.example", "127.0.0.1.example", "[", ""])
def test_a_rebound_name_is_refused_even_if_it_claims_to_be_ingress(host):
    headers = {**INGRESS, "Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert "host name" in refusal(headers)
    assert "host name" in refusal(headers, method="GET", path="/")


@pytest.mark.parametrize("method", ["GET", "POST", "OPTIONS"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:8123"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_is_refused_directly_and_through_ingress(headers, method):
    assert "Another site" in refusal(headers, method=method)
    assert "Another site" in refusal(INGRESS | headers, SUPERVISOR, [SUPERVISOR], method)


def test_a_forwarded_host_counts_only_from_the_supervisor():
    headers = {"Origin": "http://other.example", "X-Forwarded-Host": "other.example", "X-Ingress-Path": "/"}
    assert "Another site" in refusal(headers)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://home.example.org"},
        {"Origin": "http://ha.example.org", "X-Forwarded-Host": "ha.example.org"},
        {"Origin": "https://home.example.org:8443", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_ingress_is_served_under_whatever_name_home_assistant_has(headers):
    assert refusal(INGRESS | headers, SUPERVISOR, [SUPERVISOR]) is None


def test_a_link_from_another_site_opens_the_page():
    assert refusal({"Sec-Fetch-Site": "cross-site"}, method="GET", path="/") is None
