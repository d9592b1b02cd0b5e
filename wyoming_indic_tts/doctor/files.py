"""A row for each model file and artifact that an engine requires."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..engines.base import CheckResult
from ..messages import Message
from ..models import formats
from ..models.artifacts import Artifact
from ..models.download import Download
from ..models.files import ModelFile
from ..models.requirements import Requirement


def verify_all(requirements: Sequence[Requirement]) -> list[CheckResult]:
    """Read every byte. The results are for what could not be read."""
    failures = []
    for requirement in requirements:
        try:
            requirement.verify()
        except OSError as error:
            detail = Message(
                "doctor.unreadable",
                "cannot be checked ({reason}). Check the data folder's permissions.",
                reason=error.strerror,
            )
            failures.append(CheckResult(requirement.heading, "failed", detail))
    return failures


def file_results(
    requirements: Sequence[Requirement], were_damaged: set[str], models_dir: Path
) -> Iterator[CheckResult]:
    for requirement in requirements:
        if isinstance(requirement, Download):
            yield from (_model_file(requirement, file, models_dir) for file in requirement.files)
        elif isinstance(requirement, Artifact):
            yield _artifact(requirement, requirement.key in were_damaged)


def _model_file(download: Download, file: ModelFile, models_dir: Path) -> CheckResult:
    name, state = f"{file.repository.name}/{file.name}", download.state_of(file)
    if state == "absent":
        return CheckResult(name, "absent", Message("doctor.file_absent", "not downloaded"))
    if state != "ready":
        return CheckResult(
            name,
            "failed",
            Message(
                "doctor.file_damaged",
                "damaged; it is downloaded again when it is next needed, if downloads are allowed",
            ),
        )
    # A hash that nobody published only shows that the file is what it was, which may be a proxy's error page.
    if not file.sha256 and not formats.loads(file.path(models_dir), file.name):
        return CheckResult(
            name,
            "failed",
            Message(
                "doctor.file_unloadable", "It cannot be loaded. Delete it, and download or copy it again."
            ),
        )
    if (digest := download.sha256_of(file)) is None:
        return CheckResult(
            name,
            "warning",
            Message(
                "doctor.file_unrecorded",
                "Its hash cannot be recorded, so damage would not be noticed. Check the data folder's permissions.",
            ),
        )
    figures = Message("doctor.file_hash", "SHA-256 {digest}…", digest=digest[:16])
    if not file.sha256:
        return CheckResult(
            name, "ok", Message("doctor.file_loads", "It loads, and no hash is pinned for it."), figures
        )
    if digest == file.sha256:
        return CheckResult(name, "ok", Message("doctor.file_published", "It is the published file."), figures)
    detail = Message(
        "doctor.file_other", "It is not the published file. Unless you put it there on purpose, delete it."
    )
    return CheckResult(name, "warning", detail, figures)


def _artifact(artifact: Artifact, was_damaged: bool) -> CheckResult:
    name = artifact.heading
    if not artifact.is_ready():
        return CheckResult(name, "failed" if was_damaged else "absent", artifact.lack())
    if was_damaged:
        detail = Message(
            "doctor.rebuilt", "It was damaged, and has been built again. If that recurs, check the disk."
        )
        return CheckResult(name, "warning", detail)
    return CheckResult(name, "ok", Message("doctor.as_built", "It is as it was built."))
