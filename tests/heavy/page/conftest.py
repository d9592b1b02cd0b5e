"""Headless Chromium, with a microphone that hears eSpeak NG."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.voices.recordings import recording
from tests.web.browser import PHONE, Visitor
from tests.web.serving import ScriptedPageServer

# Made-up names for loopback: a page under one is not a secure context. No other name resolves.
_NAMES = "MAP homeassistant.local 127.0.0.1, MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# The page polls every second or two, and the tests need not wait for that.
_QUICK_POLLS = """
const wait = setTimeout;
window.setTimeout = (run, ms, ...rest) => wait(run, ms === 1000 || ms === 2000 ? ms / 5 : ms, ...rest);
"""


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    chromium = shutil.which("chromium")
    assert chromium, "Chromium is missing: run script/tools system"
    microphone = tmp_path_factory.mktemp("microphone") / "speech.wav"
    microphone.write_bytes(recording(times=2))
    expect.set_options(timeout=90_000)
    arguments = [
        f"--host-resolver-rules={_NAMES}",
        "--no-proxy-server",
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    ]
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=arguments) as launched,
    ):
        yield launched


@pytest.fixture(scope="package")
def scripted_server(tmp_path_factory):
    with ScriptedPageServer(tmp_path_factory.mktemp("data")) as server:
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def visit(browser):
    visitors = []

    def visit(url, script="", **options):
        visitors.append(
            Visitor(browser.new_page(**options), "hi" if options.get("locale") == "hi-IN" else "en")
        )
        visitors[-1].page.add_init_script(_QUICK_POLLS + script)
        if url:
            visitors[-1].page.goto(url)
            expect(visitors[-1].page.locator("#loading")).to_have_count(0)
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.page.close()
        assert visitor.errors == []


@pytest.fixture(params=["en-IN", "hi-IN"])
def on_phone(request, visit):
    """A visit at a phone's width, once in each language."""
    permissions = ["clipboard-read", "clipboard-write"]
    return lambda url: visit(url, viewport=PHONE, locale=request.param, permissions=permissions)


@pytest.fixture
def tidy_server(scripted_server):
    """The shared server, from which whatever a test saved is removed."""
    server = scripted_server.begin_test()
    yield server
    server.open_gate()
    server.post("pronunciations", source="", basedOn=server.get("pronunciations")["source"], empty=True)
    listing, library = server.get("announcements"), server.get("voices")
    for row in (*listing["announcements"], *listing["templates"], *listing["damaged"]):
        server.post("announcements/remove", id=row["id"])
    for trial in library["trials"]:
        server.post("voices/discard", name=trial["name"], trialId=trial["trialId"])
    for voice in library["voices"]:
        server.post("voices/remove", name=voice["name"])
    for sound in server.get("sounds")["sounds"]:
        if not sound["builtIn"]:
            server.post("sounds/remove", name=sound["name"])
