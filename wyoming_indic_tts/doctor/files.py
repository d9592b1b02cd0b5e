"""A row for each model file and artifact that an engine requires."""

from collections.abc import Iterator, Sequence

from ..engines.base import CheckResult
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
            detail = f"cannot be checked ({error.strerror}). Check the data folder's permissions."
            failures.append(CheckResult(requirement.heading, "failed", detail))
    return failures


def file_results(requirements: Sequence[Requirement], were_damaged: set[str]) -> Iterator[CheckResult]:
    for requirement in requirements:
        if isinstance(requirement, Download):
            yield from (_model_file(requirement, file) for file in requirement.files)
        elif isinstance(requirement, Artifact):
            yield _artifact(requirement, requirement.key in were_damaged)


def _model_file(download: Download, file: ModelFile) -> CheckResult:
    name, state = f"{file.repository.name}/{file.name}", download.state_of(file)
    if state == "absent":
        return CheckResult(name, "absent", "not downloaded")
    if state != "ready":
        return CheckResult(name, "failed", "damaged; it is downloaded again when it is next needed")
    if (digest := download.sha256_of(file)) is None:
        return CheckResult(name, "warning", "its hash cannot be recorded, so damage would not be noticed")
    if file.sha256 and digest != file.sha256:
        return CheckResult(name, "warning", f"SHA-256 {digest[:16]}… is not that of the published file")
    return CheckResult(
        name, "ok", f"SHA-256 {digest[:16]}… ({'as pinned' if file.sha256 else 'none is pinned'})"
    )


def _artifact(artifact: Artifact, was_damaged: bool) -> CheckResult:
    name, details = artifact.heading, artifact.details
    if not artifact.is_ready():
        return CheckResult(name, "failed" if was_damaged else "absent", artifact.lack())
    found = "It was damaged, and has been built again." if was_damaged else "It is as it was built."
    detail = f"{found} {details.get('summary', '')}".strip()
    return CheckResult(name, "warning" if was_damaged or details.get("warning") else "ok", detail)
