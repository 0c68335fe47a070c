"""Every request goes to the test's own server on loopback; only its headers differ."""

import pytest


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "site.example"},
        {"Host": "127.0.0.1.site.example:8000"},
        {"Host": "site.example", "Origin": "http://site.example"},
        {"Origin": "https://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_sites_page_is_refused(client, headers):
    message = {"channel": "guarded", "id": 1, "text": "hello"}
    assert client.post("/live/messages", json=message, headers=headers).status_code == 403
    assert client.get("/openapi.json", headers=headers).status_code == 403
    assert client.get("/live/conversation?channel=guarded&id=1").status_code == 404


@pytest.mark.parametrize("host", ["localhost", "localhost:80", "127.0.0.1:80", "[::1]:80", "[::1]"])
def test_the_services_own_page_is_let_in(client, host):
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert client.get("/openapi.json", headers=headers).is_success


def test_a_token_is_needed_for_all_but_the_page_and_health(locked):
    def status(path, **headers):
        return locked.client.get(path, headers=headers).status_code

    assert status("/") == status("/health") == 200
    for wrong in ["", "Bearer", "Bearer sesam", "Basic sesame", b"Bearer \xff"]:
        assert status("/live/conversation?id=1", Authorization=wrong) == 401
    assert status("/openapi.json", Authorization="Bearer sesame", Host="chat.example") == 200
    assert status("/openapi.json", Authorization="Bearer sesame", Origin="null") == 403


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "chat.example"])
def test_another_address_is_refused_without_a_token(cli, monkeypatch, host):
    monkeypatch.delattr("unbraid.service.server._listen")  # Whatever happens, nothing listens.
    monkeypatch.setenv("UNBRAID_TOKEN", "")
    status, _, error = cli("serve", "--host", host)
    assert (status, "token" in error) == (2, True)


def test_a_port_in_use_is_one_line(cli, service):
    status, _, error = cli("serve", "--port", service.url.rpartition(":")[2])
    assert (status, error.count("\n"), "--port" in error) == (2, 1, True)
