"""From automations, scripts and assistants to messages, with their voices and their order."""

import pytest

from tests.home_assistant.homes import CATALOG, STATES, assistant, catalog_in, find, home_with, texts
from tests.support.home_assistant_fake import OURS, speak
from wyoming_indic_tts.home_assistant import finder
from wyoming_indic_tts.home_assistant.finder import Finder
from wyoming_indic_tts.voices.library import Adjustment

TEA = speak("Tea.")
STATE = {"condition": "state", "entity_id": "binary_sensor.front", "state": "on"}
DOORS = {"trigger": "state", "entity_id": ["binary_sensor.front", "binary_sensor.back"]}


def voiced(messages):
    return {(each.text, each.voice_id) for message in messages for each in message.sentences}


def call(name, **data):
    return {"action": f"script.{name}", "data": data}


@pytest.mark.parametrize(
    "step",
    [
        {"if": [STATE], "then": [TEA]},
        {"if": "{{ false }}", "then": speak("No."), "else": TEA},
        {"choose": {"conditions": STATE, "sequence": TEA}},
        {"choose": [{"conditions": "{{ 1 > 2 }}", "sequence": [speak("No.")]}], "default": [TEA]},
        {"parallel": [{"sequence": [STATE, {"repeat": {"while": STATE, "sequence": [TEA]}}]}]},
        {"parallel": [[TEA]]},
        {"sequence": [speak("No.") | {"enabled": False}, TEA, {"stop": "done"}, speak("No.")]},
        {"sequence": [TEA, {"not": ["{{ true }}"]}, speak("No.")]},
        {"repeat": {"for_each": [{"drink": "Tea"}], "sequence": speak("{{ repeat.item.drink }}.")}},
        {"service": "tts.speak", "entity_id": OURS, "data_template": {"message": "{{ 'Tea' }}."}},
        {
            "service_template": "tts.{{ 'speak' }}",
            "data": {"entity_id": f"tts.other, {OURS}", "message": "Tea."},
        },
        {
            "action": "tts.speak",
            "target": "{{ {'entity_id': '" + OURS + "'} }}",
            "data": "{{ {'message': 'Tea.'} }}",
        },
        {
            "sequence": [
                speak("No.", engine="tts.other"),
                {"action": "notify.phone", "data": {"message": "No."}},
                TEA,
            ]
        },
    ],
)
def test_every_kind_of_nesting_and_spelling(step):
    assert texts(*find(step)) == ["Tea."]
    assert texts(*find(others={"automation.old": {"trigger": [], "action": step}})) == ["Tea."]


def test_wrappers_at_depth_with_their_variables_and_defaults():
    scripts = {f"script.s{n}": {"sequence": [call(f"s{n + 1}", text="{{ text }}")]} for n in range(15)}
    scripts["script.s15"] = {
        "variables": {"text": "Nothing.", "voice": "en-mio-male"},
        "sequence": [
            {"variables": {"ending": "{{ thanks | default('Thank you.') }}"}},
            {"if": STATE, "then": {"variables": {"text": "Listen. {{ text }}"}}},
            speak("{{ text }} {{ ending }}", "{{ voice }}"),
        ],
    }
    turn_on = {"action": "script.turn_on", "target": {"entity_id": "script.s0"}}
    own, *alone = find(turn_on | {"data": {"variables": {"text": "The tea is ready."}}}, others=scripts)
    assert (own.source, own.text, own.reason) == ("test", "The tea is ready.", None)
    assert voiced([own]) == {(text, "en-mio-male") for text in ("The tea is ready.", "Listen.", "Thank you.")}
    assert "Nothing." in texts(*alone)


def test_a_wrapper_says_only_what_its_caller_chooses():
    options = [{"conditions": f"{{{{ kind == '{kind}' }}}}", "sequence": speak(f"{kind}.")} for kind in "AB"]
    messages = find(
        call("say", kind="Tea"),
        call("say", kind="A"),
        others={"script.say": {"sequence": {"choose": options}}},
    )
    assert [(each.source, texts(each)) for each in messages] == [("test", ["A."]), ("say", ["B."])]


def test_a_script_that_nothing_calls_has_its_fields_options():
    field = {"selector": {"select": {"options": ["Lunch", {"label": "D", "value": "Dinner"}]}}}
    scripts = {
        "script.meal": {"fields": {"meal": field}, "sequence": speak("{{ meal }} is ready.")},
        "script.any": {"sequence": speak("{{ text }}")},
    }
    meal, anything = find(others=scripts)
    assert (texts(meal), anything.reason.code) == (
        ["Lunch is ready.", "Dinner is ready."],
        "home.from-caller",
    )


def test_a_renamed_script_a_response_an_event_and_a_script_that_calls_itself():
    others = {
        "script.new": {
            "sequence": [
                {"variables": {"r": {"text": "Hi {{ who }}."}}},
                {"stop": "", "response_variable": "r"},
            ]
        },
        "script.again": {"sequence": [speak("Again."), call("again")]},
        "automation.speaker": {
            "triggers": {"trigger": "event", "event_type": "say"},
            "actions": speak("{{ trigger.event.data.text }}"),
        },
    }
    messages = find(
        call("old", who="Asha") | {"response_variable": "reply"},
        {"event": "say", "event_data": {"text": "{{ reply.text }}"}},
        call("again"),
        others=others,
        home={"registry": {"script.new": {"platform": "script", "unique_id": "old"}}},
    )
    assert texts(*messages) == ["Hi Asha.", "Again."]


def test_a_broken_automation_does_not_hide_the_others():
    broken, tea = find({"choose": "speak", "then": TEA}, others={"automation.tea": {"actions": TEA}})
    assert (broken.reason.code, texts(tea)) == ("home.fails", ["Tea."])


@pytest.mark.parametrize(
    ("triggers", "template", "expected"),
    [
        (
            DOORS | {"to": "on"},
            "{{ trigger.to_state.name }} {{ trigger.to_state.state }}",
            ["Front door on", "Back door on"],
        ),
        (
            [
                {"platform": "state", "entity_id": "binary_sensor.front", "id": "a", "to": "on"},
                {"platform": "state", "entity_id": "binary_sensor.back", "id": "b", "to": "off"},
            ],
            "{{ trigger.id }} {{ state_attr(trigger.entity_id, 'friendly_name') }} {{ states(trigger.entity_id) }}",
            ["a Front door on", "b Back door off"],
        ),
        (
            {"trigger": "numeric_state", "entity_id": "sensor.tank", "below": 3},
            "{{ states('sensor.tank') }}%",
            ["2%", "1%", "0%"],
        ),
        ({"trigger": "time", "at": "07:30:00"}, "At {{ now().strftime('%H:%M') }}", ["At 07:30"]),
        (
            {"trigger": "time_pattern", "hours": "/12"},
            "At {{ now().strftime('%-I:%M %p') }}",
            ["At 12:00 AM", "At 12:00 PM"],
        ),
        (
            [{"trigger": "sun", "variables": {"w": "Up"}}, {"trigger": "sun", "variables": {"w": "Down"}}],
            "{{ w }}",
            ["Up", "Down"],
        ),
    ],
)
def test_what_the_triggers_tell(triggers, template, expected):
    assert texts(*find(speak(template), triggers=triggers)) == expected


def test_a_threshold_far_from_the_present_value_and_a_state_after_a_wait():
    hot = {"trigger": "numeric_state", "entity_id": "sensor.heat", "above": 60}
    assert texts(*find(speak("{{ trigger.to_state.state | int }}"), triggers=hot))[:3] == ["60", "61", "62"]
    later = find(
        {"delay": 60}, speak("It is {{ states('binary_sensor.front') }}"), triggers=DOORS | {"to": "on"}
    )
    assert texts(*later) == ["It is on", "It is off"]


@pytest.mark.parametrize(
    ("options", "text", "voice"),
    [
        ({}, "चाय तैयार है।", CATALOG.find().id),
        ({}, "जेवण तयार आहे आणि सगळे खाली या.", CATALOG.default_in("mr").id),
        ({"speaker": "sad"}, "चाय तैयार है।", CATALOG.find().id),
        ({"voice": "hi-mio-male", "speaker": "sad"}, "चाय तैयार है।", "hi-mio-male-sad"),
        ({"voice": "MadhurNeural"}, "चाय तैयार है।", CATALOG.find("MadhurNeural").id),
        ({"voice": "ta-mio-nobody"}, "வணக்கம்.", CATALOG.default_in("ta").id),
    ],
)
def test_a_voice_is_the_one_that_a_request_would_get(options, text, voice):
    step = speak(text)
    step["data"]["options"] = options
    assert voiced(find(step)) == {(text, voice)}


def test_each_voice_gets_only_its_own_words():
    step = speak("{{ 'Rice.' if lunch else 'Roti.' }}", "{{ 'en-mio-male' if lunch else 'en-mio-female' }}")
    messages = find(step, variables={"lunch": "{{ is_state('input_select.meal', 'lunch') }}"})
    assert voiced(messages) == {("Rice.", "en-mio-male"), ("Roti.", "en-mio-female")}


def test_short_sentences_stay_together_for_an_engine_that_joins_them():
    voice = next(
        each.id for each in CATALOG.voices() if each.speaker.engine == "omnivoice" and each.language == "en"
    )
    messages = find(speak("Hello. The tea is ready. Please come down. Thanks.", voice))
    assert texts(*messages) == ["Hello. The tea is ready.", "Please come down. Thanks."]


ADDRESS = (
    f"media-source://tts/{OURS}?message=Time+for%20"
    + "{{ (states('input_select.meal') ~ ' & tea')|urlencode }}."
)


@pytest.mark.parametrize(
    "step",
    [
        {"action": "media_player.play_media", "data": {"media_content_id": ADDRESS + "&voice=en-mio-male"}},
        {
            "action": "media_player.play_media",
            "data": {"media": {"media_content_id": ADDRESS + '&tts_options={"voice":"en-mio-male"}'}},
        },
        {
            "action": "assist_satellite.announce",
            "data": {"media_id": ADDRESS + "&voice=en-mio-male", "message": "No."},
        },
    ],
)
def test_addresses(step):
    assert voiced(find(step)) == {(f"Time for {meal} & tea.", "en-mio-male") for meal in ("lunch", "dinner")}


@pytest.mark.parametrize(
    ("action", "field"),
    [("announce", "message"), ("start_conversation", "start_message"), ("ask_question", "question")],
)
def test_a_satellite_has_its_assistants_voice(action, field):
    step = {
        "action": f"assist_satellite.{action}",
        "data": {"entity_id": "assist_satellite.hall", field: "Tea."},
    }
    assert voiced(find(step, assistants=[assistant(language="xx")])) == {("Tea.", "hi-mio-male")}
    assert find(step, assistants=[assistant(engine="tts.other")]) == []


def test_chime_tts_and_a_conversation_response():
    segments = "- chime: bells\n- tts: One.\n- type: tts\n  message: Two.\n  voice: en-mio-female"
    messages = find(
        {
            "action": "chime_tts.say",
            "data": {"message": segments, "tts_platform": OURS, "options": "voice: en-mio-male"},
        },
        {"action": "chime_tts.say", "data": {"message": "Note: three.", "voice": "en-mio-female"}},
        {"action": "chime_tts.say", "data": {"message": "No.", "tts_platform": "cloud"}},
        {"set_conversation_response": "Four."},
        assistants=[assistant(language="xx")],
    )
    assert {text for text, _ in voiced(messages)} == {"One.", "Two.", "Note: three.", "Four."}
    assert voiced(messages) >= {
        ("One.", "en-mio-male"),
        ("Note: three.", "en-mio-female"),
        ("Four.", "hi-mio-male"),
    }


def test_assists_replies_are_for_the_exposed_entities():
    states = {"light.a": ("on", {"friendly_name": "बत्ती"}), "light.b": ("on", {"friendly_name": "छिपी"})}
    (message,) = find(states=states, assistants=[assistant()], home={"exposed": {"light.a": ["दीया"]}})
    said = texts(message)
    assert {"क्षमा करें, मुझे यह समझ में नहीं आया", "लाइट बंद कर दी", "5 मिनट का टाइमर सेट कर दिया"} <= set(said)
    assert {f"{name} की चमक 50 प्रतिशत कर दी" for name in ("बत्ती", "दीया")} <= set(said)
    assert not any("छिपी" in text or "पंखा" in text for text in said)


def test_the_order_and_the_bound(monkeypatch):
    others = {
        "automation.gas": {
            "triggers": {"trigger": "state", "entity_id": "binary_sensor.gas"},
            "actions": speak("Gas!"),
        },
        "automation.fire": {"actions": speak("<urgent>Fire! {{ ['Run.', 'Go.'] | random }}")},
    }
    steps = speak("Tank {{ states('sensor.tank') }}"), speak("{{ states('input_select.meal') }}"), TEA
    monkeypatch.setattr(finder, "MOST_SENTENCES", 10)
    messages = find(*steps, others=others)
    ranked = sorted((each for message in messages for each in message.sentences), key=lambda each: each.rank)
    expected = ["Gas!", "Fire!", "Run.", "Go.", "Tea.", "lunch", "dinner", "Tank 60", "Tank 61", "Tank 59"]
    assert ([each.text for each in ranked], messages[0].reason.code) == (expected, "home.no-room")


def test_a_range_stays_put_until_its_number_has_moved_far():
    configs = {"automation.heat": {"actions": speak("{{ states('sensor.heat') | round }} degrees")}}
    searcher, ranges = Finder(CATALOG), {}

    def at(value):
        home = home_with(configs, {"sensor.heat": (value, STATES["sensor.heat"][1])}, ranges=ranges)
        return searcher.find(home)[0]

    first = at("25.3")
    assert all(at(value) is first for value in ("27.9", "unavailable", "22"))
    assert texts(at("36.0"))[0] == "36 degrees"


def test_a_voice_that_is_added_later_is_used(tmp_path):
    catalog = catalog_in(tmp_path)
    searcher, home = Finder(catalog), home_with({"automation.tea": {"actions": speak("Tea.", "en-mio-slow")}})
    assert searcher.find(home)[0].voice_id != "en-mio-slow"
    catalog.add_preset("slow", "en-mio-male", Adjustment(rate=0.8))
    assert searcher.has_stale_voices
    assert searcher.find(home)[0].voice_id == "en-mio-slow"


@pytest.mark.parametrize(
    "odd", [None, 7, True, "", [], ["a", {}], {"a": None}, "{{ none }}", "\U000f0000\U000f0005 <"]
)
def test_an_odd_value_anywhere_spoils_only_its_own_automation(odd):
    steps = [
        speak(odd),
        speak("One.", odd),
        speak("One.", engine=odd),
        *(TEA | {key: odd} for key in ("data", "target", "action", "enabled")),
        *({key: odd, "then": TEA} for key in ("if", "choose", "repeat", "variables", "event", "condition")),
        {"action": "chime_tts.say", "data": {"message": odd, "options": odd}},
        {"action": "media_player.play_media", "data": {"media": odd}},
    ]
    others = {f"automation.a{at}": {"actions": step} for at, step in enumerate(steps)}
    others |= {f"script.{key}": {"sequence": TEA, key: odd} for key in ("triggers", "fields", "variables")}
    others["automation.last"] = {"actions": speak("Still here.")}
    assert "Still here." in texts(*find(TEA, triggers=odd, others=others))
