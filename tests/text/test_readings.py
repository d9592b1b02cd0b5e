"""What is said for what is written. The readings in the files beside this one are model-labelled."""

import time
from pathlib import Path

import pytest
import regex

from tests.text.spoken import nfc, rows, spoken
from wyoming_indic_tts.text.lexicon.tables import TABLE_LANGUAGES, load_table, read_data

CASES = [row for path in sorted(Path(__file__).parent.glob("*readings.tsv")) for row in rows(path)]


@pytest.fixture(scope="module")
def indian_time():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "IST-5:30")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("row", CASES, ids=lambda row: row["language"])
def test_reading(row, indian_time):
    assert spoken(row["written"], row["language"]) == nfc(row["spoken"])


def test_announcements_keep_their_words_and_lose_their_digits(shared):
    for row in rows(shared / "data" / "announcements.tsv"):
        said = spoken(row["text"], row["language"])
        assert not regex.search(r"\d", said), row
        # Units are spelled out, and "1:02 बजे" has its clock word in another form, बजकर.
        text = regex.sub(r"°[CF]|(?<=\d:\d\d) बजे\w*|(?<=\d)\w+", "", nfc(row["text"]))
        words = iter(regex.findall(r"[\p{L}\p{M}]+", said))
        assert all(word in words for word in regex.findall(r"[\p{L}\p{M}]+", text)), (row, said)


# The units of Home Assistant's sensor classes.
SENSOR_UNITS = """% °C °F K mW W kW MW GW TW BTU/h mVA VA kVA mvar var kvar varh kvarh J kJ MJ GJ mWh Wh kWh MWh GWh TWh
cal kcal Mcal Gcal kWh/100km Wh/km mi/kWh km/kWh μV mV V kV MV mA A Hz kHz MHz GHz lx mPa Pa hPa kPa bar cbar mbar mmHg
inHg psi ppm ppb µg/m³ μg/m³ mg/m³ g/m³ mg/dL mmol/L S/cm mS/cm μS/cm mm cm m km in ft yd mi nmi m² cm² km² mm² in² ft²
yd² mi² ac ha L mL gal m³ ft³ CCF MCF m³/h m³/s m³/min ft³/min L/h L/min L/s gal/min mL/s m/s km/h mph kn ft/s in/s mm/s
mm/h mm/d in/h in/d g kg mg μg oz lb st dB dBA dBm W/m² bit kbit Mbit Gbit B kB MB GB TB KiB MiB GiB TiB bit/s kbit/s
Mbit/s B/s kB/s MB/s GB/s MiB/s d h min s ms μs ° rpm Bq/m³"""


@pytest.mark.parametrize("code", [code for code in TABLE_LANGUAGES if code != "en"])
def test_sensor_units_are_said_in_the_language(code):
    number = spoken("7", code)
    for unit in SENSOR_UNITS.split():
        said = spoken(f"7 {unit}", code)
        assert number in said and said != number, unit
        assert not regex.search(r"[\p{Latin}\p{Greek}µ]", said), (unit, said)


def test_every_unit_is_made_of_known_words():
    common = read_data("common")
    names = [name for name, *_ in common["units"].values()] + [
        key for keys in common["currencies"].values() for key in keys
    ]
    keys = {key for name in names for key in regex.findall("[a-z]+", name)} | set(common["prefixes"].values())
    assert keys <= set(load_table("en").units)


@pytest.mark.parametrize("code", [code for code in TABLE_LANGUAGES if code != "en"])
def test_every_kind_is_said_in_every_language(code):
    """A decision about a span holds in all languages, so each must have the words for it."""
    table = load_table(code)
    word, says = table.weekdays[0], table.symbols

    def said(text):
        result = spoken(f"{word}, {text}", code).removeprefix(f"{word}, ")
        assert not regex.search(r"\p{Latin}", result), (text, result)
        return result

    def digits(text):
        return " ".join(table.below_hundred[int(digit)] for digit in text)

    assert (
        said("75.0 %")
        == said("75%")
        == said(f"75 {table.units['percent'][-1] if code in ('gu', 'mr') else table.units['percent']}")
    )
    assert said("12.3456 kWh") == said("12.35 kWh")
    assert said("Rs 500.00 Cr") == says["credit"].format(said("₹500"))
    assert (
        said(f"{table.duration_words[-1]} 10m")
        == said(f"{table.duration_words[-1]} 10 min")
        == said(f"{table.duration_words[-1]} 10 minutes")
    )
    assert said(f"10m {table.distance_words[-1]}") == said(f"10 m {table.distance_words[-1]}")
    assert said("10m") == f"{said('10')} {table.spell('M')}"
    assert said(f"80s {table.decade_words[-2].split()[-1]}").startswith(table.decades[6])
    assert said("3A") == f"{table.english_digits[3]} {table.spell('A')}"
    assert said(f"{table.duration_words[-1]} 1:15:00") == said(f"{table.duration_words[-1]} 1h 15m")
    assert said(f"{table.train_words[-1]} 12622").endswith(digits("12622"))
    assert said(f"{table.places[-1]} 122001").endswith(digits("122001"))
    assert said(f"1906 {table.call_words[-1]}").startswith(digits("1906"))
    assert said("A/c *4521").endswith(says["ending"].format(digits("4521")))
    assert said("DL 3C AB 4521").endswith(digits("4521"))
    assert said("PM10 85").endswith(f"{said('10')}, {said('85')}")
    assert said(f"{table.roman_words[-1]} XII").endswith(said("12"))
    assert said(f"{table.teams['IND']} 287/4") == said("IND 287/4") != f"{table.teams['IND']} {said('287/4')}"
    assert said("1.5 kg").startswith(table.fractions["1 1/2"])
    assert said("2:30 PM").split()[1].startswith(table.fractions["2 1/2"])
    assert said("unavailable°C") == table.states["unavailable"]
    assert said("partlycloudy, not_home") == f"{table.states['partlycloudy']}, {table.states['not_home']}"
    assert said("Sat, 26 Dec").startswith(table.weekdays[5])
    assert said("1 day, 2:03:04") == said("1d 2h 3m 4s")
    assert said("6ः20 PM") == said("6:20 PM")
