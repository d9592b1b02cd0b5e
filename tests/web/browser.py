"""A visitor to the page, and a stand-in for Home Assistant's ingress."""

import http.server
import json
import re
import threading
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.paths import ROOT

INGRESS_PATH = "/api/hassio_ingress/token"
DISK_IS_FULL = "The disk is full."
PHONE = {"width": 360, "height": 740}


WORDS = {
    file.stem: json.loads(file.read_bytes()) for file in ROOT.glob("wyoming_indic_tts/web/static/words/*")
}
# What stays in Latin letters in Hindi: products, units, ids and tags.
_NOT_ENGLISH = re.compile(
    r"Home Assistant|Indic.(Mio|TTS)|OmniVoice|eSpeak NG|Piper|Hugging Face|Developer tools|Wyoming( Protocol)?"
    r"|\b([A-Z][A-Z\d]+|[kMG]B|dB|am|pm|int[48]|Ogg|WebM)\b|\S+[-_./]\S+|“[^”]*”"
)


class Visitor:
    """Uses the page by its visible words, as a person would."""

    def __init__(self, page, language="en"):
        self.page = page
        self.language = language
        self.errors = []
        self.dialog = page.get_by_role("dialog").last
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: "Security Policy" in line.text and self.errors.append(line.text))

    def word(self, key, **values):
        """The page's words in the visitor's language."""
        return re.sub(r"\{(\w+)\}", lambda blank: str(values.get(blank[1], "")), WORDS[self.language][key])

    def press(self, key, within=None):
        self.button(self.word(key), within).click()

    def understands(self, selector):
        """What is shown there has no flag or path, no English in Hindi, and fits a phone."""
        texts = self.page.locator(selector).filter(visible=True)
        expect(texts.first).to_be_visible()
        for text in texts.all_inner_texts():
            assert not re.search(r"--[a-z]|(^|\s)/\w|undefined|\[object|\{[a-z_]+\}", text), text
            assert self.language == "en" or not re.search("[A-Za-z]{2}", _NOT_ENGLISH.sub("", text)), text
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def go(self, section):
        name = self.word(f"nav.{section.lower()}")
        self.page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()
        expect(self.page.locator(f"[data-view={section.lower()}]")).to_be_visible()

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def answer(self, name):
        self.button(name, self.dialog).click()

    def row(self, text, rows=".rows"):
        return self.page.locator(f"{rows} > li").filter(has_text=text, visible=True)

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def does_not_see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True)).to_have_count(0)

    def is_told(self, text):
        """The message is on the screen, whole and uncovered, without scrolling."""
        message = self.page.locator(".outcome").filter(has_text=text)
        expect(message).to_be_in_viewport(ratio=0.99)
        assert message.evaluate(
            """message => {
                const { x, top, bottom } = message.getBoundingClientRect();
                return [top + 2, bottom - 2].every((y) => document.elementFromPoint(x + 20, y) === message);
            }"""
        )

    def choose(self, text, **choices):
        expect(self.page.locator("#language")).not_to_have_value("")
        for name, value in choices.items():
            self.page.locator(f"#{name}").select_option(value)
        self.page.locator("#text").fill(text)

    def hears(self, act):
        """Do something that plays a clip, and return the file that Download then gives."""
        audio = self.page.locator("#audio")
        before = audio.evaluate("audio => audio.src")
        act()
        expect(audio).not_to_have_js_property("src", before)
        expect(audio).to_have_js_property("readyState", 4)
        with self.page.expect_download() as download:
            self.page.locator("#download").click()
        return download.value.path().read_bytes()

    def add_voice(self, name, audio=None, transcript=""):
        """It is then on trial."""
        form = self.page.locator("#record-form")
        if audio:
            form.get_by_label(self.word("common.choose-file")).set_input_files(as_file(audio))
        form.get_by_label(self.word("common.name")).fill(name)
        form.get_by_label(self.word("record.transcript")).fill(transcript)
        form.get_by_label(self.word("record.consent")).check()
        self.press("record.add")

    @contextmanager
    def holding(self, route):
        """Requests to the route reach the server only when this ends."""
        held = []
        self.page.route(f"**/api/{route}", lambda call: held.append(call))
        yield
        self.page.evaluate("0")  # lets Playwright hand over what it has intercepted
        assert held
        for call in held:
            call.continue_()
        self.page.unroute(f"**/api/{route}")

    @contextmanager
    def failing(self, route):
        """Within this, the route answers as it does when the disk is full."""
        self.page.route(
            f"**/api/{route}", lambda call: call.fulfill(status=503, json={"error": DISK_IS_FULL})
        )
        yield
        self.page.unroute(f"**/api/{route}")


def as_file(content, name="note"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


@contextmanager
def serving(answer):
    """A site on loopback. `answer(handler)` gives the status, headers and body."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def respond(self):
            status, headers, body = answer(self)
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = respond

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield site.server_port
        finally:
            site.shutdown()


def ingress(server):
    """Does to requests and replies what Home Assistant's core and Supervisor do."""

    def answer(handler):
        if not handler.path.startswith(f"{INGRESS_PATH}/"):
            return 404, {}, b""
        headers = {**handler.headers, "X-Ingress-Path": INGRESS_PATH}
        length = int(headers.pop("Content-Length", 0))
        chunks = [handler.rfile.read(length)] if length else None
        reply = server.request(handler.command, handler.path.removeprefix(INGRESS_PATH), chunks, headers)
        without_charset = {"Content-Type": reply.headers.get_content_type()}
        return (
            reply.status,
            {**reply.headers, **without_charset, "Referrer-Policy": "no-referrer"},
            reply.body,
        )

    return serving(answer)
