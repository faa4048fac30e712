"""The text that is searched, and how it is cut into words."""

import re
import unicodedata

#: In a session's stored text these start a turn, something said, and a tool call. The tokenizer ignores them.
TURN, SAID, CALL = "\x1e", "\x1f", "\x1d"

# Thai, Lao, Myanmar, Khmer, Hangul, kana and Han: scripts in which no space marks the end of a word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"  # noqa: E501
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")


def for_tokenizer(text: str) -> str:
    """Each character of an unspaced script becomes a word, so that any run of them can be found as a phrase."""
    return text if text.isascii() else _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", text)


def normalised(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        base = unicodedata.normalize("NFD", chr(code))[0] if code < 0x250 or 0x1E00 <= code < 0x1F00 else chr(code)
        self[code] = base.lower()[0]
        return self[code]


_FOLDING = _Folding()
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def folded(text: str) -> str:
    """Lower case and without Latin accents, as the tokenizer has it. Positions stay the same."""
    return (text if text.isascii() else _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDING), text)).lower()
