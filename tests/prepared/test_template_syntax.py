import pytest

from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.speech.prepared.ranges import offer_ranges
from wyoming_indic_tts.speech.prepared.templates import MOST_VARIANTS, variants_of


@pytest.mark.parametrize(
    ("template", "variants"),
    [
        ("{छत|आँगन} की टंकी {0..5..5}%", "छत की टंकी 0%/छत की टंकी 5%/आँगन की टंकी 0%/आँगन की टंकी 5%"),
        ("Come { now | | now } please", "Come now please/Come please"),
        ("{3..1}", "3/2/1"),
        ("{ -1 .. 1 }", "-1/0/1"),
        ("{0..11..5}", "0/5/10"),
        ("{100..300..100}", "100/200/300"),
        ("{08..10}", "08/09/10"),
        ("{९..११}", "9/10/11"),
        ("{18..19..0.5}", "18/18.5/19"),
        ("{0.1..0.3}", "0.1/0.2/0.3"),
        ("{-0.5..0.5..0.5}", "-0.5/0/0.5"),
        ("{06:00..07:00..30}", "06:00/06:30/07:00"),
        ("{9:59..10:00}", "9:59/10:00"),
        ("{23:00..01:00..1:00}", "23:00/0:00/1:00"),
        ("{00:00..24:00..720}", "00:00/12:00"),
        ("{11:30 am..12:30 PM..30}", "11:30 AM/12:00 PM/12:30 PM"),
        ("{5|6} {%|लीटर} {aside}", "5 % {aside}/5 लीटर {aside}/6 % {aside}/6 लीटर {aside}"),
        ("{Wait...|Go}", "Wait.../Go"),
    ],
)
def test_a_template_lists_its_variants(template, variants):
    assert variants_of(template) == variants.split("/")


@pytest.mark.parametrize("text", ["खाना तैयार है | आओ", "Wait... 1..2", "An {aside}", "A smile :-}"])
def test_other_text_is_no_template(text):
    assert variants_of(text) is None


def test_the_limit_is_exact():
    assert len(variants_of("{1..1000} {a|b}")) == MOST_VARIANTS
    with pytest.raises(RequestError, match="2,001 variants, and the limit is 2,000"):
        variants_of("{0..2000}")


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{0..999999999999..0.000001}" * 300, "far too many"),
        ("{00:00..23:59} {a|b}", "2,880 variants"),
        ("{1..2000} " + "a" * 500, "characters together"),
        ("{0..5..0}", "cannot be 0"),
        ("{6:00..7:00..0}", "cannot be 0"),
        ("{6:00..25:00}", "25:00 is not a time"),
        ("{6:00 AM..22:00}", "not a list or a range"),
        *(
            (bad, "not a list or a range")
            for bad in (
                "{0..}",
                "{a..z}",
                "{0-100}",
                "{0…100}",
                "{1..2..3..4}",
                "{छत,आँगन}",
                "{छत।आँगन}",
                "{on/off}",
            )
        ),
        *((bad, "no partner") for bad in ("{a|b", "0..5}", "{a|{b|c}}", "{{a|b}|c}", "{a|b} {")),
        ("{empty|1..100}", "mixes a list and a range"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_template_is_refused_with_its_fault(template, message):
    with pytest.raises(RequestError, match=message):
        variants_of(template)


@pytest.mark.parametrize(
    ("jinja", "form"),
    [
        ("टंकी {{ states('sensor.tank') | int }} प्रतिशत", "टंकी {0..100} प्रतिशत"),
        ("It is {{ now().strftime('%H:%M') }}", "It is {00:00..23:59}"),
        ("It is {{ 'open' if is_state('cover.a', 'open') else 'shut' }}", "It is {open|shut}"),
        ("It is {{ iif(is_state('cover.a', 'open'), 'up', 'down') }}", "It is {up|down}"),
        ("{{ ['Hi', 'Hello'] | random }}{# a note #}", "{Hi|Hello}"),
        ("Good {% if a %}day{% elif b %}evening{% else %}night{% endif %}", "Good {day|evening|night}"),
        ("Come {%- if late -%} now{% endif %}", "Come { now|}"),
    ],
)
def test_jinja_is_refused_with_a_form_that_works(jinja, form):
    with pytest.raises(RequestError, match="Jinja") as refusal:
        variants_of(jinja)
    assert str(refusal.value).endswith(f": {form}") and variants_of(form)


@pytest.mark.parametrize(
    ("message", "offered"),
    [
        ("टंकी 75% भरी है।", "टंकी {0..100}% भरी है।"),
        ("It is 21.5 degrees.", "It is {11.5..31.5..0.5} degrees."),
        ("It is -3 outside", "It is {-53..47} outside"),
        ("The bus comes at 07:30.", "The bus comes at {00:00..23:55..5}."),
        ("It is 7:31 PM", "It is {12:00 AM..11:59 PM..1}"),
        ("टंकी 1 में पानी 75% है।", "टंकी 1 में पानी {0..100}% है।"),
        ("Room 12 is at 24 degrees", "Room 12 is at {0..100} degrees"),
        ("Tank 2 holds 40", "Tank 2 holds {0..100}"),
        ("At 24 degrees the tank is 75% full", "At {19..29} degrees the tank is {0..100}% full"),
        ("Tank 85, battery 40", "Tank {65..100}, battery {20..60}"),
        ("Tank 1 has 2, 3, 4, 5, 6, 7, 8, 9, 10 or 11", None),
        ('<break time="2s"/>PM2.5 on 12/03/2026 cost 1,200; call 9876543210', "the same"),
        ("Flat 0891 rang", "the same"),
    ],
)
def test_the_numbers_of_a_message_are_offered_as_ranges(message, offered):
    template = offer_ranges(message)
    assert template == {None: template, "the same": message}.get(offered, offered)
    assert message in (variants_of(template) or [template])
