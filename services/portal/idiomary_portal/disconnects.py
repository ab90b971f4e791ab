"""Cancel a request's work when its client hangs up, which an ASGI app learns only by listening."""

import asyncio
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from idiomary import deadlines


@dataclass
class CancelOnDisconnect:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        deadline, messages = deadlines.current(), asyncio.Queue[Message](1)

        async def listen() -> None:
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    deadline.cancel()
                await messages.put(message)

        listener = asyncio.create_task(listen())
        try:
            return await self.app(scope, messages.get, send)
        finally:
            listener.cancel()
