"""What a server may be sent: which key, which headers, and whether by way of a proxy."""

from __future__ import annotations

import ipaddress
import os
import socket
import ssl
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from hwm.bridges.language.model import KEY_VARIABLE, LanguageModel
from hwm.errors import InputError
from hwm.version import __version__

if TYPE_CHECKING:
    import openai

OPENAI_KEY_VARIABLE = "OPENAI_API_KEY"

_OPENAI = "https://api.openai.com"
_USUAL_PORTS = {"http": 80, "https": 443}
_NO_KEY = "none"  # The client does not start without a key, and some local servers want one, whichever.
_RETRIES = 2  # By the client, which waits as long as a rate limit asks for.


@dataclass(frozen=True)
class Access:
    """The credentials for one server."""

    is_openai: bool
    """Whether it is OpenAI's, or the one that `OPENAI_BASE_URL` puts in its place."""
    variable: str
    """The environment variable that the key is read from."""
    key: str = field(repr=False)
    """Empty if there is none."""

    def key_hint(self) -> str:
        """What to do if the server does not accept the key."""
        hint = f"Put a valid one in the environment variable {self.variable}."
        if not self.key and os.environ.get(OPENAI_KEY_VARIABLE):
            hint += f" {OPENAI_KEY_VARIABLE} goes only to OpenAI, or to the server of OPENAI_BASE_URL."
        return hint

    def set_headers(self, request: Any) -> None:
        """Set the headers of an HTTP request just before it is sent, so that only this server's credentials go out.

        OpenAI's client adds an organisation, a project and whatever `OPENAI_CUSTOM_HEADERS` holds, which may
        replace any header. So another server's headers are written afresh, and not picked from the client's.
        """
        if not self.is_openai:
            request.headers.clear()
            request.headers["Host"] = request.url.netloc.decode("ascii")
            request.headers["User-Agent"] = f"hwm/{__version__}"
            request.headers["Accept"] = "application/json"
            if body := request.read():
                request.headers["Content-Type"] = "application/json"
                request.headers["Content-Length"] = str(len(body))
        if self.key or not self.is_openai:
            request.headers["Authorization"] = f"Bearer {self.key or _NO_KEY}"


def access_to(url: str) -> Access:
    """Return the credentials for a server: `HWM_LLM_KEY` for any, or else `OPENAI_API_KEY` for OpenAI's alone."""
    openai_servers = {_origin(_OPENAI), _origin(os.environ.get("OPENAI_BASE_URL", ""))} - {None}
    is_openai = _origin(url) in openai_servers
    variable = KEY_VARIABLE
    if is_openai and not _key_in(KEY_VARIABLE):
        variable = OPENAI_KEY_VARIABLE
    return Access(is_openai, variable, _key_in(variable))


def open_client(llm: LanguageModel, access: Access) -> openai.OpenAI:
    """A client that asks only the model's own address. It contacts nothing yet, and must be closed."""
    import openai

    options: dict[str, Any] = {"follow_redirects": False, "event_hooks": {"request": [access.set_headers]}}
    if is_loopback(llm.url):
        # No proxy is taken from the environment. Python's own context still heeds SSL_CERT_FILE.
        options |= {"trust_env": False, "verify": ssl.create_default_context()}
    try:
        return openai.OpenAI(
            base_url=llm.url,
            api_key=access.key or _NO_KEY,
            timeout=llm.timeout,
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(**options),
        )
    except Exception as error:  # Their kinds have no common base. Their texts may quote a proxy's password.
        raise InputError(
            f"No connection to {llm.url} can be set up ({type(error).__name__}).",
            hint="Check the address, and the variables http_proxy, https_proxy, all_proxy and SSL_CERT_FILE.",
        ) from None


def is_loopback(url: str) -> bool:
    """Whether the address is this machine's by its very spelling. No name is looked up."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        # inet_aton also reads short forms, such as 127.1.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified  # Servers announce themselves as 0.0.0.0.


def _origin(url: str) -> tuple[str, str, int] | None:
    """The scheme, host and port, which together tell one server from another. None if it is no address."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in _USUAL_PORTS or not parts.hostname:
        return None
    return parts.scheme, parts.hostname, _USUAL_PORTS[parts.scheme] if port is None else port


def _key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} has characters that no key has.", hint="Set it again.")
    return key
