"""Split prose and identifiers into the same stemmed words, each known by its hash."""

import re
from functools import lru_cache
from itertools import chain

import Stemmer
from xxhash import xxh3_64_intdigest

FIELD_BITS = 3  # a term's lowest bits are left clear, for the field in which it occurs

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256))
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, which are read as overlapping pairs
_PART = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([A-Z]{{2,}}s?(?![a-z])|[A-Z]?[^\W\d_A-Z{_UNSPACED}]+|\d+)")
_EMPTY_WORDS = re.compile(
    r"a|an|the|this|that|these|those|it|its|i|we|you|my|our|your|me|us|they|them|their|be|are|was|were|been|do|does"
    r"|can|could|should|would|will|may|must|how|what|which|of|for|on|so|then|there|here|also|just|please|self|cls"
    r"|python|[b-z]|\d{3,}"
)
# These tell names apart (`to_dict`, `from_dict`), but alone they say nothing about a question.
_WEAK_WORDS = "to from in into is as at by with and or if not has have use using when get"
_CACHED_TOKENS = 200_000


def term(word: str) -> int:
    return xxh3_64_intdigest(word.encode(errors="replace")) >> FIELD_BITS << FIELD_BITS


def words(text: str) -> list[str]:
    """In order, in lower case and not stemmed."""
    return list(chain.from_iterable(map(_parts, _tokens(text))))


def terms(text: str) -> list[int]:
    """The term of each of the text's `words`."""
    return list(chain.from_iterable(map(_terms, _tokens(text))))


def distinct_terms(text: str) -> set[int]:
    return set(chain.from_iterable(map(_terms, set(_tokens(text)))))


@lru_cache(1)
def weak_terms() -> set[int]:
    return distinct_terms(_WEAK_WORDS)


def _tokens(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_SEPARATORS).split()


def _parts(token: bytes) -> list[str]:
    found = ((pair or part).lower() for pair, part in _PART.findall(token.decode()))
    return [word for word in found if not _EMPTY_WORDS.fullmatch(word)]


@lru_cache(_CACHED_TOKENS)
def _terms(token: bytes) -> tuple[int, ...]:
    return tuple(map(term, Stemmer.Stemmer("english", 0).stemWords(_parts(token))))
