import argparse
import asyncio
import io
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import soundfile

from ..audio.pcm import SAMPLE_RATE
from ..errors import RequestError
from ..files import write_file
from ..progress import ProgressBars
from ..settings import Settings
from ..speech.announcer import Announcer

FORMATS = {"": "WAV", ".wav": "WAV", ".flac": "FLAC", ".ogg": "OGG", ".mp3": "MP3"}


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    output = Path(arguments.output)
    if output.suffix.lower() not in FORMATS or output.is_dir():
        raise RequestError(f"Cannot write audio to {output}. Name a .wav, .flac, .ogg or .mp3 file.")
    pcm = asyncio.run(_render(arguments.text, settings))
    encoded = io.BytesIO()
    samples = np.frombuffer(pcm, "<i2")
    with soundfile.SoundFile(encoded, "w", SAMPLE_RATE, 1, format=FORMATS[output.suffix.lower()]) as sound:
        # The Vorbis encoder overflows its stack when it is given minutes at once.
        for at in range(0, len(samples), SAMPLE_RATE):
            sound.write(samples[at : at + SAMPLE_RATE])
    if arguments.output == "-":
        sys.stdout.buffer.write(encoded.getvalue())
        return 0
    try:
        # Renaming over a device or a pipe would replace it.
        if output.exists() and not output.is_file():
            output.write_bytes(encoded.getvalue())
        else:
            write_file(output.resolve(), encoded.getvalue())
    except OSError as error:
        raise RequestError(f"{output} cannot be written ({error.strerror}). Choose another file.") from None
    return 0


async def _render(text: str, settings: Settings) -> bytes:
    with closing(ProgressBars()) as progress:
        async with Announcer(settings, progress) as announcer:
            return (await announcer.render(text, announcer.catalog.find(), waits_for_voice=True)).pcm
