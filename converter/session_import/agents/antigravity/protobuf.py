"""Protobuf read by field number, since Antigravity publishes no schema for a library to compile."""

from collections import defaultdict

_VARINT, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Message:
    """Damage raises ValueError. A field that is absent gives an empty value, as in protobuf itself."""

    def __init__(self, data: bytes) -> None:
        self._numbers: dict[int, int] = {}
        self._chunks: defaultdict[int, list[bytes]] = defaultdict(list)
        position = 0
        while position < len(data):
            key, position = _varint(data, position)
            field, wire_type = divmod(key, 8)
            if wire_type == _VARINT:
                self._numbers[field], position = _varint(data, position)
            elif wire_type == _BYTES:
                size, start = _varint(data, position)
                position = start + size
                self._chunks[field].append(data[start:position])
            elif wire_type in _FIXED_SIZES:
                position += _FIXED_SIZES[wire_type]
            else:
                raise ValueError("it is not protobuf")
        if position > len(data):
            raise ValueError("it breaks off inside a field")

    def has(self, field: int) -> bool:
        return field in self._chunks

    def number(self, field: int) -> int:
        return self._numbers.get(field, 0)

    def text(self, field: int) -> str:
        return self._first(field).decode(errors="replace")

    def child(self, field: int) -> "Message":
        return Message(self._first(field))

    def children(self, field: int) -> list["Message"]:
        return [Message(chunk) for chunk in self._chunks.get(field, ())]

    def _first(self, field: int) -> bytes:
        return self._chunks.get(field, [b""])[0]


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise ValueError("it breaks off inside a number")
