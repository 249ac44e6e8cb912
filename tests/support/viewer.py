"""A running `trowel view`, and ways to ask it."""

import http.client
import io
import json
import signal
import subprocess
from contextlib import closing
from urllib.parse import urlencode, urlsplit

from support import TROWEL, TrowelTest


class Server:
    def __init__(self, *arguments, **options):
        self.process = subprocess.Popen([TROWEL, "view", *map(str, arguments)], encoding="utf-8",
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.first_line = self.process.stdout.readline().rstrip("\n")
        is_json = "--json" in arguments
        self.url = urlsplit(json.loads(self.first_line)["url"] if is_json else self.first_line)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        _, errors = self.process.communicate(timeout=60)
        assert self.process.returncode == 0 and "Sanitizer" not in errors, errors

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.url.port, timeout=60))

    def send(self, target, method="GET", body=None, headers={}):
        with self.connect() as connection:
            connection.request(method, target, body, headers)
            response = connection.getresponse()
            response.data = response.read()
            return response

    def get(self, route, status=200, recipe=None, **query):
        response = self.send(f"{self.url.path}api/{route}?{urlencode(query)}",
                             "GET" if recipe is None else "POST", recipe)
        assert response.status == status, (response.status, response.data[:500])
        return response

    def lines(self, route, status=200, **query):
        lines = map(json.loads, self.get(route, status, **query).data.splitlines())
        return [line for line in lines if line["type"] != "progress"]

    def files(self, route, **query):
        """The name and the bytes of each file in the answer."""
        stream = io.BytesIO(self.get(route, **query).data)
        return [(line["file"], stream.read(line["size"]))
                for line in map(json.loads, stream) if line["type"] == "output"]

    def picture(self, route, **query):
        response = self.get(route, **query)
        assert response.getheader("Content-Type") == "image/png"
        return io.BytesIO(response.data)


class ViewTest(TrowelTest):
    def view(self, *arguments):
        server = Server(*arguments, "--no-open", cwd=self.folder)
        self.addCleanup(server.stop)
        return server
