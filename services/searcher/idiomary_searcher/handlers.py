"""SearcherService. Each RPC's message becomes the engine's request of that name."""

from dataclasses import dataclass

from google.protobuf.message import Message

from idiomary.engine.interface import Queries
from idiomary.rpc.convert import to_request
from idiomary.serving.access import Permissions


@dataclass(frozen=True)
class Searcher:
    engine: Queries

    def answer(self, message: Message, permissions: Permissions) -> object:
        return permissions.limit(self.engine).answer(to_request(message))

    search = uses = show = like = review = mine = ask = context = complete = profile = source = answer
