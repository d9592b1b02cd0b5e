"""What was found in Home Assistant, on a phone and in each language."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.home_assistant_fake import FakeHomeAssistant, speak
from tests.web.serving import ScriptedPageServer

VOICE = "en-mio-female"
DOOR = "Someone is at the door."


@pytest.fixture(scope="module")
def home():
    with FakeHomeAssistant() as home:
        home.set_state("input_select.room", "hall", options=["hall", "porch"])
        home.set_state("sensor.news", "Rain is on its way")
        home.automate("<b>घंटी</b>", speak(DOOR, VOICE))
        home.automate("समाचार", speak("Good morning. {{ states('sensor.news') }}", VOICE))
        yield home


@pytest.fixture(scope="module")
def server(home, tmp_path_factory):
    connection = ("--home-assistant-url", home.url, "--home-assistant-token", home.token)
    with ScriptedPageServer(tmp_path_factory.mktemp("home"), *connection) as server:
        yield server
    assert "Traceback" not in server.log


def test_found_messages_are_counted_explained_heard_and_retaken(home, server, on_phone):
    user = on_phone(f"{server.url}#prepared")
    summary = user.page.locator("#found-summary")
    user.sees(user.word("home.connected"))
    door, news = user.row("<b>घंटी</b>", "#found"), user.row("समाचार", "#found")
    expect(door).to_contain_text(user.word("found.ready", done=1, total=1))
    expect(news).to_contain_text(user.word("found.partly"))
    expect(news).to_contain_text(user.word("found.sentences-ready", done=1, total=1))

    server.begin_test()
    home.automate("फाटक", speak(f"The gate is open in {user.language}.", VOICE))
    expect(summary.get_by_role("progressbar")).to_be_visible()
    expect(summary).to_contain_text(user.word("found.summary", done=1, total=2))
    user.understands("#connection, #found-summary, #found .hint, #found .tag")
    server.open_gate()
    expect(summary).to_contain_text(user.word("found.summary", done=2, total=2))

    first = user.hears(user.button(user.word("common.listen"), door).click)
    assert first == server.as_home_assistant_gets(DOOR, VOICE)
    user.press("found.takes", door)
    retake = user.button(user.word("common.another-take"), user.page.locator("#variant-list"))
    assert first != user.hears(retake.click) == server.as_home_assistant_gets(DOOR, VOICE)
    expect(user.page.locator("#at-once")).to_contain_text("(100%)")
    assert home.token not in str([server.get("status"), server.get("announcements")])


def test_a_line_of_home_assistants_template_language_is_previewed_and_prepared(server, on_phone):
    user = on_phone(server.url)
    user.choose("The light is on in the {{ states('input_select.room') }}.")
    user.sees(user.word("preview.sentences", count=2))
    heard = user.hears(user.page.locator("#listen").click)
    assert heard == server.as_home_assistant_gets("The light is on in the hall.", VOICE)
    user.press("speak.prepare")
    user.is_told(user.word("speak.prepared"))
    user.go("Prepared")
    progress = user.word("template.progress", done=2, total=2).rstrip(" ,.।")
    expect(user.row("The light is on", "#announcements")).to_contain_text(progress)


def test_a_large_home_draws_only_the_automations_that_are_opened(server, on_phone):
    message = {"voice": VOICE, "ready": 1, "total": 1, "state": "ready", "reason": None, "problem": None}
    found = [message | {"id": f"m{n}", "source": f"कमरा {n // 10}", "text": f"संदेश {n}"} for n in range(520)]
    for row in found[410:]:
        row |= {"ready": 0, "state": "preparing"}
    listing = server.get("announcements") | {"found": found, "foundSecondsLeft": 600}
    user = on_phone(None)
    user.page.route("**/api/announcements", lambda call: call.fulfill(json=listing))
    user.page.goto(f"{server.url}#prepared")
    user.sees(re.compile(re.escape(user.word("found.summary", done=410, total=520)) + ".* 10 "))
    expect(user.page.locator("#found .large")).to_have_count(0)
    user.page.get_by_role("heading", name="कमरा 7", exact=True).click()
    expect(user.page.locator("#found .large")).to_have_text([f"संदेश {n}" for n in range(70, 80)])


def test_a_lost_connection_is_told_and_what_is_ready_stays(home, server, on_phone):
    user = on_phone(f"{server.url}#prepared")
    user.sees(DOOR)
    home.__exit__()
    try:
        user.sees(user.word("home.unreachable"))
        user.sees(DOOR)
        user.go("Status")
        user.sees(user.word("verdict.warning"))
        user.understands("#verdict")
    finally:
        home.__enter__()
    user.sees(user.word("home.connected"))
