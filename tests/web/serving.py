"""The real server with its page, and a plain HTTP client for it."""

import http.client
import json
from dataclasses import dataclass

from tests.support.scripted import ScriptedServer
from tests.support.server import Server, wait_for
from wyoming_indic_tts.audio.pcm import to_wav

BOUNDARY = "a-line-that-no-test-recording-holds"


class Worded(str):
    """A message in a reply. It equals the log's English, and has `.code`, `.en` and `.hi`."""

    @classmethod
    def if_message(cls, fields):
        if "logged" not in fields:
            return fields
        message = cls(fields["logged"])
        vars(message).update(fields)
        return message


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body, object_hook=Worded.if_message)

    def refusal(self, status=400):
        assert self.status == status, self.body
        return self.json["error"]


class PageServer(Server):
    def __init__(self, data_dir, *options, port=0, **others):
        super().__init__(data_dir, "--web-uri", f"http://127.0.0.1:{port}", *options, **others)
        self.page_port = int(self.wait_for_log(r"The page is at http://127\.0\.0\.1:(\d+)/")[1])
        self.url = f"http://127.0.0.1:{self.page_port}/"

    def request(self, method, path, body=None, headers=None, source="127.0.0.1"):
        connection = http.client.HTTPConnection("127.0.0.1", self.page_port, source_address=(source, 0))
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, route):
        return self.request("GET", f"/api/{route}").json

    def post(self, route, **fields):
        return self.request("POST", f"/api/{route}", json.dumps(fields))

    def upload(self, audio, chunked=False, **fields):
        fields = {"language": "hi", "consent": "true"} | fields
        start = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
        head = "".join(f'{start}"{name}"\r\n\r\n{value}\r\n' for name, value in fields.items())
        parts = [
            f'{head}{start}"audio"; filename="a"\r\n\r\n'.encode(),
            audio,
            f"\r\n--{BOUNDARY}--\r\n".encode(),
        ]
        headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        return self.request("POST", "/api/voices/recorded", parts if chunked else b"".join(parts), headers)

    def as_home_assistant_gets(self, text, voice):
        return to_wav(self.say(text, voice).pcm)

    def own_voices(self):
        return {voice["name"]: voice for voice in self.get("voices")["voices"]}

    def wait_for_voice(self, name):
        wait_for(lambda: all(each["ready"] for each in self.own_voices()[name]["speakers"]), lambda: self.log)


class ScriptedPageServer(PageServer, ScriptedServer):
    pass
