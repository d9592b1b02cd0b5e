"""Status in Chromium: it is green only while that is true."""

import os
import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.models.support import mark_as_downloaded
from tests.support import hub as stand_in
from tests.web.browser import PHONE
from tests.web.serving import PageServer, ScriptedPageServer

GREEN = "Everything is ready"
SOON_STALLED_AND_LATE_TO_RETRY = """
from wyoming_indic_tts.__main__ import run
from wyoming_indic_tts.speech import engine_status, voice_setup
engine_status.STALLED_SECONDS, voice_setup.FIRST_RETRY_SECONDS = 2, 600
run()
"""


def is_not_green(user):
    expect(user.page.locator("#verdict > *").first).to_be_visible()
    expect(user.page.locator("#verdict .good")).to_have_count(0)


def state_of(user, engine):
    return expect(user.row(engine, "#engines").locator(".tag"))


def test_a_hub_that_refuses_and_then_hangs(tiny_twins, tmp_path, visit):
    with stand_in.serving(tiny_twins / "models") as hub:
        hub.refuses = True
        hub.flowing.clear()
        command = (sys.executable, "-c", SOON_STALLED_AND_LATE_TO_RETRY)
        with PageServer(tmp_path, online=True, env={"HF_ENDPOINT": hub.url}, command=command) as server:
            user = visit(f"{server.url}#status", viewport=PHONE)
            state_of(user, "Indic-Mio").to_have_text("Failed")
            user.sees("code 403")
            user.sees("The server tries again in 10 minutes")
            is_not_green(user)

            hub.refuses = False
            user.button("Try again", user.row("Indic-Mio", "#engines")).click()
            state_of(user, "Indic-Mio").to_have_text("Stalled")
            is_not_green(user)

            state_of(user, "OmniVoice").to_have_text("Optional")
            user.page.get_by_role("button", name=re.compile(r"Download \([\d.]+ .B\)")).click()
            expect(user.row("OmniVoice", "#engines").get_by_role("progressbar")).to_be_visible()
            assert user.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

            in_hindi = visit(f"{server.url}#status", viewport=PHONE, locale="hi-IN")
            state_of(in_hindi, "Indic-Mio").to_have_text(in_hindi.word("engine.stalled"))
            in_hindi.understands("#verdict, #engines")


def test_messages_go_when_their_cause_goes(tmp_path, visit):
    (tmp_path / "models-are-absent").touch()
    limits = {"speech.voice_setup.FIRST_RETRY_SECONDS": 600}
    with ScriptedPageServer(tmp_path, "--engine", "indic-mio", limits=limits) as server:
        user = visit(server.url)
        user.sees("Something needs your attention")
        user.hears(user.button("Listen").click)
        user.sees("This is the standby voice. The hub refused the download.")
        server.say("Home Assistant keeps this.")
        user.go("Status")
        user.sees(re.compile(r"The standby voice spoke at \d+:\d\d"))
        expect(user.page.locator("#speeds")).to_contain_text("eSpeak NG")
        is_not_green(user)

        (tmp_path / "hub-is-up").touch()
        user.button("Try again").click()
        user.sees(GREEN)
        user.does_not_see("The standby voice spoke")
        user.button("Done").click()
        user.does_not_see("tts.clear_cache")

        server.say("Hello.", "en-mio-femael")
        expect(user.page.locator("#verdict")).to_contain_text(re.compile("femael.*en-mio-female"))
        user.sees(GREEN)


def test_a_failing_engine_its_checks_and_freeing_unused_models(twins_dir, tmp_path, visit):
    mark_as_downloaded(twins_dir)
    broken, program = tmp_path / "broken", tmp_path / "espeak-ng"
    program.write_text(f'#!/bin/sh\n[ ! -e "{broken}" ] && exec "{shutil.which("espeak-ng")}" "$@"\n')
    program.chmod(0o755)
    with PageServer(
        twins_dir, "--engine", "espeak", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    ) as server:
        user = visit(f"{server.url}#status")
        user.sees(GREEN)
        user.button("Free it").click()
        expect(user.dialog).to_contain_text("OmniVoice")
        user.answer("Cancel")
        assert list(twins_dir.glob("models/**/*.onnx"))
        user.button("Free it").click()
        user.answer("Delete")
        user.is_told("Freed")
        user.sees("There are no unused models")
        assert not list(twins_dir.glob("models/**/*.onnx"))

        broken.touch()
        user.button("Run the checks").click()
        user.sees(re.compile(r"As found at \d+:\d\d"))
        expect(user.page.locator("#findings .tag").first).to_have_text("Failed")
        state_of(user, "eSpeak NG").to_have_text("Failed")
        broken.unlink()
        server.say("It speaks again.")
        state_of(user, "eSpeak NG").to_have_text("Ready")
        user.sees(re.compile(r"Checks that failed at \d+:\d\d"))
        is_not_green(user)
        user.button("Run the checks").click()
        expect(user.row("eSpeak NG", "#findings").first.locator(".tag")).to_have_text("OK")
        user.does_not_see("Checks that failed")


@pytest.fixture(scope="module")
def default_install(tiny_twins, tmp_path_factory):
    """It has Indic-Mio's models, and has never needed OmniVoice's."""
    data_dir = tmp_path_factory.mktemp("default") / "data"
    shutil.copytree(tiny_twins, data_dir, ignore=shutil.ignore_patterns("*[Oo]mni[Vv]oice*"))
    with PageServer(data_dir, "--max-wait", "off") as server:
        server.wait_for_log("On this machine", seconds=400)
        yield server


def test_a_default_install_is_green_and_leads_with_what_a_household_notices(default_install, on_phone):
    user = on_phone(f"{default_install.url}#status")
    expect(user.page.locator("#verdict .good")).to_have_text(user.word("verdict.ready"))
    state_of(user, "OmniVoice").to_have_text(user.word("engine.optional"))
    expect(user.row("OmniVoice", "#engines").get_by_role("button")).to_have_count(0)  # it may not download
    user.sees(getattr(default_install.get("status")["machine"][0], user.language))
    user.understands("[data-view=status] .card")
    row = user.row("Indic-Mio", "#engines")
    assert not re.search("KL|look-ahead", row.inner_text())
    row.get_by_text(user.word("status.details")).click()
    expect(row.locator("details p").first).to_be_visible()


def test_the_checks_are_in_the_households_words(default_install, on_phone):
    user = on_phone(f"{default_install.url}#status")
    if not default_install.get("status")["doctor"]["finished_at"]:  # once is enough for both languages
        user.press("checks.run")
    expect(user.page.locator("#findings > li").first).to_be_visible(timeout=180_000)
    user.understands("#findings .hint")


def test_a_voice_without_its_models_says_why_the_standby_speaks(default_install, on_phone):
    user = on_phone(default_install.url)
    user.choose("नमस्ते।", language="hi", speaker="omni-female")
    user.hears(user.page.locator("#listen").click)
    user.understands("#standby")
    user.go("Status")
    user.sees(user.word("status.standby").split("  ")[-1])
    user.understands("#verdict, #engines")
