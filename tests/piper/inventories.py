"""The phonemes that three of Piper's voices heard in training, from `phoneme_counts` in their configurations."""


def counts(common, rare):
    return dict.fromkeys([" ", ".", *common.split()], 1000) | dict.fromkeys(rare.split(), 10)


COUNTS = {
    "ta": counts("a b d e f h i j k l m n o p r s t u v z ŋ ɖ ɡ ɭ ɲ ɳ ɹ ɻ ʂ ʃ ʈ ʉ ʌ ʒ ʲ ˈ ˌ ː aɪ", "w ɣ aʊ"),
    "kn": counts("a b c d e h i j k l m n o p r s t u v ŋ ɐ ɕ ɖ ɛ ɟ ɡ ɭ ɲ ɳ ɹ ʂ ʈ ˈ ˌ ː ʰ aɪ aʊ", "ə ɪ ʃ"),
    "gu": counts(
        "a b c d e h i j k l m n o p r s t u w z ŋ ɖ ə ɛ ɟ ɡ ɪ ɲ ɳ ɾ ʂ ʃ ʈ ʊ ʋ ʌ ʲ ˈ ˌ ː \u0303 ʰ aɪ aʊ",
        "f ɔ χ \u0329",
    ),
}
VOWEL_CLUSTERS = [["a", "ɪ"], ["a", "ʊ"], ["e", "ɪ"], ["o", "ʊ"], ["ɔ", "ɪ"]]
