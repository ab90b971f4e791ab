import socket
import threading

import pytest
import uvicorn
from idiomary_portal.disconnects import CancelOnDisconnect
from idiomary_portal.guard import Guard
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from idiomary import deadlines


@pytest.mark.parametrize("request_line", [b"GET / HTTP/1.1", b"POST / HTTP/1.1"])
def test_hanging_up_cancels_the_work(request_line):
    started, cancelled = threading.Event(), threading.Event()

    def page(_):
        with deadlines.current().cancelling(cancelled.set):
            started.set()
            cancelled.wait(30)
        return Response()

    pages = Starlette(routes=[Route("/", page, methods=["GET", "POST"])])
    app = Guard(CancelOnDisconnect(pages), (), 60, is_ready=lambda: True, sign_on=None)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with socket.create_connection(listener.getsockname()) as client:
                client.sendall(request_line + b"\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}")
                assert started.wait(30)
                assert not cancelled.is_set()
            assert cancelled.wait(20)
        finally:
            server.should_exit = True
            thread.join()
