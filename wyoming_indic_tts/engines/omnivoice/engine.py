"""The loaded model: a phrase and a stored voice in, sound out."""

from collections.abc import Generator

from ...audio.pcm import Samples
from ...errors import ModelError
from ...messages import Message
from ...text.phrases import close_phrase, split_to_fit
from ..base import Phrase
from ..speaking import Cancellation
from . import sources
from .duration import estimate_frames
from .network import Network
from .prompt import OmniVoicePrompter, plain_text
from .reference import Reference, stored_reference
from .shaping import finish
from .store import OmniVoiceStore
from .unmasking import unmask
from .vocoder import Vocoder
from .voice_files import reference_path

LONGEST_TARGET_FRAMES = 375  # 15 s, the size of upstream's own chunks
# Attention takes memory by the square of a pass's length.
LONGEST_PASS = 1000


class OmniVoiceEngine:
    def __init__(self, store: OmniVoiceStore) -> None:
        self._settings = store.settings
        # The vocoder comes first: the memory that inspecting it takes is free again before the backbone loads.
        self.vocoder = Vocoder(store)
        self.prompter = OmniVoicePrompter(store.published(sources.TOKENIZER))
        self.network = Network(
            store.published(sources.EMBEDDINGS),
            store.backbone(),
            store.in_float32(sources.HEADS),
            store.settings.threads,
        )

    def speak(self, phrase: Phrase, cancelled: Cancellation) -> Generator[Samples, None, None]:
        reference = stored_reference(reference_path(self._settings, phrase.speaker, phrase.language))
        if reference is None:
            raise ModelError(
                Message(
                    "omni.not_made",
                    "OmniVoice's voice {speaker} is not made yet.",
                    speaker=phrase.speaker.label,
                )
            )
        for text in self.pieces(phrase, reference):
            prompt = self.prompter.prompt(text, phrase.language, reference, reference.description)
            frames = estimate_frames(text, reference, phrase.speaker.rate)
            codes = unmask(
                self.network, prompt, frames, self._settings.omnivoice_steps, phrase.seed, cancelled
            )
            if codes is None or (decoded := self.vocoder.decode(codes, cancelled)) is None:
                return
            yield finish(decoded, reference.rms)

    def pieces(self, phrase: Phrase, reference: Reference) -> list[str]:
        """The phrase's text in closed pieces, each short enough for one pass."""

        def fits(piece: str) -> bool:
            text = close_phrase(piece, phrase.language)
            frames = estimate_frames(text, reference, phrase.speaker.rate)
            prompt = self.prompter.prompt(text, phrase.language, reference, reference.description)
            return frames <= LONGEST_TARGET_FRAMES and prompt.ids.shape[1] + frames <= LONGEST_PASS

        closed = (
            close_phrase(piece, phrase.language) for piece in split_to_fit(plain_text(phrase.text), fits)
        )
        return [text for text in closed if text]
