"""Making and listing the files of a library."""


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("[!.]*") if path.is_file())


def faults(library):
    return tuple(map(str, library.contents().damage))


def derive(voice):
    voice.derived_dir.mkdir(parents=True)
    (voice.derived_dir / "codes").write_text("")
    return voice.derived_dir / "codes"


def piper_folder(library, path, **files):
    folder = library.folder / path
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name.replace("_", ".")).write_bytes(content)
    return folder
