"""`prune` frees what the settings do not use, and nothing that cannot be had again."""


from filelock import FileLock

from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.storage import disk_usage, prune, unused
from wyoming_indic_tts.settings import Settings


def files_in(folder):
    return {
        path: path.stat().st_size
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".lock" and path.name != ".lock"
    }


def test_the_sizes_add_up_and_what_another_process_is_fetching_is_left(twins_dir):
    settings = Settings(twins_dir, engines=("espeak",))
    models = sum(files_in(twins_dir / "models").values())
    assert disk_usage(settings)[0].size == sum(item.size for item in unused(settings)) == models
    with FileLock(sources.CODEC.folder(settings.models_dir) / ".lock"):
        freed = sum(item.size for item in prune(settings))
    assert disk_usage(settings)[0].size == models - freed > 0
    assert sources.CODEC_WEIGHTS.is_present(settings.models_dir)
