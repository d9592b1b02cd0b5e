import json

import pytest

from wyoming_indic_tts.audio.pcm import to_wav
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.speech.prepared import Announcement, Prepared
from wyoming_indic_tts.speech.prepared.list_file import read_announcements

LINES = ["खाना तैयार है, आ जाइए।", 'He said "come" twice']


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES).encode(),
        "\r\n\r\n".join(LINES).encode("utf-8-sig"),
        "\r".join(LINES).encode("utf-16"),
        f"Announcements\n# for the kitchen\n {LINES[0]}\t\t\n;;\n{LINES[1]};;\n{LINES[0]}\n".encode(),
        f'sep=,\r\n"{LINES[0]}",\r\n"He said ""come"" twice",\r\n,\r\n'.encode(),
        f'Room,Message,Remarks\nhall,"{LINES[0]}",daily\n,,\nall,"He said ""come"" twice"\n'.encode(),
        f'Our list\n\n```\nRoom ,Message \nhall,"{LINES[0]}"\nall,"He said ""come"" twice"\n```'.encode(),
        f'Room, Message\nhall, "{LINES[0]}"\nall, "He said ""come"" twice"\n'.encode(),
        f"```text\n{LINES[0]}\n{LINES[1]}\n```\n".encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    assert read_announcements(tmp_path / "list") == LINES


def test_a_cell_may_have_several_lines_and_a_message_may_begin_like_a_heading(tmp_path):
    (tmp_path / "list").write_bytes(b'Message, sir\r\n"Lights off.\r\nGood night."\r\n"Go" he said\r\n')
    assert read_announcements(tmp_path / "list") == [
        "Message, sir",
        "Lights off.\nGood night.",
        '"Go" he said',
    ]


def test_a_message_that_ends_like_a_heading_makes_no_table(tmp_path):
    lines = ["Wake up", "Rahul, message", "Come down", "Hello, Asha"]
    (tmp_path / "list").write_text("\n".join(lines))
    assert read_announcements(tmp_path / "list") == lines


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Room,Message\nhall,Dinner is ready, come down\n", "Line 2 .* more cells"),
        ("25°C".encode("cp1252"), "UTF-8"),
        (b"\n\n", "no announcement"),
        (b"fine\n" + b"a" * 10_001, "Line 2 .* 10,000"),
        (b"a\n" * 500_001, "1 MB"),
        (None, "cannot be read"),
    ],
    ids=range(6),
)
def test_a_bad_list_names_the_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "list").write_bytes(content)
    with pytest.raises(RequestError, match=message):
        read_announcements(tmp_path / "list")


def test_format_1_opens(tmp_path):
    """Spelled out, so that no change to the writer can change what is tested."""
    (tmp_path / "audio").mkdir()
    (tmp_path / "audio/14f0c805261ff50e-08810e639c8fa272.wav").write_bytes(to_wav(b"\x01\x02" * 4))
    record = {
        "version": 1,
        "text": "नमस्ते",
        "voice": "hi-mio-female",
        "take": 2,
        "phrases": {"key": "08810e639c8fa272"},
    }
    (tmp_path / "14f0c805261ff50e.json").write_text(json.dumps(record))
    (announcement,) = (prepared := Prepared(tmp_path)).announcements()
    assert (announcement.text, announcement.voice, announcement.take) == ("नमस्ते", "hi-mio-female", 2)
    assert prepared.audio(announcement, "key") == b"\x01\x02" * 4


def test_a_damaged_description_is_skipped_and_left_alone(tmp_path, caplog):
    prepared = Prepared(tmp_path)
    kept = prepared.save(Announcement("Kept", "en-espeak"), {"key": b"ab"})
    (tmp_path / "broken.json").write_text('{"version": 2}')
    assert prepared.announcements() == prepared.announcements() == [kept]
    assert caplog.text.count("broken.json") == 1 and (tmp_path / "broken.json").exists()


def test_renewing_neither_revives_a_removed_announcement_nor_undoes_a_new_take(tmp_path):
    prepared = Prepared(tmp_path)
    first = prepared.save(Announcement("Text", "en-espeak"), {"key": b"ab"})
    second = prepared.save(Announcement("Text", "en-espeak", take=1), {"key": b"cd"})
    prepared.save(first, {"new key": b"ef"}, only_if_unchanged=True)
    assert prepared.announcements() == [second]
    prepared.remove(second)
    prepared.save(second, {"new key": b"ef"}, only_if_unchanged=True)
    assert not prepared.announcements() and not list(tmp_path.rglob("*.wav"))
