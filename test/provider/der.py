"""Key files built by hand from RFC 8410 and RFC 5958, to check OpenSSL's DER and ours against."""

import base64


def item(tag, *contents):
    body = b"".join(contents)
    size = len(body).to_bytes(4, "big").lstrip(b"\0")
    return bytes([tag, len(body)] if len(body) < 128 else [tag, 128 + len(size), *size]) + body


def object_id(dotted):
    first, second, *rest = map(int, dotted.split("."))
    encoded = bytearray()
    for arc in 40 * first + second, *rest:
        digits = [arc >> shift & 127 for shift in range(0, max(arc.bit_length(), 1), 7)]
        encoded += bytes(128 + digit for digit in digits[:0:-1]) + bytes(digits[:1])
    return item(0x06, encoded)


def algorithm(oid, parameters=b""):
    return item(0x30, object_id(oid), parameters)


def private_key_info(version, identifier, contents, *rest):
    return item(0x30, item(0x02, bytes([version])), identifier, item(0x04, contents), *rest)


def pkcs8(oid, private, public=None):
    if public is None:
        return private_key_info(0, algorithm(oid), item(0x04, private))
    return private_key_info(1, algorithm(oid), item(0x04, private), item(0x81, b"\0", public))


def spki(oid, public, unused_bits=0):
    return item(0x30, algorithm(oid), item(0x03, bytes([unused_bits]), public))


def pem(label, der):
    text = base64.b64encode(der).decode()
    lines = [text[i : i + 64] for i in range(0, len(text), 64)]
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----", ""]).encode()


def children(sequence):
    """The items in a SEQUENCE, each whole."""

    def measure(data):
        extra = data[1] - 128 if data[1] > 128 else 0
        return 2 + extra, int.from_bytes(data[2 : 2 + extra], "big") if extra else data[1]

    rest, items = sequence[measure(sequence)[0] :], []
    while rest:
        size = sum(measure(rest))
        items, rest = [*items, rest[:size]], rest[size:]
    return items
