"""`sounds list`, `sounds add` and `sounds remove`."""

from argparse import Namespace

from ..audio.recording import read_recording
from ..settings import Settings
from ..speech.announcer import Announcer
from ..voices.sound_users import users_of
from ..voices.sounds import Sounds
from .asking import confirm


async def run_list(arguments: Namespace, settings: Settings) -> int:
    sounds = Sounds(settings.sounds_dir).describe()
    width = max(len(sound.name) for sound in sounds)
    for sound in sounds:
        facts = sound.problem or f"{sound.seconds:.1f} s, {'built in' if sound.is_built_in else 'your own'}"
        print(f"{sound.name:{width}}  {facts}")
    return 0


async def run_add(arguments: Namespace, settings: Settings) -> int:
    sounds, audio = Sounds(settings.sounds_dir), read_recording(arguments.file)
    if is_taken := sounds.has(arguments.name):
        consequences = ["Every message and preset that names it plays the new sound."]
        confirm(f"Replacing the sound {arguments.name}:", consequences, arguments.yes)
    print(f"{'Replaced' if is_taken else 'Added'} {sounds.add(arguments.name, audio)}.")
    return 0


async def run_remove(arguments: Namespace, settings: Settings) -> int:
    announcer = Announcer(settings)
    contents, texts = announcer.catalog.library.contents(), await announcer.prepared.texts()
    users = users_of(arguments.name, announcer.sounds, contents, texts)
    named = {
        "It is the chime of these presets": users.presets,
        "It is the chime of these presets on trial": users.trials,
        "These prepared announcements name it": [f"“{text}”" for text in users.announcements],
    }
    consequences = [f"{what}: {', '.join(names)}." for what, names in named.items() if names]
    confirm(f"Deleting the sound {arguments.name}:", consequences, arguments.yes)
    announcer.sounds.remove(arguments.name)
    print(f"Removed {arguments.name}.")
    return 0
