"""What is refused, however well formed it is."""

from unbraid.errors import UnbraidError

MESSAGE_BYTES = 10**7
RECORD_CHARACTERS = 7 * MESSAGE_BYTES  # JSON may spell one byte with six characters.
SAFE_CHARACTERS = MESSAGE_BYTES // 4  # No text this short is over the limit.
JSON_DEPTH = 200
EXPANDED_BYTES = 10**9
EXPANSION_RATIO = 1000


def too_long(place: str) -> UnbraidError:
    return UnbraidError(f"{place}: a message is over the limit of 10 MB; shorten or remove it")


def check_text(text: str, place: str) -> None:
    if len(text) > SAFE_CHARACTERS and len(text.encode()) > MESSAGE_BYTES:
        raise too_long(place)


def too_deep(place: str) -> UnbraidError:
    return UnbraidError(
        f"{place}: JSON is nested deeper than the limit of {JSON_DEPTH}; flatten or remove it"
    )


def check_expansion(expanded: int, packed: int, place: str) -> None:
    if expanded > max(EXPANDED_BYTES, EXPANSION_RATIO * packed):
        raise UnbraidError(
            f"{place}: expands past the limit of both 1 GB and 1,000 times its size; "
            "if you trust it, unpack it yourself"
        )
