"""What a segment of any format holds of the files themselves, which is enough to analyse them again.

Every format keeps the column `texts` with the fields that are read here, and `cells`, `role` and `targets`
in its `context`. Format 1 lacks `language` and `role`, and formats 1 and 2 lack `targets`.
Everything else in a segment may change from one format to the next.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import zstandard

from idiomary.sources import Role
from idiomary.store.building import FileRecord
from idiomary.store.columns import read_columns

_FORMAT_1_LANGUAGE = "python"


class Texts:
    def __init__(self, path: Path, dead: list[int]) -> None:
        self._texts = read_columns(path)["texts"]
        self._live: list[int] = np.setdiff1d(np.arange(len(self._texts)), dead).tolist()

    def __len__(self) -> int:
        return len(self._live)

    def __iter__(self) -> Iterator[tuple[FileRecord, str | None]]:
        """Each live file and its text, or None if it could not be read.

        The text is decoded and may be masked, so it is not what the source holds. The digest of 0 makes
        the next update read the file from there.
        """
        for file in self._live:
            row = self._texts[file].as_py()
            context, text = {}, None
            if row["source"]:
                context = json.loads(zstandard.decompress(row["context"]))
                text = zstandard.decompress(row["source"]).decode()
            record = FileRecord(
                row["repository"],
                row["path"],
                row["module"],
                digest=0,
                problem=row["problem"],
                cells=list(map(tuple, context.get("cells", ()))),
                language=row.get("language", _FORMAT_1_LANGUAGE),
                role=Role(context.get("role", Role.MODULE)),
                targets=context.get("targets", {}),
            )
            yield record, text
