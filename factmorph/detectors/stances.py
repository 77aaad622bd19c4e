"""Reading a model's verdict, where it was told to reply Yes or No."""

import re

_STANCE = re.compile(r"\W*(?:(?:guess|answer)\W+)?(yes|no)\s*(?:[^\w\s/-]|$)", re.I | re.M)


def stance(reply: str) -> bool | None:
    """None unless the reply opens with Yes or No."""
    match = _STANCE.match(reply)
    return match[1].lower() == "yes" if match else None
