"""Real speech through the whole server, with Whisper listening."""

import pytest

from tests.support.server import Server
from tests.support.whisper import share_heard, transcribe

# As an automation would write it, and as a person would say it, in Whisper's American spelling. Model-labelled.
ANNOUNCEMENTS = {
    "The living room is 24°C.": "The living room is twenty four degrees Celsius.",
    "Humidity is at 65% in the bedroom.": "Humidity is at sixty five percent in the bedroom.",
    "Your alarm is set for 6:30 AM.": "Your alarm is set for six thirty AM.",
    "The next train leaves at 7:45 PM.": "The next train leaves at seven forty five PM.",
    "The washing machine will finish in 12 min.": "The washing machine will finish in twelve minutes.",
    "The water tank holds 750 L.": "The water tank holds seven hundred and fifty liters.",
    "The heater is using 1.5 kW.": "The heater is using one point five kilowatts.",
    "You used 18 kWh today.": "You used eighteen kilowatt hours today.",
    "The wind is blowing at 32 km/h.": "The wind is blowing at thirty two kilometers per hour.",
    "We expect 15 mm of rain tonight.": "We expect fifteen millimeters of rain tonight.",
    "Your electricity bill is ₹2,350.": "Your electricity bill is two thousand three hundred and fifty rupees.",
    "The freezer is at -18°C.": "The freezer is at minus eighteen degrees Celsius.",
    "There are 3 windows and 2 doors open.": "There are three windows and two doors open.",
    "The parcel weighs 4.2 kg.": "The parcel weighs four point two kilograms.",
    "The school bus is 5 km away.": "The school bus is five kilometers away.",
    "The mains supply has dropped to 190 V.": "The mains supply has dropped to one hundred and ninety volts.",
    "Someone is waiting on the 3rd floor.": "Someone is waiting on the third floor.",
    "The battery is down to 9%.": "The battery is down to nine percent.",
    "Dinner will be ready at 8:15 PM.": "Dinner will be ready at eight fifteen PM.",
    "The fan will turn off after 2 hours and 45 minutes.": (
        "The fan will turn off after two hours and forty five minutes."
    ),
}
PLAIN = [
    "The front door is open.",
    "Please turn off the kitchen light before you leave.",
    "The washing machine has finished.",
    "It is going to rain this evening.",
    "There are 3 people at the gate.",
]
OPTIONS = ("--engine", "piper,espeak", "--voice", "en-piper-ljspeech")


def spoken(server, texts, voice):
    server.wait_until_ready(voice, "Ready.", seconds=240)
    start = len(server.log)
    clips = [server.say(text, voice).samples for text in texts]
    assert server.stood_in(start) == []
    return clips


def test_whisper_understands_espeak_and_piper(tmp_path):
    with Server(tmp_path, *OPTIONS, online=True) as server:
        clips = spoken(server, ANNOUNCEMENTS, "en-piper-ljspeech") + spoken(server, PLAIN, "en-espeak")
    pairs = transcribe(clips, [*ANNOUNCEMENTS.values(), *PLAIN])
    assert len(ANNOUNCEMENTS) == 20
    assert share_heard(pairs[:20]) >= 0.9
    assert share_heard(pairs[20:]) >= 0.8


@pytest.mark.long
def test_and_piper_at_every_pace(tmp_path):
    written, said = list(ANNOUNCEMENTS)[::2], list(ANNOUNCEMENTS.values())[::2]
    with Server(tmp_path, *OPTIONS, online=True) as server:
        groups = [
            spoken(
                server, [f'<prosody rate="{rate}">{text}</prosody>' for text in written], "en-piper-ljspeech"
            )
            for rate in (1, 0.8, 1.25)
        ]
    pairs = transcribe([clip for group in groups for clip in group], said * 3)
    usual, slower, faster = map(share_heard, (pairs[:10], pairs[10:20], pairs[20:]))
    print(f"Words heard at rates 1, 0.8 and 1.25: {usual:.1%}, {slower:.1%}, {faster:.1%}")
    # Piper draws its own noise, so two runs at one rate also differ by a word or two.
    assert min(slower, faster) >= usual - 0.04
    lengths = [sum(map(len, group)) for group in groups]
    assert lengths[1] > 1.2 * lengths[0] and lengths[2] < 0.85 * lengths[0]
