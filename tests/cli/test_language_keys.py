"""What each server is sent. Every server here is a stand-in on loopback; other addresses are only judged."""

import os

import pytest
from language_stand_in import Raw, StandIn

OPENAI_SETTINGS = {
    "OPENAI_API_KEY": "sk-secret-key",
    "OPENAI_ADMIN_KEY": "sk-secret-admin",
    "OPENAI_ORG_ID": "org-secret",
    "OPENAI_PROJECT_ID": "proj-secret",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: secret-token\nUser-Agent: secret-team",
}


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("OPENAI_", "HWM_LLM_")):
            monkeypatch.delenv(name)
    for name, value in OPENAI_SETTINGS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def model():
    with StandIn() as server:
        server.replies = ["(pick-up b) (stack b a)"]
        yield server


@pytest.fixture
def other():
    with StandIn() as server:
        server.replies = [Raw(502)]
        yield server


@pytest.fixture
def ask(hwm):
    return lambda url: hwm(f"plan domain.pddl pair.pddl --planner llm --llm {url}")


@pytest.mark.parametrize("own_key", ["", "own-key"])
def test_another_server_gets_nothing_of_openais(model, other, ask, monkeypatch, own_key):
    monkeypatch.setenv("HWM_LLM_KEY", own_key)
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)  # The same host, and another port.
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer secret", prepend="\n")
    assert ask(model.url).code == 0 and len(model.headers) == 2
    plain = {"host", "user-agent", "accept", "authorization", "content-type", "content-length"}
    assert "secret" not in str(model.headers) and all(set(each) <= plain for each in model.headers)
    assert model.keys == [f"Bearer {own_key or 'none'}"] and not other.headers


@pytest.mark.parametrize("own_key", ["", "own-key"])
def test_the_server_of_openai_base_url_is_treated_as_openai(model, ask, monkeypatch, own_key):
    monkeypatch.setenv("HWM_LLM_KEY", own_key)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url.replace("/v1", "/another/path/"))
    assert ask(model.url).code == 0 and model.keys == [f"Bearer {own_key or 'sk-secret-key'}"]
    assert (
        model.headers[-1].items()
        >= {"openai-organization": "org-secret", "x-gateway": "secret-token"}.items()
    )


@pytest.mark.parametrize(
    ("url", "base", "gets_key"),
    [
        ("https://api.openai.com/v1", "", True),
        ("https://API.OpenAI.com:443/v1/", "https://gateway.example/v1", True),
        ("http://api.openai.com/v1", "", False),
        ("http://api.openai.com:443/v1", "", False),
        ("https://api.openai.com:8443/v1", "", False),
        ("https://api.openai.com.example/v1", "", False),
        ("https://not-api.openai.com/v1", "", False),
        ("https://api.\u043epenai.com/v1", "", False),
        ("https://server.example/api.openai.com/v1", "", False),
        ("https://server.example#@api.openai.com/v1", "", False),
        ("https://gateway.example:443/v2", "https://gateway.example/v1", True),
        ("http://gateway.example/v1", "https://gateway.example/v1", False),
        ("https://sub.gateway.example/v1", "https://gateway.example/v1", False),
        ("https://gateway.example/v1", "https://[broken", False),
    ],
)
def test_openais_key_needs_the_very_scheme_host_and_port(monkeypatch, url, base, gets_key):
    from hwm.bridges.language.access import access_to

    monkeypatch.setenv("OPENAI_BASE_URL", base)
    access = access_to(url)  # This only reads the address.
    assert (access.is_openai, access.key) == (gets_key, "sk-secret-key" if gets_key else "")


def test_a_redirect_takes_no_key_along(model, other, ask, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    model.replies = [Raw(307, headers={"Location": f"{other.url}/chat/completions"})]
    assert "redirects" in ask(model.url).err and not other.headers


def test_a_refusal_says_why_openais_key_was_not_sent(model, ask):
    model.replies = [Raw(401)]
    assert "HWM_LLM_KEY. OPENAI_API_KEY goes only to OpenAI" in ask(model.url).err


def test_only_a_key_that_is_used_must_be_sound(model, ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "cl\u00e9")
    assert ask(model.url).code == 0
    monkeypatch.setenv("HWM_LLM_KEY", "cl\u00e9")
    ending = ask(model.url)
    assert ending.code == 2 and "HWM_LLM_KEY has characters" in ending.err


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_is_never_asked_through_a_proxy(model, other, ask, monkeypatch, variable, host):
    monkeypatch.setenv(variable, other.url.removesuffix("/v1"))
    assert ask(model.url.replace("127.0.0.1", host)).code == 0 and not other.headers


def test_each_spelling_of_loopback_is_known():
    from hwm.bridges.language.access import is_loopback

    own = ["LOCALHOST.", "llm.localhost", "127.8.9.1", "127.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"]
    foreign = ["localhost.example", "127.0.0.1.example", "notlocalhost", "192.0.2.1", "[2001:db8::1]"]
    assert [host for host in own + foreign if is_loopback(f"http://{host}:8080/v1")] == own


def test_the_proxy_serves_other_addresses_and_a_bad_one_is_bad_input(model, ask, monkeypatch):
    monkeypatch.setattr("hwm.bridges.language.access.is_loopback", lambda url: False)
    with StandIn() as behind:
        monkeypatch.setenv("http_proxy", model.url.removesuffix("/v1"))
        assert ask(behind.url).code == 0 and model.requests and not behind.headers
        monkeypatch.setenv("http_proxy", "gopher://me:hunter2@127.0.0.1")
        ending = ask(behind.url)
    assert ending.code == 2 and "http_proxy" in ending.err and "hunter2" not in ending.err
