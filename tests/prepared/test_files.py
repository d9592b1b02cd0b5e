import pytest

from wyoming_indic_tts.errors import RequestError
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
        *(
            f'{heading}\nhall,"{LINES[0]}"\n# a note\nall,"He said ""come"" twice" \n'.encode()
            for heading in ("कमरा,संदेश", "Room,Announcement text", "Message ID,TTS_message", "அறை,செய்தி")
        ),
        f"संदेश\tकमरा\n{LINES[0]}\thall\n{LINES[1]}\t\n".encode(),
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
        (b"Room,Message\nhall,Come\nDinner is ready\n", "Line 3 .* or fewer"),
        (b"Room,Words\nhall,Dinner is ready\nall,New message\n", "which column"),
        (b"Our list\nhall;Dinner is ready\nall;Come down\n", "which column"),
        (b"hall\tDinner is ready\nall\tCome down\n", "which column"),
        (b"Message,Text\nCome,Go\n", "which column"),
        (b'Room,Message\nhall,"Dinner\nall,Come\n', "Line 2 .* not closed"),
        (b'Room,Message\nhall,Go\nhall,"Dinner\nall,"Come"\n', "Line 3 .* not closed"),
        (b'Room,Message\nhall,"Dinner\nall,Screen 55"\n', "Line 2 .* not closed"),
        ("25°C".encode("cp1252"), "UTF-8"),
        (b"\n\n", "no announcement"),
        (b"fine\n" + b"a" * 10_001, "Line 2 .* 10,000"),
        (b"a\n" * 500_001, "1 MB"),
        (None, "cannot be read"),
    ],
    ids=range(14),
)
def test_a_bad_list_names_the_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "list").write_bytes(content)
    with pytest.raises(RequestError, match=message):
        read_announcements(tmp_path / "list")


def test_the_commas_of_numbers_and_templates_make_no_table(tmp_path):
    lines = ["Pay 1,20,000 now", "{{ iif(a,'up','down') }}", "Take 10,200 steps", '"Go now', "Tom&amp;Jerry"]
    (tmp_path / "list").write_text("\n".join(lines))
    assert read_announcements(tmp_path / "list") == lines
