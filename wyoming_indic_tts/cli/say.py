import argparse
import asyncio
import shutil
import sys
import tempfile
from contextlib import aclosing, closing
from pathlib import Path
from typing import IO

import numpy as np
import soundfile

from ..audio.pcm import SAMPLE_RATE
from ..errors import RequestError
from ..files import replacing
from ..privacy import usual_permissions
from ..progress import ProgressBars
from ..settings import Settings
from ..speech.announcer import Announcer

FORMATS = {"": "WAV", ".wav": "WAV", ".flac": "FLAC", ".ogg": "OGG", ".mp3": "MP3"}
# A header is completed last, and a pipe cannot go back to it. Longer audio waits in a file without a name.
MOST_BYTES_IN_MEMORY = 16_000_000


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    output = Path(arguments.output)
    if output.suffix.lower() not in FORMATS or output.is_dir():
        raise RequestError(f"Cannot write audio to {output}. Name a .wav, .flac, .ogg or .mp3 file.")
    with tempfile.SpooledTemporaryFile(MOST_BYTES_IN_MEMORY) as encoded:
        with soundfile.SoundFile(
            encoded, "w", SAMPLE_RATE, 1, format=FORMATS[output.suffix.lower()]
        ) as sound:
            asyncio.run(_say(arguments.text, settings, sound))
        encoded.seek(0)
        if arguments.output == "-":
            shutil.copyfileobj(encoded, sys.stdout.buffer)
        else:
            _save(encoded, output)
    return 0


async def _say(text: str, settings: Settings, sound: soundfile.SoundFile) -> None:
    with closing(ProgressBars()) as progress:
        async with Announcer(settings, progress) as announcer:
            voice = announcer.catalog.find(even_if_off=True)
            request = announcer.begin(voice, waits_for_voice=True, follows_text=not settings.voice)
            request.reader.feed(text)
            request.reader.finish()
            async with aclosing(request.audio()) as chunks:
                async for chunk in chunks:
                    samples = np.frombuffer(chunk, "<i2")
                    # The Vorbis encoder overflows its stack when it is given minutes at once.
                    for at in range(0, len(samples), SAMPLE_RATE):
                        sound.write(samples[at : at + SAMPLE_RATE])


def _save(encoded: IO[bytes], output: Path) -> None:
    try:
        # Renaming over a device or a pipe would replace it.
        if output.exists() and not output.is_file():
            with output.open("wb") as file:
                shutil.copyfileobj(encoded, file)
        else:
            with usual_permissions(), replacing(output.resolve()) as scratch, scratch.open("wb") as file:
                shutil.copyfileobj(encoded, file)
    except OSError as error:
        raise RequestError(f"{output} cannot be written ({error.strerror}). Choose another file.") from None
