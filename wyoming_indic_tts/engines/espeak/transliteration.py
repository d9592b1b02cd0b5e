"""Ol Chiki and Meetei Mayek, which eSpeak NG cannot read, in Devanagari letters of about the same sound."""

import regex

_VIRAMA = "्"
_VOWEL_SIGNS = dict(zip("आइईउऊएऐओऔऑ", "ािीुूेैोौॉ", strict=True)) | {"अ": ""}
_VOWELS = {sign: vowel for vowel, sign in _VOWEL_SIGNS.items()}
_ASPIRATED = dict(zip("कगचजटडतदपब", "खघछझठढथधफभ", strict=True))


def _pairs(letters: str, sounds: str, ending: str = "") -> dict[int, str]:
    return {ord(letter): sound + ending for letter, sound in zip(letters, sounds, strict=True)}


# An alphabet: a consonant has no vowel of its own.
_OL_CHIKI = (
    _pairs("ᱛᱜᱞᱠᱡᱢᱣᱥᱦᱧᱨᱪᱫᱬᱭᱯᱰᱱᱴᱵᱶᱷᱝ", "तगलकजमवसहञरचदणयपडनटबवहङ", _VIRAMA)
    | {ord("ᱲ"): "ड़" + _VIRAMA}
    | _pairs("ᱚᱟᱤᱩᱮᱳᱸᱺ᱾᱿᱐᱑᱒᱓᱔᱕᱖᱗᱘᱙", "ऑआइउएओँँ।।0123456789")
    | dict.fromkeys(map(ord, "ᱹᱻᱼᱽ"), "")
)
# Like Devanagari, but with letters of their own for the consonants that end a syllable.
_MEETEI_MAYEK = (
    _pairs("ꯀꯁꯂꯃꯄꯅꯆꯇꯈꯉꯊꯋꯌꯍꯐꯒꯓꯔꯕꯖꯗꯘꯙꯚꫢꫣꫤꫥꫦꫧꫨꫩꫪ", "कसलमपनचतखङथवयहफगझरबजदघधभछञटठडढणशष")
    | _pairs("ꯛꯜꯝꯞꯟꯠꯡ", "कलमपनतङ", _VIRAMA)
    | _pairs("ꯑꯎꯏꯢꫠꫡꯣꯤꯥꯦꯧꯨꯩꯪ꯭ꫫꫬꫭꫮꫯꫵ꫶", "अउइइएओोिाेौुैं्ीूैौौः्")
    | _pairs("꯫꫰꫱꯰꯱꯲꯳꯴꯵꯶꯷꯸꯹", "।,?0123456789")
    | dict.fromkeys(map(ord, "꯬ꫲꫳꫴ"), "")
)

_WORD = regex.compile(r"(?P<santali>\p{sc=Ol_Chiki}+)|\p{sc=Meetei_Mayek}+")
_ASPIRATION = regex.compile(f"([{''.join(_ASPIRATED)}]){_VIRAMA}ह")
_VOWEL_AFTER_CONSONANT = regex.compile(f"{_VIRAMA}([{''.join(_VOWEL_SIGNS)}])")
_SIGN_ON_CARRIER = regex.compile(f"अ([{''.join(_VOWELS)}])")
_FINAL_INHERENT_VOWEL = regex.compile(r"(?<=[क-ह])(?![\p{L}\p{M}])")
_DOTTED_A = regex.compile("ᱟ(?=[ᱹᱺ])")


def in_devanagari(text: str) -> str:
    """Other scripts are left as they are."""
    return _WORD.sub(lambda word: _santali(word[0]) if word["santali"] else _manipuri(word[0]), text)


def _santali(word: str) -> str:
    word = _DOTTED_A.sub("अ", word).translate(_OL_CHIKI)
    word = _ASPIRATION.sub(lambda found: _ASPIRATED[found[1]], word)
    return _with_final_vowel(_VOWEL_AFTER_CONSONANT.sub(lambda found: _VOWEL_SIGNS[found[1]], word))


def _manipuri(word: str) -> str:
    return _with_final_vowel(
        _SIGN_ON_CARRIER.sub(lambda found: _VOWELS[found[1]], word.translate(_MEETEI_MAYEK))
    )


def _with_final_vowel(word: str) -> str:
    """Hindi's rules would drop an inherent vowel at the end of a word."""
    return _FINAL_INHERENT_VOWEL.sub("ा", word)
