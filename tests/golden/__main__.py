"""Renew the golden results. Read their diff before committing it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.golden import answers

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        engine = answers.indexed_corpus(Path(folder))
        for kind in answers.KINDS:
            answers.file_of(kind).write_text(answers.text_of(kind, engine), "utf-8")
