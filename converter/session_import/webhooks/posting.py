"""One signed request, as Standard Webhooks describes it."""

import base64
import re
from contextlib import closing
from datetime import UTC, datetime
from urllib.parse import urlsplit, urlunsplit

from session_import.config import Webhook
from session_import.errors import reason
from session_import.version import VERSION


def post(hook: Webhook, message_id: str, body: str, seconds: float) -> str | None:
    """Returns what went wrong, if anything. `http.client` follows no redirect, which would carry the token off."""
    import http.client

    import standardwebhooks

    if not (key := _key_of(hook)):
        return "the secret in config.toml is not base64; make one with: openssl rand -base64 32"
    token = (hook.bearer_token or "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        return "the bearer_token in config.toml has characters that a header cannot hold"
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": f"session-import/{VERSION}",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(key).sign(message_id, now, body),
        **({"authorization": f"Bearer {token}"} if token else {}),
    }
    try:
        url = urlsplit(hook.url)
        if not url.hostname or url.username:
            return "the url in config.toml needs a host, and takes no user name; use bearer_token"
        connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        with closing(connect(url.netloc, timeout=seconds)) as connection:
            connection.request("POST", urlunsplit(("", "", url.path or "/", url.query, "")), body.encode(), headers)
            status = connection.getresponse().status
    except (http.client.InvalidURL, ValueError) as error:
        # Their text quotes the URL, which may hold a secret. A refused certificate is a ValueError too.
        return reason(error) if isinstance(error, OSError) else "the url in config.toml is not valid"
    except http.client.HTTPException:
        return "the server gave no HTTP answer"
    except OSError as error:
        return reason(error)
    if 200 <= status < 300:
        return None
    return f"HTTP {status}" + (", and redirects are not followed" if 300 <= status < 400 else "")


def _key_of(hook: Webhook) -> bytes:
    text = hook.secret.strip().removeprefix("whsec_")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        return b""
