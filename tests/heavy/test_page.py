"""The page's flows in headless Chromium, against the real server on twins."""

import re
import shutil

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tests.support.home_assistant import home_assistant  # noqa: F401
from tests.support.server import wait_for
from tests.voices.recordings import WORDS, as_wav, encoded, recording, speech
from tests.web.browser import INGRESS_PATH, Visitor, ingress, launch, serving
from tests.web.serving import PageServer
from wyoming_indic_tts.audio.pcm import to_wav
from wyoming_indic_tts.audio.recording import decode
from wyoming_indic_tts.audio.speech_check import sounds_like_speech

PHONE = {"width": 360, "height": 740}
TEXT = "खाना तैयार है।"


@pytest.fixture(scope="module")
def server(tiny_twins, tmp_path_factory):
    data_dir = shutil.copytree(tiny_twins, tmp_path_factory.mktemp("page") / "data")
    with PageServer(data_dir, "--omnivoice-steps", 4) as server:
        yield server.wait_until_ready().wait_until_ready("hi-mio-male")
    assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    microphone = tmp_path_factory.mktemp("microphone") / "speech.wav"
    microphone.write_bytes(recording(times=2))
    with sync_playwright() as playwright, launch(playwright, microphone) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    visitors = []

    def visit(url, **options):
        visitors.append(Visitor(browser.new_page(**options)))
        visitors[-1].page.goto(url)
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.page.close()
        assert visitor.errors == []


def as_home_assistant_gets(server, text, voice):
    return to_wav(server.say(text, voice).pcm)


def test_typing_listening_and_copying(server, visit):
    user = visit(server.url, permissions=["clipboard-read", "clipboard-write"])
    text = "25 मिनट <img src=x onerror=alert(1)> बाकी हैं।"
    user.choose(text, language="hi", speaker="mio-male", emotion="happy")
    expect(user.page.locator("#spoken")).to_contain_text("पच्चीस मिनट")
    assert user.hears(user.button("Listen").click) == as_home_assistant_gets(
        server, text, "hi-mio-male-happy"
    )
    expect(user.page.locator("#standby")).to_be_hidden()
    user.button("Copy YAML").click()
    user.sees("Copied.")
    action = yaml.safe_load(user.page.evaluate("navigator.clipboard.readText()"))
    assert (action["data"]["message"], action["data"]["options"]) == (text, {"voice": "hi-mio-male-happy"})
    assert user.page.locator("main img, aside img").count() == 0

    user.choose("دروازہ کھلا ہے۔", language="ur")
    expect(user.page.locator("#spoken p[lang=ur]")).to_have_css("direction", "rtl")
    expect(user.page.locator("#text")).to_have_css("direction", "rtl")


def test_by_keyboard_alone(server, visit):
    user = visit(server.url)
    expect(user.page.locator("#spoken p").first).to_be_visible()
    stops = []
    # Five links come first and, if the standby spoke while the server warmed up, the button of its advice.
    while len(stops) < 11 and "listen" not in stops:
        user.page.keyboard.press("Tab")
        stops.append(user.page.evaluate("document.activeElement.id"))
    assert stops[-5:] == ["language", "speaker", "emotion", "text", "listen"]
    assert user.hears(lambda: user.page.keyboard.press("Enter")).startswith(b"RIFF")

    user.page.get_by_role("link", name="Voices").press("Enter")
    user.button("Record").focus()
    user.page.keyboard.press("Tab")
    with user.page.expect_file_chooser():
        expect(user.page.get_by_label("Choose a file")).to_be_focused()
        user.page.keyboard.press("Space")


def test_recording_with_the_microphone_then_keeping_and_deleting(server, visit):
    user = visit(f"{server.url}#voices")
    user.button("Record").click()
    user.page.get_by_role("button", name=re.compile(r"Stop \(([3-9]|\d\d) s")).click()
    user.add_voice("दादी माँ", transcript=WORDS)
    row = user.row("दादी माँ")
    assert sounds_like_speech(decode(user.hears(user.button("Recording", row).click)))
    for label in ("Indic-Mio", "OmniVoice"):
        assert user.hears(user.button(f"Listen to {label}: दादी माँ").click).startswith(b"RIFF")
    user.button("Keep", row).click()
    user.sees("Kept दादी माँ")

    user.go("Speak")
    user.choose("வணக்கம்.", language="ta", speaker="mio-दादी_माँ", emotion="sad")
    heard = user.hears(user.button("Listen").click)
    assert heard == as_home_assistant_gets(server, "வணக்கம்.", "ta-mio-दादी_माँ-sad")

    user.go("Voices")
    user.button("Delete", row).click()
    user.sees("Deleted दादी माँ")
    assert not (server.data_dir / "voices" / "दादी_माँ").exists()


def test_on_plain_http_under_ingress_on_a_phone(server, visit):
    with ingress(server) as port:
        user = visit(f"http://homeassistant.local:{port}{INGRESS_PATH}/", viewport=PHONE, color_scheme="dark")
        assert user.page.evaluate("isSecureContext") is False
        user.button("Copy YAML").click()
        user.sees("Copied.")
        user.go("Voices")
        user.sees("this page is on plain HTTP")
        expect(user.button("Record")).to_be_hidden()

        user.add_voice("Ravi", as_wav(np.zeros(72_000)))
        user.sees("The recording is silent")
        memo = {"name": "memo.m4a", "mimeType": "audio/mp4", "buffer": encoded(speech(), "m4a")}
        user.page.get_by_label("Use the phone's recorder").set_input_files(memo)
        user.add_voice("Ravi")
        first = user.hears(user.button("Listen to Indic-Mio: Ravi").click)

        user.add_voice("RAVI", recording("hi+f3"))
        assert user.hears(user.button("Listen to Indic-Mio: RAVI").click) != first
        user.sees("mio-ravi changed")
        user.button("Done").click()
        expect(user.page.get_by_text("tts.clear_cache")).to_have_count(0)
        for section in ("Speak", "Voices", "Pronunciations", "Prepared", "Status"):
            user.go(section)
            assert user.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_designing_a_voice_and_trying_another_take(server, visit):
    user = visit(f"{server.url}#voices")
    form, row = user.page.locator("#design-form"), user.row("Nani")
    form.get_by_label("Gender").select_option("female")
    form.get_by_role("combobox", name="Age", exact=True).select_option("elderly")
    form.get_by_label("Name").fill("Nani")
    user.button("Design voice").click()
    first = user.hears(user.button("Listen to OmniVoice: Nani").click)
    expect(row).to_contain_text("female, elderly. Take 1")
    assert user.hears(user.button("Another take", row).click) != first
    assert user.hears(user.button("Previous take", row).click) == first
    with user.page.expect_response("**/api/voices/adjust"):
        row.get_by_label("Pace").select_option("0.5")
    assert len(user.hears(user.button("Listen to OmniVoice: Nani").click)) > len(first)


def test_editing_pronunciations(server, visit):
    user = visit(f"{server.url}#pronunciations")
    form, editor = user.page.locator("#spelling-form"), user.page.locator("#pronunciations")
    form.get_by_label("Language").select_option("hi")
    form.get_by_label("Written").fill("Xiaomi, Inc")
    form.get_by_label("Spoken").fill("शाओमी")
    user.button("Add").click()
    user.sees("Pronunciations in use: 1.")
    editor.fill(f"{editor.input_value()}no spelling\n")
    user.button("Save").click()
    user.sees("Lines skipped: 1.")
    user.go("Speak")
    user.choose("Xiaomi, Inc का पंखा")
    expect(user.page.locator("#spoken")).to_contain_text("शाओमी का पंखा")


def test_another_take_of_an_announcement_is_the_one_that_home_assistant_gets(server, visit):
    user = visit(server.url)
    user.choose(TEXT, language="hi")
    user.button("Prepare ahead of time").click()
    user.sees("It is ready")
    user.go("Prepared")
    row = user.row(TEXT)
    first = user.hears(user.button("Listen", row).click)
    second = user.hears(user.button("Another take", row).click)
    expect(row).to_contain_text("Take 2")
    assert first != second == as_home_assistant_gets(server, TEXT, "hi-mio-female")
    user.button("Delete", row).click()
    user.sees("None yet")


def test_status_shows_the_standby_the_speed_and_the_checks(tmp_path, visit):
    with PageServer(tmp_path, "--engine", "indic-mio", "--engine", "espeak") as without_models:
        user = visit(without_models.url)
        user.choose(TEXT, language="hi")
        user.hears(user.button("Listen").click)
        user.sees("This is the standby voice")
        user.go("Status")
        user.sees(f"The standby voice has spoken. {without_models.get('status')['standby_reason']}")
        expect(user.page.locator("#speeds")).to_contain_text("eSpeak NG")
        user.button("Run the checks").click()
        findings = wait_for(lambda: without_models.get("status")["doctor"]["findings"])
        names = user.page.locator("#findings strong")
        expect(names).to_have_count(len(findings))
        assert set(names.all_text_contents()) == {each["name"] for each in findings}
        expect(user.page.locator("#findings .tag").first).not_to_have_text("OK")

        # A twin is built before a page could show it, so this one reply is the test's own.
        status = without_models.get("status") | {"tasks": [{"task": "Downloading", "done": 3, "total": 8}]}
        user.page.route("**/api/status", lambda route: route.fulfill(json=status))
        expect(user.page.get_by_role("progressbar", name="Downloading (37%)")).to_be_visible()
        user.page.unroute("**/api/status")
    user.sees("The server does not answer")


def test_another_site_can_neither_read_nor_change_anything(server, visit):
    server.upload(recording(), name="Private")
    remove = '{method: "POST", mode: "no-cors", body: `{"name": "Private"}`}'
    with serving(lambda _: (200, {"Content-Type": "text/html"}, b"<p>Another site")) as port:
        page = visit(f"http://other.test:{port}/").page
        for target in (server.url, f"http://homeassistant.local:{server.page_port}/"):
            read = f"fetch('{target}api/voices').then(reply => reply.text(), () => 'refused')"
            assert page.evaluate(read) == "refused"
            page.evaluate(f"fetch('{target}api/voices/remove', {remove}).catch(() => {{}})")
    page.goto(f"http://rebound.test:{server.page_port}/")
    assert page.evaluate("fetch('api/voices').then(reply => reply.status)") == 403
    assert page.evaluate(f"fetch('api/voices/remove', {remove}).then(reply => reply.status)") == 403
    assert "Private" in server.own_voices()


def test_a_voice_added_on_the_page_reaches_home_assistant_at_its_next_poll(server, visit, home_assistant):  # noqa: F811
    with home_assistant.connected(server.port) as entity:
        assert "ta-mio-meera-happy" not in home_assistant.voices(entity)["ta"]
        user = visit(f"{server.url}#voices")
        for name, speaker in (("Meera", "hi+f3"), ("Mohan", "hi")):
            user.add_voice(name, encoded(speech(speaker), "ogg"))
            expect(user.row(name).get_by_text("Ready", exact=True)).to_be_visible()
        home_assistant.poll(entity)
        assert home_assistant.voices(entity)["ta"]["ta-mio-meera-happy"] == "Indic-Mio: Meera (happy)"

        logged = len(server.log)
        clips = []
        for name in ("meera", "mohan"):
            copied = server.post("spoken-form", text="खाना {{ तैयार {% है।", voice=f"hi-mio-{name}").json[
                "yaml"
            ]
            copied = copied.replace("media_player.your_speaker", "media_player.stand_in")
            home_assistant.call("begin_actions", actions=[yaml.safe_load(copied)])
            clips.append(home_assistant.finish().assert_audible().samples[:12_000])
        assert server.stood_in(logged) == []
        assert not np.allclose(*clips, atol=0.01)
