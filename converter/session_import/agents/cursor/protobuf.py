"""Just enough of protobuf's wire format to walk nodes whose schema is not published."""

_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def fields_of(data: bytes) -> list[tuple[int, bytes]]:
    """The length-delimited fields with their numbers. Bytes that are no protobuf message have none."""
    fields, position = [], 0
    try:
        while position < len(data):
            tag, position = _varint(data, position)
            if tag & 7 == _VARINT:
                _, position = _varint(data, position)
            elif tag & 7 == _DELIMITED:
                size, position = _varint(data, position)
                fields.append((tag >> 3, data[position : position + size]))
                position += size
            else:
                position += _FIXED_BYTES[tag & 7]
    except LookupError:
        return []
    return fields if position == len(data) else []


def values_of(data: bytes, number: int) -> list[bytes]:
    return [value for found, value in fields_of(data) if found == number]


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise IndexError("a number does not end")
