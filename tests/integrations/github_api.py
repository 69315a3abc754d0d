"""The part of GitHub's REST API for issue comments, with its paging and its refusals."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

BOT = {"login": "github-actions[bot]", "type": "Bot"}
PERSON = {"login": "maintainer", "type": "User"}
STRANGER = {"login": "stranger", "type": "User"}
AUTHORS = {"workflow-token": BOT, "fork-token": BOT, "personal-token": PERSON}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}
NOT_FOUND = 404, {"message": "Not Found"}
TOO_LONG = 422, {"message": "Body is too long (maximum is 65536 characters)"}


class GitHub(HTTPServer):
    """Knows pull request 7 of acme/charts."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.comments = []
        self.writes = []
        self.is_down = False

    def add(self, user, body):
        self.comments.append({"id": 1000 + len(self.comments), "user": user, "body": body})
        return self.comments[-1]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.links = []
        status, answer = self.answer()
        self.send_response(status)
        if self.links:
            self.send_header("link", ", ".join(self.links))
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_GET

    def answer(self):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        if self.server.is_down:
            return 502, {"message": "Server Error"}
        if token not in AUTHORS:
            return 401, {"message": "Bad credentials"}
        if self.command != "GET":
            return self.write(token, url.path, json.loads(content)["body"])
        if url.path == "/user":
            return (200, PERSON) if token == "personal-token" else FORBIDDEN
        if re.fullmatch(r"/(repos/acme/charts|repositories/42)/issues/7/comments", url.path):
            return self.page({key: int(value) for key, [value] in parse_qs(url.query).items()})
        return NOT_FOUND

    def page(self, query):
        size, number = min(query.get("per_page", 30), 100), query.get("page", 1)
        last = -(-len(self.server.comments) // size)
        others = {"prev": number - 1, "first": 1} if number > 1 else {}
        others |= {"next": number + 1, "last": last} if number < last else {}
        # GitHub's links name the repository by its id.
        url = f"{self.server.url}/repositories/42/issues/7/comments?per_page={size}"
        self.links = [f'<{url}&page={page}>; rel="{name}"' for name, page in others.items()]
        return 200, self.server.comments[(number - 1) * size : number * size]

    def write(self, token, path, body):
        if token == "fork-token":
            return FORBIDDEN
        if len(body) > 65_536:
            return TOO_LONG
        self.server.writes.append(self.command)
        if (self.command, path) == ("POST", "/repos/acme/charts/issues/7/comments"):
            return 201, self.server.add(AUTHORS[token], body)
        for comment in self.server.comments:
            address = f"/repos/acme/charts/issues/comments/{comment['id']}"
            if (self.command, path) == ("PATCH", address):
                comment["body"] = body
                return 200, comment
        return NOT_FOUND

    def log_message(self, *_):
        pass
