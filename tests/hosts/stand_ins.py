"""Local stand-ins for GitHub Enterprise Server and GitLab, written from their API documentation.

Each serves the few routes that discovery uses, and real repositories over git's HTTP protocol.
"""

import json
import os
import re
import subprocess
import threading
from base64 import b64decode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode

from tests.hosts.repositories import commit_to

TOKEN = "made-up-token-0123456789"


class StandIn(ThreadingHTTPServer):
    page_size = 2  # Hosts give fewer than are asked for, if they like.
    request_queue_size = 64

    def __init__(self, folder, base=""):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.base = folder, base
        self.origin = self.advertised = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + base
        self.repositories = {}  # by path
        self.requests = []  # each one's address and Authorization header
        self.fetched = []  # the paths of the repositories that sent a pack
        self.intercept = lambda address: None  # may give a status, headers and a body in place of the usual

    def push(self, path, files, *, branch="main", **facts):
        self.repositories.setdefault(path, {"fork": False, "archived": False, "private": True}).update(facts)
        commit_to(self.folder / f"{path}.git", files, branch)

    def answer(self, route, query, is_known):
        visible = [path for path, facts in self.repositories.items() if is_known or not facts["private"]]
        if match := re.fullmatch(self.single, route):
            path = unquote(match[1])
            return (200, {}, self.entry(path)) if path in visible else (404, {}, {"message": "Not Found"})
        if not (match := re.fullmatch(self.listing, route)):
            return 404, {}, {"message": "Not Found"}
        paths = [path for path in visible if self.is_listed(path, unquote(match[1]), query)]
        end = (page := int(query.get("page", 1))) * self.page_size
        address = f"{self.advertised}{self.base}{route}"
        links = [f'<{address}?{urlencode(query | {"page": 1})}>; rel="first"']
        if end < len(paths):
            links.append(f'<{address}?{urlencode(query | {"page": page + 1})}>; rel="next"')
        return 200, {"Link": ", ".join(links)}, list(map(self.entry, paths[end - self.page_size : end]))


class GitHub(StandIn):
    kind = "github"
    listing, single = r"/api/v3/orgs/([^/]+)/repos", r"/api/v3/repos/([^/]+/[^/]+)"

    def is_listed(self, path, organisation, query):
        return path.lower().startswith(f"{organisation.lower()}/")

    def entry(self, path):
        return self.repositories[path] | {
            "name": path.rpartition("/")[2],
            "full_name": path,
            "html_url": f"{self.advertised}{self.base}/{path}",
            "clone_url": f"{self.advertised}{self.base}/{path}.git",
        }


class GitLab(StandIn):
    kind = "gitlab"
    listing, single = r"/api/v4/groups/([^/]+)/projects", r"/api/v4/projects/([^/]+)"

    def is_listed(self, path, group, query):
        namespace = path.rpartition("/")[0].lower()
        is_below = namespace.startswith(f"{group.lower()}/") and query.get("include_subgroups") == "true"
        return namespace == group.lower() or is_below

    def entry(self, path):
        facts = self.repositories[path]
        return ({"forked_from_project": {"id": 1}} if facts["fork"] else {}) | {
            "path": path.rpartition("/")[2],
            "path_with_namespace": path,
            "archived": facts["archived"],
            "repository_access_level": "disabled" if facts.get("disabled") else "enabled",
            "web_url": f"{self.advertised}{self.base}/{path}",
            "http_url_to_repo": f"{self.advertised}{self.base}/{path}.git",
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, given = self.server, self.headers.get("Authorization", "")
        host.requests.append((self.path, given))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route, _, query = self.path.removeprefix(host.base).partition("?")
        if reply := host.intercept(self.path):
            return self.reply(*reply)
        if match := re.fullmatch(r"/(.+?)(?:\.git)?/(info/refs|git-upload-pack)", route):
            return self.serve_git(*match.groups(), query, given, body)
        if given not in ("", f"Bearer {TOKEN}"):
            return self.reply(401, {}, {"message": f"Bad credentials: {given}"})
        return self.reply(*host.answer(route, dict(parse_qsl(query)), bool(given)))

    do_POST = do_GET

    def serve_git(self, path, action, query, given, body):
        host = self.server
        password = b64decode(given.removeprefix("Basic ")).decode().partition(":")[2]
        if path not in host.repositories:
            return self.reply(404, {}, "")
        if host.repositories[path]["private"] and password != TOKEN:
            return self.reply(401, {"WWW-Authenticate": "Basic"}, "")
        request = {
            "GIT_PROJECT_ROOT": str(host.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": f"/{path}.git/{action}",
            "QUERY_STRING": query,
        }
        reply = subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | request)
        if b"PACK" in reply:
            host.fetched.append(path)
        length = len(reply.partition(b"\r\n\r\n")[2])
        return self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n" % length + reply)

    def reply(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(host):
    with host:
        threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
        yield host
        host.shutdown()
