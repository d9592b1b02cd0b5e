"""Speak, the player and the page's frame in Chromium, with an engine that is slow on cue."""

import re

import pytest
import yaml
from playwright.sync_api import expect

from tests.web.browser import DISK_IS_FULL, PHONE
from tests.web.serving import ScriptedPageServer
from wyoming_indic_tts.web.speaking import LARGEST_WHOLE_REPLY

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}
SECTIONS = ("speak", "voices", "sounds", "pronunciations", "prepared", "status")


@pytest.fixture
def server(scripted_server):
    return scripted_server.begin_test()


def copied(user):
    return user.page.evaluate("navigator.clipboard.readText()")


def test_typing_listening_and_reloading(server, visit):
    user = visit(server.url)
    text = "25 मिनट <img src=x onerror=alert(1)> बाकी हैं।"
    user.choose(text, language="hi", speaker="mio-male", emotion="happy")
    expect(user.page.locator("#spoken")).to_contain_text("पच्चीस मिनट")
    heard = user.hears(user.button("Listen").click)
    assert heard == server.as_home_assistant_gets(text, "hi-mio-male-happy")
    expect(user.page.locator("#standby")).to_be_hidden()
    assert user.page.locator("main img, aside img").count() == 0

    user.page.reload()
    expect(user.page.locator("#text")).to_have_value(text)
    assert user.hears(user.button("Listen").click) == heard

    user.choose("دروازہ کھلا ہے۔", language="ur")
    expect(user.page.locator("#spoken p[lang=ur]")).to_have_css("direction", "rtl")
    expect(user.page.locator("#text")).to_have_css("direction", "rtl")


def test_the_preview_shows_delivery_and_only_the_emotions_that_are_heard(server, visit):
    user = visit(server.url)
    slow = '<prosody rate="70%" volume="-12dB">आग लगी है।</prosody>'
    user.choose(
        f'<urgent><chime/><chime name="gong"/>{slow} Please go out now.', language="hi", emotion="fear"
    )
    expect(user.page.locator("#spoken .tag")).to_have_text(
        [
            "Urgent: goes before other messages",
            "Sound: chime",
            "Fear",
            "Pace 0.7×",
            "Volume -12 dB",
            "English",  # which has no tag for fear
        ]
    )
    expect(user.page.locator("#spoken .warning")).to_contain_text("gong")


def test_what_is_copied_is_the_present_text_and_is_copied_within_the_click(server, visit):
    # Safari refuses a copy once the click's own handlers have returned.
    as_safari = """
    const write = navigator.clipboard.writeText.bind(navigator.clipboard);
    navigator.clipboard.writeText = (text) => window.event?.type === "click" ? write(text) : Promise.reject();
    document.execCommand = () => false;
    """
    user = visit(server.url, as_safari, **CLIPBOARD)
    user.choose("पहला", language="hi")
    with user.failing("spoken-form"):
        for text in ("0891", "12:30", "on", 'a: "b" #1\n- \\n\u2028\x7f 😀', "{{ x {% y {#"):
            user.choose(text)
            user.does_not_see("Copied.")
            user.button("Copy YAML").click()
            user.is_told("Copied.")
            action = yaml.safe_load(copied(user))
            assert (action["data"]["language"], action["data"]["options"]) == (
                "hi",
                {"voice": "hi-mio-female"},
            )
            assert re.search(r'^  message: ".*"$', copied(user), re.MULTILINE)
            assert action["data"]["message"].replace("{{ '{' }}", "{") == text
        user.sees(DISK_IS_FULL)
    expect(user.page.locator("#spoken p[lang]")).not_to_have_count(0)

    before = copied(user)
    user.choose(" ")
    user.button("Copy YAML").click()
    user.is_told("nothing to say")
    user.choose("दूसरा")
    user.page.evaluate("navigator.clipboard.writeText = () => Promise.reject(); 0")
    user.button("Copy YAML").click()
    user.is_told("did not allow copying")
    assert copied(user) == before


def test_listening_shows_progress_and_can_be_stopped_replaced_and_closed(server, visit):
    user = visit(server.url)
    player = user.page.get_by_role("complementary", name="Player")
    user.choose("This sentence comes first. Then the gate is shut.")
    user.button("Listen").click()
    expect(player.get_by_role("progressbar", name=re.compile(r"Made so far: [\d.]+ sec"))).to_be_visible()
    server.wait_for_engine("Then the gate is shut.")
    user.button("Stop").click()
    expect(player).to_be_hidden()
    expect(user.button("Listen")).to_be_focused()
    server.wait_for_engine("Then the gate is shut.", "cancelled")

    user.choose("Another gate is shut.")
    user.button("Listen").click()
    server.wait_for_engine("Another gate is shut.")
    user.choose("This one replaces it.")
    assert user.hears(user.button("Listen").click) == server.as_home_assistant_gets(
        "This one replaces it.", None
    )
    server.wait_for_engine("Another gate is shut.", "cancelled")
    user.button("Close the player").click()
    expect(player).to_be_hidden()
    expect(user.page.locator("#audio")).to_have_js_property("paused", True)
    expect(user.page.locator(".outcome")).to_have_count(0)

    for nothing, why in (
        ("", "nothing to say"),
        ("… <break/>", "nothing to say"),
        ('<chime name="gong"/>', "gong"),
    ):
        user.choose(nothing)
        user.button("Listen").click()
        user.is_told(why)
        expect(player).to_be_hidden()


def test_a_clip_that_is_sent_as_it_is_made_downloads_as_a_whole_file(server, visit):
    user = visit(server.url)
    text = "This sentence is said again and again until the clip is over three minutes long. " * 60
    user.choose(text)
    heard = user.hears(user.button("Listen").click)
    assert len(heard) > LARGEST_WHOLE_REPLY
    assert hash(heard) == hash(server.as_home_assistant_gets(text, None))


def test_by_keyboard_alone(server, visit):
    user = visit(server.url)
    expect(user.page.locator("#spoken p").first).to_be_visible()
    stops = []
    while len(stops) < 20 and "listen" not in stops:
        user.page.keyboard.press("Tab")
        stops.append(user.page.evaluate("document.activeElement.id"))
    assert " ".join(stops).endswith("language speaker emotion text chime rate volume urgent listen")
    assert user.hears(lambda: user.page.keyboard.press("Enter")).startswith(b"RIFF")
    user.page.keyboard.press("Escape")
    expect(user.page.locator("#player")).to_be_hidden()

    user.page.get_by_role("link", name="Voices").press("Enter")
    user.button("Record").focus()
    user.page.keyboard.press("Tab")
    with user.page.expect_file_chooser():
        expect(user.page.locator("#upload")).to_be_focused()
        user.page.keyboard.press("Space")


@pytest.mark.parametrize("locale", ["en-IN", "hi-IN"])
def test_a_phone_with_large_text_reaches_everything(server, visit, locale):
    user = visit(server.url, viewport=PHONE, locale=locale, **CLIPBOARD)
    user.page.context.new_cdp_session(user.page).send("Page.setFontSizes", {"fontSizes": {"standard": 28}})
    expect(user.page.locator("html")).to_have_css("font-size", "28px")
    user.choose("A message that is much wider than a phone, so that its line of YAML has to wrap.")
    user.hears(user.page.locator("#listen").click)
    user.page.locator("#copy").click()
    user.is_told(re.compile("Copied|कॉपी हो गया"))
    assert user.page.locator("#yaml").evaluate("yaml => yaml.scrollWidth <= yaml.clientWidth")
    user.page.locator("#close").click()
    for section in SECTIONS:
        user.page.evaluate("scrollTo(0, 0)")
        tab = user.page.locator(f"nav a[href='#{section}']")
        expect(tab).to_be_in_viewport(ratio=0.99)
        tab.click()
        expect(user.page.locator(f"[data-view={section}] .rows > li").first).to_be_visible()
        assert user.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_language_follows_the_browser_until_it_is_switched(server, visit):
    expect(visit(server.url, locale="ta-IN").page.locator("html")).to_have_attribute("lang", "en")
    user = visit(server.url, locale="hi-IN")
    user.choose("<chime/>")
    user.sees("घंटी: chime")
    assert "तमिल · தமிழ்" in user.page.locator("#language option").all_text_contents()
    user.page.get_by_label("इस पेज की भाषा").select_option("en")
    user.sees("Sound: chime")
    expect(user.page.locator("#text")).to_have_value("<chime/>")
    user.page.reload()
    user.sees("Try a voice")


def test_the_page_recovers_from_a_restart(tmp_path, visit):
    with ScriptedPageServer(tmp_path) as first:
        user = visit(first.url)
        user.choose("Before.")
        expect(user.page.locator("#spoken")).to_have_text("Before.")
    user.choose("It is 5 degrees.")
    user.button("Listen").click()
    user.is_told("The server does not answer")
    user.page.get_by_role("link", name="Status").click()
    user.sees("The server does not answer")
    user.does_not_see("Everything is ready")
    user.go("Speak")
    user.button("Listen").click()
    with ScriptedPageServer(tmp_path, port=first.page_port):
        expect(user.page.locator("#spoken")).to_have_text("It is five degrees.")
        user.does_not_see("The server does not answer")
