"""Keeping to the phonemes that a voice was trained on.

An English name in an Indic sentence comes from the phonemizer in English phonemes. Every voice has an id for
each, but one that never heard it makes noise of it.
"""

from collections.abc import Mapping, Sequence

# A phoneme that was heard less often in training is as good as unknown.
FEWEST_EXAMPLES = 50

# Each sound, and what a speaker of an Indian language says for it, the nearest first. Two letters are a sound
# of their own, whether the voice takes them as one phoneme or as two.
_SUBSTITUTES = """
    əʊ oː o | oʊ oː o | eɪ eː e | ɔɪ oj oi | aɪ aj ai | aʊ au av aʋ | iə ija ia | eə eːr eː | ʊə uːr uː
    tʃ c tɕ | dʒ ɟ dz | ɑː aː | ɜː ər ʌr ɐr ar
    ɪ i | ᵻ ɪ i | ʊ u | ʉ u | ɛ e | æ ɛ e | a ʌ ɐ | ɑ a | ɒ ɔ aː | ɔ o | ɐ ə ʌ a | ə ʌ ɐ a | ʌ ə ɐ a | ɜ ə ʌ ɐ a
    ɚ ər ʌr ɐr ar | θ tʰ t | ð d | f pʰ p | v ʋ w b | w ʋ v u | ʋ v w | z ɟ dʒ s | ʒ z ɟ ʃ ɕ | ʃ ɕ ʂ s
    ɹ ɾ r | ɾ r ɹ | r ɾ ɹ | ɫ l | ɬ l | ŋ n | x kʰ k | χ kʰ k | ɣ ɡ | q k | h ɦ | ʔ ʈ t | ʍ w ʋ v | ʲ j
"""
_NEAREST = {
    sound: others for sound, *others in map(str.split, _SUBSTITUTES.strip().replace("\n", "|").split("|"))
}
_MARKS = frozenset("\u0303\u0329\u032a\u032fʰ")  # of a sound that can do without


class Inventory:
    def __init__(self, counts: Mapping[str, int]) -> None:
        """`counts` is `phoneme_counts` of the voice's configuration. Without any, nothing is replaced."""
        self._known = {phoneme for phoneme, count in counts.items() if count >= FEWEST_EXAMPLES}

    def nearest(self, phonemes: Sequence[str]) -> list[str]:
        if not self._known:
            return list(phonemes)
        result: list[str] = []
        place = 0
        while place < len(phonemes):
            pair = phonemes[place : place + 2]
            is_one_sound = "".join(pair) in _NEAREST and not self._known.issuperset(pair)
            sound = pair if is_one_sound else pair[:1]
            place += len(sound)
            for phoneme in self._substitute(sound):
                if phoneme != "ː" or result[-1:] != ["ː"]:
                    result.append(phoneme)
        return result

    def _substitute(self, sound: Sequence[str]) -> Sequence[str]:
        written = "".join(sound)
        if self._known.issuperset(sound):
            return sound
        if written in _MARKS:
            return ()
        return next((list(each) for each in _NEAREST.get(written, ()) if self._known.issuperset(each)), sound)
