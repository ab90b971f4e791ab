"""The box's text is read as names, as a question or as a task, and each page links to the other readings."""

import html
import re

import pytest


def searched(client, query):
    return client.get("/search", params={"q": query}).text


def followed(client, page, label):
    return client.get(html.unescape(re.search(f'href="([^"]+)">{label}<', page)[1])).text


def words(page):
    return html.unescape(re.sub("<[^>]+>", "", page))


def test_a_task_gets_code_to_adapt_and_can_be_asked_as_a_question(client):
    task = searched(client, "write a courier")
    assert "Courier(Courier):" in words(task)
    assert "one of 2 made with" in words(task)
    assert "<script>alert" not in task
    question = followed(client, task, "Ask it as a question")
    assert "APIs for" in question
    assert "Code to adapt for" in followed(client, question, "Find code to adapt")


@pytest.mark.parametrize("names", ["open dict", "json.load", "md5 hash", "k-means"])
def test_names_can_be_asked_as_a_question(client, names):
    question = followed(client, searched(client, names), "Ask it as a question")
    assert re.search("APIs for|No API answers", question)


def test_a_question_can_be_searched_as_names(client):
    names = followed(client, searched(client, "open load floor reader"), "Search these words as API names")
    assert "No function or class uses all of these together" in names


def test_a_method_that_is_only_called_on_unknown_receivers_has_possible_uses(client):
    uses = followed(client, searched(client, "put the parcel on the scales"), "2 possible uses")
    assert "parcel.weigh() * 2" in words(uses)
