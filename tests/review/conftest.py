import pytest
from habits import usual_code

import idiomary
from idiomary.engine.requests import ReviewedFile


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("review")
    for n in range(20):
        path = root / f"team{n % 3}" / f"part{n}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(usual_code(n))
    idiomary.open(root / "index").index([root / f"team{n}" for n in range(3)])
    return root


@pytest.fixture(scope="session")
def engine(folder):
    return idiomary.open(folder / "index")


@pytest.fixture
def review(engine):
    def review(text, path="mine.py", all_steps=True, **options):
        return engine.review([ReviewedFile(path, text)], all_steps=all_steps, **options)

    return review
