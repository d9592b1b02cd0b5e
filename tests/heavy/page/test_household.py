"""The page on a phone, in each language: what it shows is what is heard, and nothing typed is lost."""

import re

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

from tests.voices.recordings import as_wav, recording
from tests.web.browser import as_file

VOICE = "en-mio-female"
BELL = as_wav(np.sin(np.arange(12_000) / 5, dtype=np.float32) / 2)


@pytest.fixture
def server(tidy_server):
    return tidy_server


def copied_message(user):
    user.press("speak.copy")
    user.is_told(user.word("speak.copied"))
    return yaml.safe_load(user.page.evaluate("navigator.clipboard.readText()"))["data"]["message"]


def choose_sound(user, name, content=BELL):
    form = user.page.locator("#sound-form")
    form.locator("[name=audio]").set_input_files(as_file(content, name))
    return form.locator("[name=name]")


def add_sound(user, name):
    choose_sound(user, f"{name}.wav")
    user.press("sounds.add", user.page.locator("#sound-form"))
    user.is_told(user.word("sounds.added", name=name))


def voice_row(user, name):
    return user.row(name, "#own-voices").filter(has=user.page.get_by_role("heading", name=name, exact=True))


def test_the_controls_shape_what_is_heard_copied_and_prepared(server, on_phone):
    user = on_phone(server.url)
    user.choose("Dinner is ready.", chime="chime", rate="0.8", volume="-6")
    user.page.get_by_label(user.word("speak.urgent")).check()
    user.sees(user.word("preview.urgent"))
    user.sees(user.word("preview.pace", rate=0.8))
    user.understands(
        "#speaker option:checked, [data-view=speak] label > span, #spoken .tag:not(:has-text('chime'))"
    )
    expect(user.page.locator("#speaker option:checked")).to_have_text(user.word("speaker.mio-female"))
    message = copied_message(user)
    assert (
        message == '<urgent><chime name="chime"/><prosody rate="80%" volume="-6dB">Dinner is ready.</prosody>'
    )
    heard = user.hears(user.page.locator("#listen").click)
    assert heard == server.as_home_assistant_gets(message, VOICE)
    assert len(heard) > len(server.as_home_assistant_gets("Dinner is ready.", VOICE))

    user.page.reload()
    user.sees(user.word("preview.pace", rate=0.8))
    user.press("speak.prepare")
    user.is_told(user.word("speak.prepared"))
    user.go("Prepared")
    listen = user.button(user.word("common.listen"), user.row("Dinner", "#announcements"))
    assert user.hears(listen.click) == server.as_home_assistant_gets(message, VOICE)


def test_the_preview_shows_the_pace_that_plays_and_no_damaged_sound(server, on_phone):
    (server.data_dir / "sounds").mkdir(exist_ok=True)
    (server.data_dir / "sounds" / "टूटी.wav").write_bytes(b"RIFF")
    user = on_phone(server.url)
    user.choose('<chime name="टूटी"/><prosody rate="10%">नमस्ते।</prosody>', language="hi")
    expect(user.page.locator("#spoken .tag")).to_have_text([user.word("preview.pace", rate=0.25)])
    expect(user.page.locator("#spoken .warning")).to_contain_text("टूटी")
    expect(user.page.locator("#chime")).not_to_contain_text("टूटी")


def test_no_template_is_copied_or_played_in_a_form_that_a_speaker_would_read_out(server, on_phone):
    user = on_phone(server.url)
    with user.holding("announcements/count"):
        with user.page.expect_request("**/api/announcements/count"):
            user.choose("The {tank|drum} is full.")
        user.press("speak.copy")
        user.is_told(user.word("speak.still-reading"))
    expect(user.page.locator("#yaml")).to_contain_text("tank")
    assert copied_message(user) == "The tank is full."

    user.choose("{0..100} और {0..100}")
    expect(user.page.locator("#spoken .warning")).to_contain_text("2,000")
    user.press("speak.copy")
    user.is_told("2,000")
    user.understands(".outcome")

    pasted = "The tank is at {{ states('sensor.tank') | round }} percent."
    user.choose(pasted)
    user.sees(user.word("preview.jinja"))
    assert copied_message(user) == pasted
    user.page.locator("#listen").click()
    user.is_told("Home Assistant")
    expect(user.page.locator("#player")).to_be_hidden()

    user.choose(f"{pasted} It is {{hot|cold}}.")
    user.press("speak.copy")
    user.is_told(user.word("speak.mixed-templates"))


def test_a_files_name_is_offered_in_a_form_that_is_accepted_and_does_not_stick(server, on_phone):
    user = on_phone(f"{server.url}#sounds")
    form = user.page.locator("#sound-form")
    choose_sound(user, "holiday.mp3", b"not a sound")
    user.press("sounds.add", form)
    user.understands(".outcome.bad")
    expect(choose_sound(user, "doorbell (1).wav")).to_have_value("doorbell 1")
    with user.holding("sounds/add"):
        user.press("sounds.add", form)
        name = choose_sound(user, "घंटी.wav")
    user.is_told(user.word("sounds.added", name="doorbell 1"))
    expect(name).to_have_value("घंटी")
    user.press("sounds.add", form)
    user.is_told(user.word("sounds.added", name="घंटी"))
    expect(name).to_have_value("")


def test_deleting_a_sound_names_all_that_use_it(server, on_phone):
    user = on_phone(f"{server.url}#sounds")
    add_sound(user, "शंख")
    for name, trial in (("सुबह", False), ("शाम", True)):
        assert (
            server.post("voices/preset", name=name, like="mio-female", chime="शंख", trial=trial).status == 200
        )
    server.post("announcements/prepare", text='<chime name="शंख"/>आरती का समय है।', voice="hi-mio-female")
    user.press("common.delete", user.row("शंख", "#sound-list"))
    for key, item in (("presets", "सुबह"), ("trials", "शाम"), ("announcements", "<chime")):
        expect(user.dialog).to_contain_text(user.word(f"sounds.{key}") + item)


def test_a_finishing_upload_leaves_the_next_voice_and_keep_takes_only_a_trial_that_was_heard(
    server, on_phone
):
    user = on_phone(f"{server.url}#voices")
    name = user.page.locator("#record-form [name=name]")
    with user.holding("voices/recorded"):
        user.add_voice("दादी", recording())
        name.fill("नानी")
        user.page.locator("#upload").set_input_files(as_file(recording(), "next.wav"))
    user.is_told(user.word("voices.added", name="दादी"))
    expect(name).to_have_value("नानी")
    expect(user.page.locator("#clip-name")).to_be_visible()

    row = voice_row(user, "दादी")
    server.upload(recording("hi+f3"), name="दादी", trial="true", replace="true", transcript="दूसरे फ़ोन से")
    expect(row).to_contain_text("दूसरे फ़ोन से")
    user.press("voices.keep", row)
    user.understands(".outcome.bad")
    assert server.own_voices() == {}
    user.hears(row.locator(".play").first.click)
    user.press("voices.keep", row)
    user.is_told(user.word("voices.kept", name="दादी"))


def test_speak_notices_a_deleted_voice_and_its_preset_takes_another_speaker(server, on_phone):
    speaker = server.upload(recording(), name="दादी").json["speakers"][0]["id"].removeprefix("hi-")
    assert server.post("voices/preset", name="धीरे", like=speaker, rate=0.7).status == 200
    user = on_phone(server.url)
    user.choose("नमस्ते।", language="hi", speaker=speaker)
    server.post("voices/remove", name="दादी")
    other = user.word("speaker.mio-female")
    user.sees(user.word("speak.voice-gone", voice=f"hi-{speaker}", other=other))
    expect(user.page.locator("#yaml")).to_contain_text("voice: hi-mio-female")

    user.go("Voices")
    row = voice_row(user, "धीरे")
    expect(row).to_contain_text(user.word("voices.needs-speaker"))
    expect(row.locator(".notice")).to_contain_text(
        getattr(server.own_voices()["धीरे"]["notes"][0], user.language)
    )
    row.get_by_label(user.word("common.speaker")).select_option(label=user.word("speaker.mio-male"))
    expect(row).not_to_contain_text(user.word("voices.needs-speaker"))
    preset = server.own_voices()["धीरे"]
    assert (preset["like"], preset["rate"]) == ("mio-male", 0.7)


def add_pronunciation(user, written, spoken):
    form = user.page.locator("#spelling-form")
    form.locator("[name=written]").fill(written)
    form.locator("[name=spoken]").fill(spoken)
    user.press("pronunciations.add", form)


def test_pronunciations_ask_before_anything_is_lost_or_left_without_effect(server, on_phone):
    server.post("pronunciations/add", written="राव", spoken="रओ", language="hi")
    user = on_phone(f"{server.url}#pronunciations")
    entries, editor = user.page.locator("#entries p"), user.page.locator("#editor")
    add_pronunciation(user, "राव", "राओ")
    user.understands("dialog")
    user.press("pronunciations.add", user.dialog)
    expect(entries).to_have_text(["राव → राओ"])

    editor.fill("राव = रावजी\nअधूरी पंक्ति")
    server.post("pronunciations/add", written="राव", spoken="राऊ")
    server.post("pronunciations/add", written="झा", spoken="झाजी")
    user.press("common.save")
    expect(user.dialog).to_contain_text(re.compile(": राव[.।]"))
    user.press("common.save", user.dialog)
    user.is_told(user.word("pronunciations.merged", names="झा"))
    user.understands("#pronunciation-faults")

    editor.fill("")
    user.press("common.save")
    expect(user.dialog).to_contain_text(user.word("pronunciations.empty?"))
    user.press("common.save", user.dialog)
    expect(entries).to_have_count(0)
    user.press("pronunciations.restore")
    user.press("common.save")
    expect(entries).to_have_text(["राव → रावजी", "झा → झाजी"])


def test_the_error_of_a_save_that_was_cut_off_outlasts_the_servers_return(server, on_phone):
    user = on_phone(f"{server.url}#pronunciations")
    user.page.route("**/api/pronunciations/add", lambda call: call.abort())
    add_pronunciation(user, "राव", "राओ")
    user.is_told(user.word("error.cut-off"))
    user.page.locator("#spelling-form [name=spoken]").press("x")
    for _ in range(3):
        with user.page.expect_response("**/api/status"):
            pass
    user.is_told(user.word("error.cut-off"))


def test_the_page_loads_although_one_request_fails(server, on_phone):
    user = on_phone(None)
    for path in ("api/words", "dom.js", "layout.css", "api/speakers", "start.js"):
        user.page.goto("about:blank")
        user.page.route(f"**/{path}", lambda call: call.abort(), times=1)
        user.page.goto(server.url)
        if path == "start.js":
            user.page.get_by_role(
                "link", name="Load again" if user.language == "en" else "फिर से लोड करें"
            ).click()
        expect(user.page.locator("[data-view=speak]")).to_have_css("display", "grid")
        expect(user.page.locator("#spoken p").first).to_be_visible()


def test_recent_messages_name_a_wrong_id_a_failure_and_the_standby_but_no_secret(server, on_phone):
    server.say("आपका ओटीपी 482913 है।", "hi-mio-female")
    server.say("<think>गैस लीक हो रही है!", "hi-mio-female")
    server.say("This is poison.", VOICE)
    server.say("दूध आ गया।", "hi-mio-femael")
    user = on_phone(f"{server.url}#prepared")
    wrong, standby, silent, secret = (user.page.locator("#history > li").nth(index) for index in range(4))
    expect(wrong).to_contain_text(
        user.word("history.unknown-voice", asked="hi-mio-femael", voice="hi-mio-female")
    )
    expect(standby).to_contain_text(user.word("history.standby").strip())
    expect(silent.locator(".notice.bad")).to_be_visible()
    expect(secret).to_contain_text("आपका ओटीपी •••")
    expect(secret.get_by_role("button")).to_have_count(0)
    user.understands("#history > :nth-child(-n+4) .notice, #at-once")
    assert "482913" not in user.page.content()

    user.go("Status")
    expect(user.page.locator("#verdict")).to_contain_text("hi-mio-femael")
    expect(user.page.locator("#verdict > *").first).to_have_text(user.word("verdict.ready"))
    user.understands("#verdict")
    server.say("दूध आ गया।", "hi-mio-female")
    expect(user.page.locator("#verdict")).not_to_contain_text("hi-mio-femael")


def test_a_level_is_offered_whole_and_a_tanks_number_is_not_multiplied(server, on_phone):
    server.say("टंकी 1 में पानी 75% है।", "hi-mio-female")
    user = on_phone(f"{server.url}#prepared")
    user.press("history.prepare", user.row("टंकी 1", "#history").first)
    expect(user.dialog.locator("textarea")).to_have_value("टंकी 1 में पानी {0..100}% है।")


def test_importing_a_list_names_what_it_skips(server, on_phone):
    user = on_phone(f"{server.url}#prepared")
    form = user.page.locator("#import-form")

    def send(content):
        form.locator("[name=list]").set_input_files(as_file(content, "सूची.csv"))
        user.press("import.add")

    form.locator("[name=language]").select_option("hi")
    form.locator("[name=speaker]").select_option("mio-male")
    send(b"\xff\x00\xfe\xe9 not text")
    user.understands(".outcome.bad")
    send(
        "Room,Message\r\nरसोई,खाना तैयार है।\r\nछत,टंकी {1|2} भर गई।\r\nछत,{0..9000} लीटर\r\n".encode(
            "utf-8-sig"
        )
    )
    user.is_told(user.word("import.added", count=2))
    expect(user.page.locator("#import-refused")).to_contain_text("{0..9000} लीटर")
    user.understands("#import-refused")
    expect(user.row("hi-mio-male", "#announcements")).to_have_count(2)
