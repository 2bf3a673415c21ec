"""Players' names: how they are shown, and the key under which two spellings are one name."""

import re

from anyascii import anyascii

_SUFFIX = r"(?:jr|sr|ii|iii|iv)"


def clean_name(text: str) -> str:
    """The name as "First Last", without the marks that Baseball-Reference and Cot's put after it."""
    parts = [" ".join(part.split()) for part in text.rstrip("*#+? \u00a0").split(",")]
    suffixes = [part for part in parts[1:] if re.fullmatch(rf"{_SUFFIX}\.?", part, re.IGNORECASE)]
    last, *first = [parts[0], *(part for part in parts[1:] if part not in suffixes)]
    return " ".join(filter(None, [*first, last, *suffixes]))


def name_words(name: str) -> list[str]:
    """The name's words in lower-case ASCII, with no punctuation and no Jr. or Sr."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"['`]", "", anyascii(clean_name(name)).lower()))
    return words[:1] + [word for word in words[1:] if not re.fullmatch(_SUFFIX, word)]


def name_key(name: str) -> str:
    """The same for "Tatís Jr., Fernando" as for "fernando tatis", and for "A. J." as for "AJ"."""
    return "".join(name_words(name))
