"""Binary search in a sorted Arrow array of strings."""

from bisect import bisect_left

import pyarrow as pa


class SortedTexts:
    """Reads Arrow's buffers directly, which is six times quicker than making a scalar."""

    def __init__(self, texts: pa.Array) -> None:
        _, offsets, data = texts.buffers()
        self._texts, self._every = texts, range(len(texts))
        self._ends, self._data = memoryview(offsets).cast("i")[texts.offset :], memoryview(data or b"")

    def __reduce__(self) -> tuple[type["SortedTexts"], tuple[pa.Array]]:
        return SortedTexts, (self._texts,)

    def span(self, prefix: str) -> range:
        """The numbers of the texts that begin so."""
        encoded = prefix.encode(errors="surrogatepass")
        first = bisect_left(self._every, encoded, key=self._text)
        if first == len(self._every) or not self._text(first).startswith(encoded):
            return range(first, first)
        return range(first, bisect_left(self._every, encoded + b"\xff", first, key=self._text))

    def _text(self, number: int) -> bytes:
        return self._data[self._ends[number] : self._ends[number + 1]].tobytes()
