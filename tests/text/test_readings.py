"""What is said for what is written. `readings.tsv` is model-labelled; the shared files are outside data."""

import csv
from pathlib import Path

import pytest
import regex

from tests.text.spoken import nfc, spoken
from wyoming_indic_tts.text.tables import TABLE_LANGUAGES, load_table, read_data

SPELLING_VARIANTS = {"़": "", "ँ": "ं", "छः": "छह", "नवे": "नबे", "अट्ठारह": "अठारह", "रुपये": "रुपए"}


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def folded(text):
    text = " ".join(nfc(text).split())
    for variant, standard in SPELLING_VARIANTS.items():
        text = text.replace(variant, standard)
    return text


@pytest.mark.parametrize(
    "row", rows(Path(__file__).with_name("readings.tsv")), ids=lambda row: row["language"]
)
def test_reading(row):
    assert spoken(row["written"], row["language"]) == nfc(row["spoken"])


def test_agrees_with_nemo(shared):
    cases = [
        (code, row)
        for code in ("hi", "mr")
        for row in rows(shared / "data" / "normalization" / f"{code}.tsv")
    ]
    misses = [row for code, row in cases if folded(spoken(row["written"], code)) != folded(row["spoken"])]
    assert len(misses) <= 0.05 * len(cases), misses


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
