import asyncio
import json

from tests.prepared.home import home_in
from wyoming_indic_tts.cli import main

DINNER, TANK = "Dinner is ready", "The tank is {0..100..50}% full."


def test_list_and_remove(data, capsys):
    async def prepare():
        async with home_in(data) as home:
            await home.prepare(DINNER, takes=1)
            await home.prepare(DINNER, "en-omni-male")
            await home.prepare(TANK)

    def run(*words):
        status = main(["prepared", *words, "--data-dir", str(data), "--engine", "indic-mio"])
        out, err = capsys.readouterr()
        return status, err if status else out

    assert run("list") == (0, "Nothing is prepared.\n")
    asyncio.run(prepare())
    (data / "prepared/broken.json").write_text("{")  # as an earlier release may have left it
    states = ("take 2, ready", "take 1, ready", "3 of 3 variants", "record damaged")
    for state, line in zip(states, run("list")[1].splitlines(), strict=True):
        assert state in line
    status, refusal = run("remove", f"{DINNER}.")
    assert status == 2 and "en-mio-female and en-omni-male. Choose one with --voice" in refusal
    for words in ((f"{DINNER}.", "--voice", "en-omni-male"), (TANK,), ("broken",)):
        assert run("remove", *words)[1].startswith("Removed")
    assert (
        run("remove", TANK)[0]
        == run("remove", "")[0]
        == run("remove", DINNER, "--voice", "en-mio-male")[0]
        == 2
    )
    left = json.loads(run("list", "--json")[1])
    assert [
        (row["voice"], row["take"])
        for kind in ("announcements", "templates", "found", "damaged")
        for row in left[kind]
    ] == [("en-mio-female", 1)]
    assert len(list(data.rglob("*.wav"))) == 1
