"""Seeds that derive from names, so that a new method or trial moves no other random stream."""

import hashlib


def seed_from(*names: object) -> int:
    """Return a 32-bit seed that depends on nothing but the text of ``names``."""
    text = "\0".join(str(name) for name in names)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4], "big")
