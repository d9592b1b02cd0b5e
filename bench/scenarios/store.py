"""What a large store of prepared speech costs the server."""

import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection
from urllib.request import ProxyHandler, build_opener

from wyoming_indic_tts.audio.pcm import silent_pcm, to_wav
from wyoming_indic_tts.files import write_file
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer
from wyoming_indic_tts.speech.prepared import tables
from wyoming_indic_tts.speech.prepared.record import Entry, checksum, id_of

from ..errors import BenchError, Missing
from ..listening import listen
from ..processes import Process, free_port
from ..scenario import Figures, Scenario
from ..testbed import Testbed

VOICE = "en-espeak"
ROOMS = ("hall", "kitchen", "garden", "garage", "attic", "cellar", "office", "porch", "shed", "yard")
# 2,000 variants for each room. All begin with one sentence, which is the hardest case to look up.
TEMPLATE = (
    "Attention please. The {red|blue|green|white|black|grey|old|new|big|small} "
    "{door|window|gate|lamp|fan|pump|tap|oven|kettle|heater|blind|lock|plug|light|bell|clock|radio|motor|valve|hose} "
    "in the ROOM is {on|off|open|shut|hot|cold|wet|dry|busy|idle}."
)
ALARM = "<urgent>Attention please. The old pump in the cellar is hot."
CASE = "20,000 stored sentences"


def store(testbed: Testbed, scenario: Scenario) -> None:
    """Each round starts a server. Its figures are seconds of the server's own CPU time."""
    with scenario.starting(CASE):
        if not shutil.which("espeak-ng"):
            raise Missing("install espeak-ng")
        folder = scenario.enter_context(testbed.scratch_data())
        _fill(folder)

        def start(_: int) -> Figures:
            page = f"http://127.0.0.1:{free_port()}"

            def get(route: str) -> None:
                with build_opener(ProxyHandler({})).open(f"{page}/api/{route}") as reply:
                    reply.read()

            with testbed.server(folder, "espeak", "--web-uri", page) as server:
                process = server.process
                figures = {
                    "first_message_cpu": _cpu_of(process, lambda: listen(server.port, ALARM, VOICE)),
                    "first_status_cpu": _cpu_of(process, lambda: get("status")),
                    "status_cpu": _cpu_of(process, lambda: get("status")),
                    "first_list_cpu": _cpu_of(process, lambda: get("announcements")),
                    "list_cpu": _cpu_of(process, lambda: get("announcements")),
                }
                process.log.seek(0)
                if b"2 of 2" not in process.log.read():
                    raise process.failure("did not play the stored sentences")
                return figures

        scenario.cases[CASE] = start
    scenario.run(testbed.rounds)


def _cpu_of(process: Process, work: Callable[[], object]) -> float:
    clock = (
        ~process.popen.pid << 3
    ) | 2  # Linux's clock of a process's CPU time; psutil's has steps of 10 ms
    before = time.clock_gettime(clock)
    work()
    return time.clock_gettime(clock) - before


def _fill(folder: Path) -> None:
    """Store the variants directly, since speaking them would take minutes. Each has a file of near silence."""
    prepared = Announcer(Settings(folder, engines=("espeak",))).prepared
    readings, voice = prepared.readings, prepared.readings.voice(VOICE)
    if voice is None:
        raise BenchError(f"There is no voice {VOICE}.")
    model = readings.audio_of(readings.read(ALARM, voice), voice)

    def fill(db: Connection) -> None:
        for text in (TEMPLATE.replace("ROOM", room) for room in ROOMS):
            prepared.store.add(db, Entry(id_of(VOICE, text), "template", VOICE, text))
        for message in tables.messages(db, "true"):
            sentences = []
            for sentence, words in zip(
                model.sentences, message.text.replace(". ", ".|").split("|"), strict=True
            ):
                seconds = 1.0 if words in ALARM else 0.01
                wav = to_wav(id_of(words).encode() + silent_pcm(seconds))
                if not (path := prepared.store.file(checksum(wav), is_kept=False)).exists():
                    write_file(path, wav, durable=False)
                clip = replace(sentence.clips[0], digest=checksum(wav))
                sentences.append(replace(sentence, text=words, clips=(clip,)))
            prepared.store.put(db, replace(message, audio=replace(model, sentences=tuple(sentences))), {})
        db.execute("UPDATE message SET checked = ?", [readings.sources(voice, model.languages)])

    prepared.store.write(fill)
