"""Prepared announcements, templates, recent messages and pronunciations in Chromium, on the scripted engine."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.browser import DISK_IS_FULL, PHONE, serving
from tests.web.serving import ScriptedPageServer
from wyoming_indic_tts.files import write_file

VOICE = "en-mio-female"


@pytest.fixture
def server(tidy_server):
    return tidy_server


def prepare(user, text, **choices):
    user.go("Speak")
    user.choose(text, **choices)
    user.button("Prepare ahead of time").click()
    user.is_told("It is listed under Prepared")
    user.page.locator("#text").press("x")
    user.does_not_see("It is listed")
    user.go("Prepared")
    return user.row(text, "#announcements")


def state_of(row):
    return expect(row.locator(".tag").last)


def test_another_take_is_the_one_that_home_assistant_gets(server, visit):
    user = visit(server.url)
    row = prepare(user, "The gate is open.")
    state_of(row).to_have_text("Being prepared")
    expect(user.button("Listen", row)).to_have_count(0)
    server.open_gate()
    first = user.hears(user.button("Listen", row).click)
    second = user.hears(user.button("Another take", row).click)
    expect(row).to_contain_text("Take 2")
    assert first != second == server.as_home_assistant_gets("The gate is open.", VOICE)

    server.begin_test()
    user.button("Another take", row).click()
    server.wait_for_engine("The gate is open.")
    expect(row).to_contain_text("The old audio plays until the new is complete")
    assert user.hears(user.button("Listen", row).click) == second
    user.button("Delete", row).click()
    user.answer("Delete")
    user.is_told("Deleted.")
    server.wait_for_engine("The gate is open.", "cancelled")
    user.page.reload()
    user.sees("None yet")


def test_the_old_audio_plays_while_a_pronunciation_renews_it(server, visit):
    user = visit(server.url)
    row = prepare(user, "The door is open.")
    before = user.hears(user.button("Listen", row).click)
    server.post("pronunciations/add", written="door", spoken="gate")
    expect(row).to_contain_text("A pronunciation in it has changed")
    assert user.hears(user.button("Listen", row).click) == before
    server.open_gate()
    state_of(row).to_have_text("Ready")
    assert user.hears(user.button("Listen", row).click) != before


def test_a_voice_with_one_take_and_a_failure_are_told(server, visit):
    user = visit(server.url)
    row = prepare(user, "Dinner is ready.", speaker="espeak")
    user.button("Another take", row).click()
    expect(row).to_contain_text("there is no other take")
    expect(row).to_contain_text("Take 1")

    row = prepare(user, "This is poison.", speaker="mio-female")
    expect(row.locator(".notice.bad")).to_be_visible()
    state_of(row).not_to_have_text("Ready")


def test_a_damaged_record_is_told_and_can_be_deleted(tmp_path, visit):
    write_file(tmp_path / "prepared" / "0123456789abcdef.json", "{")
    with ScriptedPageServer(tmp_path) as server:
        user = visit(f"{server.url}#prepared")
        user.button("Delete", user.row("This announcement cannot be read")).click()
        user.answer("Delete")
        user.sees("None yet")


def test_a_template_is_one_row_with_its_progress_and_its_variants(server, visit):
    user = visit(server.url, viewport=PHONE)
    user.choose("The tank is at {{ states('sensor.tank') }} percent.")
    user.button("Prepare ahead of time").click()
    user.is_told("{0..100}")
    user.choose("{0..100} and {0..100}")
    expect(user.page.locator("#spoken")).to_contain_text("2,000")

    template = "The {tank|gate} is at {0..10..5} percent."
    user.choose(template)
    expect(user.page.locator("#spoken li")).to_have_text(
        [re.compile("Variants: 6"), "The tank is at zero percent."]
    )
    expect(user.page.locator("#yaml")).to_contain_text('"The tank is at 0 percent."')
    row = prepare(user, template)
    expect(
        row.get_by_role("progressbar", name=re.compile(r"[1-3] of 6 ready, [\d.]+ kB. About .+ left"))
    ).to_be_visible()
    server.open_gate()
    expect(row).to_contain_text("6 of 6 ready")

    user.button("Variants", row).click()
    user.page.get_by_label("Find a variant").fill("tank is at 5")
    variant = user.page.locator("#variant-list > li")
    expect(variant).to_have_count(1)
    first = user.hears(user.button("Listen", variant).click)
    second = user.hears(user.button("Another take", variant).click)
    assert first != second == server.as_home_assistant_gets("The tank is at 5%.", VOICE)
    expect(row).to_contain_text("Takes that you chose: 1.")
    assert user.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    user.button("Delete", row).click()
    user.answer("Delete")
    expect(user.page.locator("#variants")).to_be_hidden()


def test_a_recent_message_is_prepared_with_its_numbers_as_ranges(server, visit):
    for text in ("Your OTP is 482913.", "This is poison too.", "The <b>battery</b> is at 75 percent."):
        server.say(text, VOICE)
    user = visit(f"{server.url}#prepared", viewport=PHONE)
    row = user.row("The <b>battery</b>", "#history")
    expect(row).to_contain_text(re.compile(r"Waited [\d.]+ second"))
    expect(user.row("This is poison too.", "#history")).to_contain_text("The standby voice spoke. Indic-Mio")
    user.does_not_see("482913")

    user.button("Prepare", row).click()
    field = user.dialog.get_by_label("Text")
    expect(field).to_have_value("The <b>battery</b> is at {0..100} percent.")
    expect(user.dialog).to_contain_text("Variants to prepare: 101.")
    user.dialog.get_by_label("Just as it is").check()
    expect(user.dialog).to_contain_text("Variants to prepare: 1.")
    field.fill("The battery is at {0..9000} percent.")
    user.answer("Prepare")
    user.is_told("2,000")
    field.fill("The battery is at {74..75} percent.")
    user.answer("Prepare")
    expect(user.row("{74..75}", "#announcements")).to_contain_text("2 of 2 ready")


def add_pronunciation(user, written, spoken):
    form = user.page.locator("#spelling-form")
    form.get_by_label("Written").fill(written)
    form.get_by_label("Spoken").fill(spoken)
    user.button("Add").click()


def test_two_devices_each_change_one_pronunciation(server, visit):
    first, second = (visit(f"{server.url}#pronunciations") for _ in range(2))
    add_pronunciation(first, "#1 Son", "munna")
    first.is_told("#1 Son is now spoken as munna.")
    add_pronunciation(second, "Xiaomi, Inc", "shao")
    second.is_told("spoken as shao")
    add_pronunciation(first, "Xiaomi, Inc", "shaomi")
    first.is_told("spoken as shaomi, and no longer as shao.")
    add_pronunciation(first, "Mi", " ")
    expect(first.page.locator(".outcome.bad")).to_be_visible()
    expect(second.page.locator("#entries p")).to_have_text(["#1 Son → munna", "Xiaomi, Inc → shaomi"])
    second.button("Delete", second.row("#1 Son")).click()
    second.answer("Delete")
    expect(first.page.locator("#entries p")).to_have_text(["Xiaomi, Inc → shaomi"])
    first.go("Speak")
    first.choose("A Xiaomi, Inc fan.")
    expect(first.page.locator("#spoken")).to_have_text("A shaomi fan.")


def test_unsaved_edits_are_kept_and_never_overwrite_unasked(server, visit):
    user = visit(f"{server.url}#pronunciations")
    editor, edited = user.page.locator("#editor"), "Mi = mee\nno spelling here\n"
    user.sees("None yet")
    editor.click()
    editor.fill(edited)
    add_pronunciation(user, "Oppo", "opo")
    user.is_told("spoken as opo")
    warnings = []
    user.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    user.page.reload()
    assert warnings == ["beforeunload"]
    user.sees("Not saved")
    expect(editor).to_have_value(edited)

    with user.failing("pronunciations"):
        user.button("Save").click()
        user.is_told(DISK_IS_FULL)
    user.button("Save").click()
    user.is_told("Pronunciations in use: 2. Changes made elsewhere were kept too: Oppo. Lines skipped: 1.")
    user.sees("Line 2, “no spelling here”, is skipped.")
    user.does_not_see("Not saved")

    (server.data_dir / "pronunciations.txt").write_bytes(b"Mi = \xff\xfe\xe0")
    user.sees("The last good list is still in use.")
    expect(user.page.locator("#entries p")).to_have_text(["Mi → mee", "Oppo → opo"])


def test_another_site_can_neither_read_nor_change_anything(server, visit):
    server.post("pronunciations/add", written="Private", spoken="secret")
    remove = '{method: "POST", mode: "no-cors", body: `{"written": "Private"}`}'
    with serving(lambda _: (200, {"Content-Type": "text/html"}, b"<p>Another site")) as port:
        page = visit(f"http://other.test:{port}/").page
        for target in (server.url, f"http://homeassistant.local:{server.page_port}/"):
            read = f"fetch('{target}api/history').then(reply => reply.text(), () => 'refused')"
            assert page.evaluate(read) == "refused"
            page.evaluate(f"fetch('{target}api/pronunciations/remove', {remove}).catch(() => {{}})")
    page.goto(f"http://rebound.test:{server.page_port}/")
    assert page.evaluate("fetch('api/history').then(reply => reply.status)") == 403
    assert page.evaluate(f"fetch('api/pronunciations/remove', {remove}).then(reply => reply.status)") == 403
    assert len(server.get("pronunciations")["entries"]) == 1
