"""Finding secrets in text.

Trying every pattern at every position is far too slow for an index of all that was ever said. So plain substring
searches find the few places worth a look, and a pattern is tried only there. Every step is linear in the text.
"""

import re
import string
from collections.abc import Callable, Iterator
from typing import TypeAlias

#: The start, end and kind of a secret.
Secret: TypeAlias = tuple[int, int, str]

_KEY = re.compile(
    rb"""(?<![A-Za-z0-9])(?:
        (?P<jwt> eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]*+ )
      | (?P<api_key>
            sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}+ | sk-(?=[\w-]{0,60}?[A-Z0-9]\w{12})[\w-]{20,}+
          | [sr]k_(?:live|test)_\w{16,}+ | whsec_[\w+/=]{24,}+
          | gh[pousr]_[A-Za-z0-9]{20,}+ | github_pat_\w{22,}+ | gl(?:pat|rt|dt)-[\w-]{20,}+
          | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9]) | AIza[\w-]{30,}+ | GOCSPX-[\w-]{20,}+ | ya29\.[\w-]{20,}+
          | xox[abeprs]-[\w-]{15,}+ | xapp-\d-[\w-]{15,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+
          | (?:npm|hf|gsk|r8|shpat|sbp|lin_api|dop_v1)_[A-Za-z0-9]{30,}+ | pypi-AgE[\w-]{30,}+
          | (?:xai|pplx)-[A-Za-z0-9]{30,}+ | (?:nvapi-|dckr_pat_)[\w-]{24,}+ | AGE-SECRET-KEY-1[A-Z0-9]{30,}+
        )
    )""",
    re.VERBOSE,
)
_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-.").encode()
_AS_RUNS = bytes(ord("k") if byte in _KEY_CHARACTERS else ord(" ") for byte in range(256))
_SHORTEST_KEY = b"k" * 20
_RUN = re.compile(rb"[\w.+/=-]++")

# The body is matched by its shape, so a key that was cut off, or sits in a JSON string, is found too.
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rb"(?P<body>(?:(?:\s|\\+[nr]|\d+(?:\t|\xe2\x86\x92)|[\"',])*+"
    rb"(?:[\w+/=]{16,}+|[A-Za-z-]{4,12}: [^\n\\]{1,80}+))++)"
    rb"(?:[^-]{0,80}+-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?"
)
_URL_PASSWORD = re.compile(rb"://[^\s/:@\"'<>]{0,100}+:([^\s/\"'<>]{1,200})@(?=[\w\[])")
_BEARER = re.compile(rb"bearer[ \t]++([\w.~+/-]{8,}+=*+)")
_BASIC = re.compile(rb"authorization[\\\"']{0,3}\s?[:=]\s?[\\\"']{0,3}(?:basic|token) ([\w.+/-]{8,}+=*+)")
_ASSIGNMENT = re.compile(
    rb"""(?P<word> pass(?:word|wd|phrase)? | pwd | secret(?:[_-]?key(?:_base)?)? | token | key )
        (?:\\?["'])?\]? (?:[ ]?:[ ]?(?:str|string|&str)(?=[ ]?=))?
        (?P<operator> [ \t]{0,20}+(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,20}+ | [ ] )
        (?: (?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))[^\n]){1,300}+)(?P=quote)
          | (?P<bare>[^\s"'`,;&\\<>()\[\]{}]{1,300}+) )""",
    re.VERBOSE,
)
_NAME_START = re.compile(rb"[\w-]*\Z")
_SECRET_KEY_NAME = re.compile(rb"(?:api|access|private|secret|signing|encryption|auth|master|account|app)[_-]?\Z")
_STAND_IN = re.compile(
    rb"[$%<{\[]|.*(?:\$\{|\{\{|\.\.\.)|(.)\1*\Z|[^\w\x80-\xff]*\Z|your[_ -]|(?:password|secret|token)\Z", re.I
)
_CODE = re.compile(
    rb"[*&!@-]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+[!?:.]?\Z|[/~.]|.*(?:pass|pwd|secret|token|key)", re.I
)
_CODE_WORDS = frozenset(
    b"none null nil true false undefined str string bytes bool boolean int number any text required optional "
    b"yes no value await new self this unknown varchar secretstr empty".split()
)


def find_secrets(data: bytes) -> list[Secret]:
    """The secrets in UTF-8 text, in order. They may overlap."""
    found = list(_keys(data))
    lowered = data.lower()
    for hint, check in _CHECKS:
        position = lowered.find(hint)
        while position >= 0:
            if secret := check(data, lowered, position):
                found.append(secret)
            position = lowered.find(hint, secret[1] if secret else position + 1)
    return sorted(found)


def _keys(data: bytes) -> Iterator[Secret]:
    runs = data.translate(_AS_RUNS)
    start = runs.find(_SHORTEST_KEY)
    while start >= 0 and (run := _RUN.match(data, start)):
        for key in _KEY.finditer(data, start, run.end()):
            yield key.start(), key.end(), str(key.lastgroup)
        start = runs.find(_SHORTEST_KEY, run.end())


def _private_key(data: bytes, lowered: bytes, position: int) -> Secret | None:
    match = _PRIVATE_KEY.match(data, position)
    return (*match.span(), "private_key") if match else None


def _url_password(data: bytes, lowered: bytes, position: int) -> Secret | None:
    match = _URL_PASSWORD.match(data, position)
    return (*match.span(1), "password") if match and not _STAND_IN.match(match[1]) else None


def _authorization(data: bytes, lowered: bytes, position: int) -> Secret | None:
    if match := _BASIC.match(lowered, position):
        return *match.span(1), "token"
    match = _BEARER.match(lowered, position)
    return (*match.span(1), "token") if match and _looks_random(data[slice(*match.span(1))]) else None


def _assigned(data: bytes, lowered: bytes, position: int) -> Secret | None:
    match = _ASSIGNMENT.match(lowered, position)
    if not match:
        return None
    start, end = match.span("quoted" if match["quote"] else "bare")
    before = _NAME_START.search(data, max(0, position - 40), position)
    prefix, word, value = before[0] if before else b"", match["word"], data[start:end]
    is_flag = prefix.startswith(b"--")
    if (match["operator"] == b" " and (not is_flag or value.startswith(b"-"))) or _STAND_IN.match(value):
        return None
    if word == b"key" and not _SECRET_KEY_NAME.search(prefix.lower()):
        return None
    if word in (b"pass", b"pwd") and not prefix.endswith(b"_") and (prefix or not _looks_random(value, 6)):
        return None  # bypass, PASS: test_name, pwd = os.getcwd()
    if not match["quote"] and (data[end : end + 1] in (b"(", b"[", b"<") or _is_code(value)):
        return None

    is_password = word.startswith(b"p")
    is_setting = match["operator"] == b"=" and (is_flag or data[position : match.end("word")].isupper())
    if not is_password:
        plausible = _looks_random(value) or (word.startswith(b"s") and (is_setting or bool(match["quote"])))
        return (start, end, "secret") if plausible and len(value) >= 6 and b" " not in value else None
    if match["quote"]:
        is_prose = value[:1].isspace() or (b" " in value and b"password" in value.lower())
        return None if is_prose else (start, end, "password")
    # A plain word is a password in a settings file or on a command line, and a variable in code.
    ends_line = data[end : end + 1] in (b"", b"\n", b"\r", b"&")
    stands_alone = ends_line and match["operator"] in (b"=", b": ") and value.isalpha() and value.islower()
    plausible = is_setting or is_flag or stands_alone or not value.replace(b"_", b"").rstrip(b".:!?").isalpha()
    return (start, end, "password") if plausible and len(value) >= 4 else None


def _is_code(value: bytes) -> bool:
    return value.lower() in _CODE_WORDS or (bool(_CODE.match(value)) and sum(48 <= byte <= 57 for byte in value) < 2)


def _looks_random(value: bytes, shortest: int = 8) -> bool:
    has_digit, has_letter = re.search(rb"\d", value), re.search(rb"[A-Za-z]", value)
    mixed_case = len(value) >= 20 and not (value.islower() or value.isupper())
    return len(value) >= shortest and bool(has_letter) and (bool(has_digit) or mixed_case)


_CHECKS: tuple[tuple[bytes, Callable[[bytes, bytes, int], Secret | None]], ...] = (
    (b"-----begin ", _private_key),
    (b"://", _url_password),
    (b"bearer", _authorization),
    (b"authorization", _authorization),
    *((word, _assigned) for word in (b"pass", b"pwd", b"secret", b"token", b"key")),
)
