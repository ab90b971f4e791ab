"""No answer, and nothing in the index, holds a secret of the indexed code."""

import contextlib
import json

import pytest
import zstandard

import idiomary

MARK = "zq7" + "Xv9"
CODE = f'''
import openai, psycopg2, smtplib
def client():
    return openai.OpenAI(api_key="sk-{MARK}0123456789abcdef{MARK}")
def database():
    return psycopg2.connect("postgresql://admin:{MARK}pw@db.example.invalid/prod")
def mail():
    smtplib.SMTP("mail.example.invalid").login("ops", "{MARK}")  # password: {MARK}42
def connect_billing(host, password="{MARK}"):
    """Connect to the billing database, with password={MARK} by default."""
    return psycopg2.connect(host=host, password=password)
'''
CELL = f'%env HF_TOKEN={MARK}42\n!mysql --password={MARK}\nimport redis\nredis.Redis(password="{MARK}")\n'
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": CELL}]})


@pytest.fixture
def engine(write, tmp_path):
    engine = idiomary.open(tmp_path / "index")
    engine.index(write({"settings.py": CODE, "cache.ipynb": NOTEBOOK}))
    return engine


def test_no_answer_holds_a_secret(engine):
    answers = [
        *map(engine.search, ["openai.OpenAI", "psycopg2.connect", ".login", "redis.Redis"]),
        engine.source("project", "settings.py"),
        engine.source("project", "cache.ipynb"),
        engine.like(f'redis.Redis(password="{MARK}other")'),
        engine.ask("connect to the billing database"),
        engine.context("connect to the billing database"),
    ]
    for answer in answers:
        assert "REDACTED" in repr(answer)
    for answer in [
        *answers,
        engine.profile("redis.Redis"),
        engine.mine(),
        engine.complete(MARK[:3]),
        engine.status(),
    ]:
        assert MARK.lower() not in repr(answer).lower()


def test_no_byte_of_the_index_holds_a_secret(engine, tmp_path):
    stored = b"".join(path.read_bytes() for path in (tmp_path / "index").rglob("*") if path.is_file())
    unpacked = b""
    for start in range(len(stored)):
        if stored.startswith(zstandard.FRAME_HEADER, start):
            with contextlib.suppress(zstandard.ZstdError):
                unpacked += zstandard.ZstdDecompressor().decompressobj().decompress(stored[start:])
    assert b'def connect_billing(host, password="REDACTED")' in unpacked
    assert MARK.lower().encode() not in (stored + unpacked).lower()
