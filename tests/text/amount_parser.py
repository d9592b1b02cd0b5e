"""Turn a spoken price back into its value.

It shares no code with the reader, and only the words for 0 to 99, which outside data checks. Spaces are ignored, and
sound changes are undone by comparing consonants and vowels apart.
"""

import unicodedata
from fractions import Fraction
from functools import cache

from wyoming_indic_tts.text.lexicon.tables import read_data

# Stems. "half" stands before its number and "+half" after it; "less" is a quarter less than its number.
WORDS = {
    "en": "point=point 100=hundred 1e3=thousand 1e5=lakh 1e7=crore 1e6=million skip=and "
    "₹=rupee $=dollar /100=pais,cent",
    "hi": "point=दशमलव 100=सौ 1e3=हज़ार 1e5=लाख 1e7=करोड़ 1e6=मिलियन ₹=रुप $=डॉलर /100=पैस,सेंट 1.5=डेढ़ 2.5=ढाई "
    "half=साढ़े quarter=सवा less=पौने",
    "mr": "point=पूर्णांक 100=शे,शंभर 1e3=हजार 1e5=लाख 1e7=कोटी 1e6=मिलियन ₹=रुपय $=डॉलर /100=पैस,पैश,सेंट 1.5=दीड "
    "2.5=अडीच half=साडे quarter=सव्वा less=पावणे",
    "ne": "point=दशमलव 100=सय 1e3=हजार 1e5=लाख 1e7=करोड 1e6=मिलियन ₹=रुपैयाँ $=डलर /100=पैसा,सेन्ट 1.5=डेढ 2.5=अढाई "
    "half=साढे quarter=सवा less=पौने",
    "gu": "point=દશાંશ 100=સો 200=બસો 1e3=હજાર 1e5=લાખ 1e7=કરોડ 1e6=મિલિયન ₹=રૂપિય $=ડોલર /100=પૈસ,સેન્ટ 1.5=દોઢ 2.5=અઢી "
    "half=સાડા quarter=સવા less=પોણા",
    "pa": "point=ਦਸ਼ਮਲਵ 100=ਸੌ 1e3=ਹਜ਼ਾਰ 1e5=ਲੱਖ 1e7=ਕਰੋੜ 1e6=ਮਿਲੀਅਨ ₹=ਰੁਪ $=ਡਾਲਰ /100=ਪੈਸ,ਸੈਂਟ 1.5=ਡੇਢ 2.5=ਢਾਈ "
    "half=ਸਾਢੇ quarter=ਸਵਾ less=ਪੌਣੇ",
    "ur": "point=اعشاریہ 100=سو 1e3=ہزار 1e5=لاکھ 1e7=کروڑ 1e6=ملین ₹=روپ $=ڈالر /100=پیس,سینٹ 1.5=ڈیڑھ 2.5=ڈھائی "
    "half=ساڑھے quarter=سوا less=پونے",
    "bn": "point=দশমিক 100=শো 200=দুশো 1e3=হাজার 1e5=লাখ,লক্ষ 1e7=কোটি 1e6=মিলিয়ন ₹=টাকা $=ডলার /100=পয়সা,সেন্ট 1.5=দেড় "
    "2.5=আড়াই half=সাড়ে quarter=সোয়া less=পৌনে",
    "as": "point=দশমিক 100=শ,এশ 200=দুশ 1e3=হাজাৰ 1e5=লাখ 1e7=কোটি 1e6=মিলিয়ন ₹=টকা $=ডলাৰ /100=পইচা,চেণ্ট,ছেণ্ট 1.5=ডেৰ "
    "2.5=আঢ়ৈ half=চাৰে",
    "or": "point=ଦଶମିକ 100=ଶହ,ଶହେ 1e3=ହଜାର 1e5=ଲକ୍ଷ 1e7=କୋଟି 1e6=ମିଲିୟନ ₹=ଟଙ୍କା $=ଡଲାର /100=ପଇସା,ସେଣ୍ଟ 1.5=ଦେଢ଼ 2.5=ଅଢ଼େଇ "
    "half=ସାଢ଼େ",
    "ta": "point=புள்ளி 100=நூறு,நூற்று 200=இருநூறு,இருநூற்று 300=முந்நூறு,முந்நூற்று 400=நானூறு,நானூற்று 500=ஐநூறு,ஐநூற்று "
    "600=அறுநூறு,அறுநூற்று 700=எழுநூறு,எழுநூற்று 800=எண்ணூறு,எண்ணூற்று 900=தொள்ளாயிரம்,தொள்ளாயிரத்து 1=ஒரு,ஓர் 3=மூவ் "
    "1e3=ஆயிரம்,ஆயிரத்து 1e5=லட்சம்,லட்சத்து,இலட்சம் 1e7=கோடி,கோடியே 1e6=மில்லியன் ₹=ரூபாய் $=டாலர் /100=பைசா,சென்ட் "
    "+half=அரை +quarter=ஏகால் +three=ஏமுக்கால் skip=ய்",
    "te": "point=పాయింట్ 100=వంద,వందల,వందలు,నూట 1=ఒక 1e3=వెయ్యి,వేల,వేలు 1e5=లక్ష,లక్షల,లక్షలు 1e7=కోటి,కోట్ల,కోట్లు "
    "1e6=మిలియన్ ₹=రూపాయ,రూపాయల $=డాలర్,డాలర్ల /100=పైస,సెంట్ +half=న్నర +quarter=ంపావు +three=ముప్పావు",
    "kn": "point=ಪಾಯಿಂಟ್ 100=ನೂರ 200=ಇನ್ನೂರ 300=ಮುನ್ನೂರ 400=ನಾನೂರ 500=ಐನೂರ 900=ಒಂಬೈನೂರ 1e3=ಸಾವಿರ,ಸಾವಿರದ 1e5=ಲಕ್ಷ,ಲಕ್ಷದ "
    "1e7=ಕೋಟಿ 1e6=ಮಿಲಿಯನ್ ₹=ರೂಪಾಯಿ $=ಡಾಲರ್ /100=ಪೈಸೆ,ಸೆಂಟ್ +half=ಊವರೆ +quarter=ಊಕಾಲು +three=ಊಮುಕ್ಕಾಲು",
    "ml": "point=ദശാംശം 100=നൂറ്,നൂറ്റി 200=ഇരുന്നൂറ്,ഇരുന്നൂറ്റി 300=മുന്നൂറ്,മുന്നൂറ്റി 400=നാനൂറ്,നാനൂറ്റി 500=അഞ്ഞൂറ്,അഞ്ഞൂറ്റി "
    "600=അറുന്നൂറ്,അറുന്നൂറ്റി 700=എഴുന്നൂറ്,എഴുന്നൂറ്റി 800=എണ്ണൂറ്,എണ്ണൂറ്റി 900=തൊള്ളായിരം,തൊള്ളായിരത്തി 1=ഒരു 3=മൂവ് 5=അയ്യ് "
    "8=എണ്ണ് 10=പതിന് 1e3=ആയിരം,ആയിരത്തി 1e5=ലക്ഷം,ലക്ഷത്തി 1e7=കോടി 1e6=മില്യൺ ₹=രൂപ $=ഡോളർ,ഡോളറ് /100=പൈസ,സെന്റ് "
    "+half=അര +quarter=ഏകാൽ,ഏകാല് +three=ഏമുക്കാൽ,ഏമുക്കാല് skip=യ്",
}
# The form of a final "one" before a noun.
ONES = {"ta": ("ொன்று", "ொரு", "ோர்"), "ml": ("ൊന്ന്", "ൊരു"), "te": ("ఒకటి", "ఒక")}
PARTS = {"half": 2, "quarter": 1, "less": -1, "+half": 2, "+quarter": 1, "+three": 3}


def sounds(text):
    """Each letter by its name, so that a vowel is the same as a letter and as a sign. Short a and u are left out."""
    names = (unicodedata.name(character, "").split() for character in unicodedata.normalize("NFC", text))
    kept = (name for name in names if name[-1] not in ("SPACE", "VIRAMA", "NON-JOINER"))
    dravidian = ("TAMIL", "TELUGU", "KANNADA", "MALAYALAM")
    return tuple(name[-1] for name in kept if not (name[0] in dravidian and name[-1] in ("A", "U")))


@cache
def lexicon(code):
    words = {}
    for value, word in enumerate(read_data(code)["below_hundred"]):
        written, *forms = ONES.get(code, ("",))
        for form in [word, *(word.replace(written, form) for form in forms)]:
            words[sounds(form)] = str(value)
    for entry in WORDS[code].split():
        meaning, forms = entry.split("=")
        words |= {sounds(form): meaning for form in forms.split(",")}
    return words


def tokens(rest, code):
    """The meanings of the words, longest first. Only the ending of a currency may be left over."""
    for length in range(min(len(rest), 30), 0, -1):
        meaning = lexicon(code).get(rest[:length])
        if meaning in ("₹", "$", "/100"):
            later = (tokens(rest[length + skip :], code) for skip in range(3))
            return [meaning, *next((each for each in later if each and each[-1] == "/100"), [])]
        if meaning and (later := tokens(rest[length:], code)):
            return [meaning, *later]
    return None


def value_of(meanings):
    groups, number, place, part = [], None, None, 0
    for meaning in meanings:
        if meaning == "point":
            place = Fraction(1, 10)
        elif meaning in PARTS and meaning.startswith("+"):
            number += Fraction(PARTS[meaning], 4)
        elif meaning in PARTS:
            part = Fraction(PARTS[meaning], 4)
        elif meaning != "skip":
            value = Fraction(meaning)
            if value == 100:
                number = (number or 1) * 100
            elif value >= 1000:
                count = (number or 0) + part if number is not None else 0
                while groups and groups[-1][1] < value:
                    count += groups.pop()[0]
                groups.append(((count or 1 + part) * value, value))
                number, place, part = None, None, 0
            elif place:
                number, place = number + value * place, place / 10
            else:
                number = (number or 0) + value
    return sum(amount for amount, _ in groups) + (number or 0) + part


def parse_price(said, code):
    """The value, and the currency's sign if the whole unit is named."""
    meanings = tokens(sounds(said), code)
    assert meanings, said
    sign = next((meaning for meaning in meanings if meaning in ("₹", "$")), None)
    cut = meanings.index(sign) if sign else -1
    return value_of(meanings[: max(cut, 0)]) + Fraction(value_of(meanings[cut + 1 : -1]), 100), sign
