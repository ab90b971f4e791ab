"""Renew the golden results. Read their diff before committing it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.golden import answers, braces

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        engine = answers.indexed_corpus(Path(folder))
        for kind in answers.KINDS:
            answers.file_of(kind).write_text(answers.text_of(kind, engine), "utf-8")
        engine = braces.indexed_projects(Path(folder))
        answers.file_of(braces.braces).write_text(answers.text_of(braces.braces, engine), "utf-8")
