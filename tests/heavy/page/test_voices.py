"""A household's voices, presets and sounds in Chromium, against the real server on twins."""

import re
import shutil

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

from tests.support.home_assistant import home_assistant  # noqa: F401
from tests.voices.recordings import WORDS, as_wav, encoded, recording, speech
from tests.web.browser import DISK_IS_FULL, INGRESS_PATH, PHONE, as_file, ingress
from tests.web.serving import PageServer
from wyoming_indic_tts.audio.recording import decode
from wyoming_indic_tts.audio.speech_check import sounds_like_speech

TEXT = "खाना तैयार है।"


@pytest.fixture(scope="module")
def server(tiny_twins, tmp_path_factory):
    data_dir = shutil.copytree(tiny_twins, tmp_path_factory.mktemp("page") / "data")
    with PageServer(data_dir, "--omnivoice-steps", 4, "--max-wait", "off") as server:
        server.wait_for_log("On this machine", seconds=400)
        yield server
    assert "Traceback" not in server.log


def voice_row(user, name, on_trial=False):
    rows = user.page.locator("#own-voices > li.trial" if on_trial else "#own-voices > li:not(.trial)")
    return rows.filter(has=user.page.get_by_role("heading", name=name, exact=True))


def keep(user, name):
    user.button("Keep", voice_row(user, name, on_trial=True)).click()
    user.is_told(f"Kept {name}")
    return voice_row(user, name)


def listen(user, row):
    return user.hears(row.get_by_role("button", name="Listen to").first.click)


def test_recording_with_the_microphone_and_adding_the_words_later(server, visit):
    user = visit(f"{server.url}#voices")
    user.button("Record").click()
    user.page.get_by_role("button", name=re.compile(r"Stop \(([3-9]|\d\d) s")).click()
    user.add_voice("स्व॰ दादाजी")
    trial = voice_row(user, "स्व॰ दादाजी", on_trial=True)
    assert sounds_like_speech(decode(user.hears(user.button("Recording", trial).click)))
    assert "स्व॰ दादाजी" not in server.own_voices()
    row = keep(user, "स्व॰ दादाजी")
    expect(row.get_by_role("button", name="Listen to")).to_have_count(1)

    user.button("Edit the words", row).click()
    user.dialog.get_by_label("What is said").fill(WORDS)
    with user.failing("voices/adjust"):
        user.answer("Save")
        user.is_told(DISK_IS_FULL)
    user.answer("Save")
    expect(row.get_by_role("blockquote")).to_have_text(WORDS)
    assert user.hears(user.button("Listen to OmniVoice: स्व॰ दादाजी").click).startswith(b"RIFF")

    with user.failing("voices/adjust"):
        row.get_by_label("Pace").select_option("0.5")
        user.is_told(DISK_IS_FULL)
        expect(row.get_by_label("Pace")).to_have_value("1")


def test_a_replace_or_delete_says_what_it_would_do_and_loses_nothing_unasked(server, visit):
    server.upload(recording(), name="Ravi", transcript=WORDS, rate="0.8")
    server.post("announcements/prepare", text=TEXT, voice="hi-mio-ravi")
    user = visit(f"{server.url}#voices", viewport=PHONE)
    row, trial = voice_row(user, "Ravi"), voice_row(user, "Ravi", on_trial=True)
    before = listen(user, row)

    user.add_voice("Ravi", recording("hi+f3"))
    expect(user.button("Keep", trial)).to_be_in_viewport()
    on_trial = listen(user, trial)
    user.page.reload()
    assert listen(user, row) == before != on_trial

    user.button("Keep", trial).click()
    for consequence in ("recording is deleted for good", "omni-ravi", "are made again", TEXT):
        expect(user.dialog).to_contain_text(consequence)
    user.answer("Cancel")
    assert listen(user, row) == before
    user.button("Keep", trial).click()
    user.answer("Replace")
    user.is_told("Kept Ravi")
    expect(row.get_by_label("Pace")).to_have_value("0.8")
    assert listen(user, row) == on_trial

    user.add_voice("Ravi", recording())
    user.button("Discard", trial).click()
    user.answer("Discard")
    expect(trial).to_have_count(0)
    assert listen(user, row) == on_trial

    user.button("Delete", row).click()
    expect(user.dialog).to_contain_text(f"These announcements are deleted:{TEXT}")
    user.answer("Delete")
    user.is_told("Deleted Ravi")
    assert not (server.data_dir / "voices" / "ravi").exists()
    assert server.get("announcements")["announcements"] == []


def test_a_damaged_voice_is_listed_and_can_be_deleted(server, visit):
    folder = server.data_dir / "voices" / "torn"
    folder.mkdir(parents=True)
    (folder / "voice.json").write_text("{")
    user = visit(f"{server.url}#status")
    user.page.get_by_text("A voice is damaged").get_by_role("link").click()
    row = voice_row(user, "torn")
    expect(row).to_contain_text("Damaged")
    assert str(server.data_dir) not in row.inner_text()
    user.button("Delete", row).click()
    user.answer("Delete")
    user.is_told("Deleted torn")
    user.does_not_see("Something needs your attention")
    assert not folder.exists()


def test_on_plain_http_under_ingress_on_a_phone(server, visit):
    with ingress(server) as port:
        user = visit(f"http://homeassistant.local:{port}{INGRESS_PATH}/", viewport=PHONE, color_scheme="dark")
        assert user.page.evaluate("isSecureContext") is False
        user.choose(TEXT)
        user.button("Copy YAML").click()
        user.is_told("Copied.")
        user.page.locator("#text").fill("")
        user.page.keyboard.press("Control+V")
        expect(user.page.locator("#text")).to_have_value(re.compile(f'message: "{TEXT}"'))
        user.go("Voices")
        user.sees("this page is on plain HTTP")
        expect(user.button("Record")).to_be_hidden()

        user.add_voice("Uma", as_wav(np.zeros(72_000)))
        user.is_told("The recording is silent")
        user.page.get_by_label("Use the phone's recorder").set_input_files(as_file(encoded(speech(), "m4a")))
        user.add_voice("Uma")
        assert listen(user, keep(user, "Uma")).startswith(b"RIFF")


def test_designing_a_voice_and_trying_another_take(server, visit):
    user = visit(f"{server.url}#voices")
    form, row = user.page.locator("#design-form"), voice_row(user, "Nani", on_trial=True)
    form.get_by_label("Gender").select_option("female")
    form.get_by_role("combobox", name="Age", exact=True).select_option("elderly")
    form.get_by_label("Name").fill("Nani")
    user.button("Design voice").click()
    first = listen(user, row)
    expect(row).to_contain_text("Female, Elderly. Take 1")
    assert user.hears(user.button("Another take", row).click) != first
    assert user.hears(user.button("Previous take", row).click) == first
    with user.page.expect_response("**/api/voices/adjust"):
        row.get_by_label("Pace").select_option("0.5")
    assert len(listen(user, keep(user, "Nani"))) > len(first)


def test_another_take_of_a_built_in_voice(server, visit):
    user = visit(server.url)
    user.choose(TEXT, language="hi", speaker="omni-female")
    for button, take in (("Another take", 1), ("Previous take", 0)):
        user.button(button).click()
        user.answer("Change")
        user.is_told("to hear this take")
        user.sees(f"Take {take + 1}")
        assert server.get("speakers/take?voice=hi-omni-female") == {"take": take}
    user.choose(TEXT, speaker="espeak")
    expect(user.button("Another take")).to_be_hidden()


def test_a_preset_with_the_households_own_chime(server, visit):
    user = visit(f"{server.url}#sounds", viewport=PHONE)
    form = user.page.locator("#sound-form")
    form.get_by_label("Choose a file").set_input_files(as_file(b"not a sound", "ghanti.mp3"))
    user.button("Add sound").click()
    user.is_told("no sound")
    bell = np.sin(np.arange(24_000) / 5, dtype=np.float32) / 2
    form.get_by_label("Choose a file").set_input_files(as_file(encoded(bell, "mp3"), "ghanti.mp3"))
    user.button("Add sound").click()
    user.is_told("Added ghanti")
    assert len(decode(user.hears(user.button("Listen to ghanti").click))) == pytest.approx(24_000, rel=0.1)

    user.go("Voices")
    form = user.page.locator("#preset-form")
    form.get_by_label("Name").fill("Slow")
    for label, value in {"Speaker": "mio-female", "Pace": "0.7", "Volume": "-6", "Chime": "ghanti"}.items():
        form.get_by_label(label).select_option(value)
    user.button("Add preset").click()
    keep(user, "Slow")
    [speaker] = server.own_voices()["Slow"]["speakers"]
    user.go("Speak")
    user.choose(TEXT, language="hi", speaker=speaker["id"].removeprefix("hi-"))
    expect(user.page.locator("#spoken .tag")).to_have_text(
        ["Sound: ghanti", "Volume -6 dB", "Pace 0.7×", "Volume -6 dB"]
    )
    heard = user.hears(user.button("Listen").click)
    assert heard == server.as_home_assistant_gets(TEXT, speaker["id"])
    assert len(heard) > len(server.as_home_assistant_gets(TEXT, "hi-mio-female")) + 48_000

    user.go("Sounds")
    user.button("Delete", user.row("ghanti")).click()
    expect(user.dialog).to_contain_text("These presets use it:Slow")
    user.answer("Delete")
    user.is_told("Deleted ghanti")


def test_a_kept_voice_reaches_home_assistant_and_the_copied_yaml_runs(server, visit, home_assistant):  # noqa: F811
    with home_assistant.connected(server.port) as entity:
        user = visit(f"{server.url}#voices", permissions=["clipboard-read", "clipboard-write"])
        user.add_voice("Meera", encoded(speech("hi+f3"), "ogg"))
        expect(voice_row(user, "Meera", on_trial=True).get_by_text("Ready", exact=True)).to_be_visible()
        home_assistant.poll(entity)
        assert not [voice for voice in home_assistant.voices(entity)["ta"] if "meera" in voice]
        keep(user, "Meera")
        home_assistant.poll(entity)
        assert home_assistant.voices(entity)["ta"]["ta-mio-meera-happy"] == "Indic-Mio: Meera (happy)"

        user.go("Speak")
        text = 'खाना {{ "तैयार" {% है।\n089'
        user.choose(text, language="hi", speaker="mio-meera")
        user.button("Copy YAML").click()
        user.is_told("Copied.")
        copied = user.page.evaluate("navigator.clipboard.readText()").replace("your_speaker", "stand_in")
        home_assistant.call("begin_actions", actions=[yaml.safe_load(copied)])
        home_assistant.finish().assert_audible()
        message = server.get("history")["messages"][0]
        assert (message["text"], message["voice"], message["standby_reason"]) == (text, "hi-mio-meera", None)
