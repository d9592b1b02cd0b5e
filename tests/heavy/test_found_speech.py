"""A home in a real Home Assistant core, whose messages are ready with nobody touching the server."""

import asyncio
import json
import shutil
import time
from types import SimpleNamespace

import pytest
import yaml

from tests.home_assistant.homes import CATALOG
from tests.support.home_assistant import home_assistant  # noqa: F401
from tests.support.home_assistant_fake import OURS, speak
from tests.support.scripted import ScriptedServer
from tests.support.server import Server, wait_for
from wyoming_indic_tts.home_assistant import HomeAssistant
from wyoming_indic_tts.settings import Settings

VOICE = "hi-mio-female"
ROOMS = ("रसोई", "बैठक", "छत", "आँगन", "बालकनी", "गैराज", "सीढ़ी", "दुकान")
BLUEPRINT = """
blueprint:
  name: Announce
  domain: automation
  input: {sensor: {}, words: {}, voice: {default: hi-mio-male}}
triggers: {trigger: state, entity_id: !input sensor, to: "on"}
actions: {action: script.say, data: {text: !input words, voice: !input voice}}
"""
SCRIPTS = {
    "say": {"variables": {"voice": VOICE}, "sequence": [speak("{{ text }}", "{{ voice }}")]},
    "warn": {
        "sequence": [
            {"variables": {"opening": "{{ opening | default('कृपया ध्यान दीजिए।') }}"}},
            {"service": "script.say", "data_template": {"text": "{{ opening }} {{ text }}"}},
        ]
    },
}


def say(text, script="say"):
    return {"action": f"script.{script}", "data": {"text": text}}


def automations(tea="चाय तैयार है।"):
    """Each with the change of state that fires it."""
    meal = "{{ 'दोपहर' if is_state('input_select.meal', 'lunch') else 'रात' }} का खाना तैयार है।"
    address = (
        f"media-source://tts/{OURS}?message={{{{ 'डाक आ गई है।' | urlencode }}}}&language=hi&voice={VOICE}"
    )
    speaker = {"entity_id": "media_player.hall", "media_content_type": "music", "media_content_id": address}
    actions = [
        speak(tea, VOICE),
        speak("दूध उबल गया है।"),
        speak("पूजा का समय है।", "SwaraNeural"),
        say("सुनिए। <voice name='male'>बस आ गई है।</voice>"),
        say("<urgent>गैस लीक हो रही है। खिड़की खोलिए।"),
        say(meal),
        say("{{ ['नमस्ते।', 'स्वागत है।'] | random }} {{ ['अंदर आइए।', 'बैठिए।'] | random }}"),
        say(
            "{{ states('input_number.whistles') | int }} सीटी हो गई। आज {{ states('input_select.meal') }} है।"
        ),
        {"action": "media_player.play_media", "data": speaker},
        {
            "action": "assist_satellite.announce",
            "entity_id": "assist_satellite.kitchen",
            "data": {"message": "दवा लीजिए।"},
        },
        {"if": "{{ now().hour < 12 }}", "then": [say("सुप्रभात।")], "else": [say("शुभ संध्या।")]},
        {"repeat": {"for_each": ["कचरा"], "sequence": [say("{{ repeat.item }} बाहर रखिए।")]}},
        *(say(f"{room} की बत्ती जल रही है।", "warn") for room in ROOMS),
    ]
    found = [
        (
            {"triggers": {"trigger": "state", "entity_id": f"binary_sensor.s{at}"}, "actions": [each]},
            f"binary_sensor.s{at}",
            "on",
        )
        for at, each in enumerate(actions)
    ]
    for at, room in enumerate(ROOMS):
        inputs = {"sensor": f"binary_sensor.b{at}", "words": f"{room} में कोई है।"}
        found.append(({"use_blueprint": {"path": "announce.yaml", "input": inputs}}, inputs["sensor"], "on"))
    doors = {"platform": "state", "entity_id": ["binary_sensor.front", "binary_sensor.back"], "to": "on"}
    found.append(
        ({"trigger": doors, "action": say("{{ trigger.to_state.name }} खुला है।")}, "binary_sensor.back", "on")
    )
    low = {"trigger": "numeric_state", "entity_id": "sensor.tank", "below": 20}
    level = "टंकी में {{ (trigger.to_state.state | float / 5) | round | int * 5 }} प्रतिशत पानी है।"
    found.append(({"triggers": low, "actions": say(level, "warn")}, "sensor.tank", "13.7"))
    return [({"alias": f"Rule {at}", **config}, *firing) for at, (config, *firing) in enumerate(found)]


def write_home(folder, rules, scripts=SCRIPTS):
    (folder / "blueprints/automation").mkdir(parents=True, exist_ok=True)
    (folder / "blueprints/automation/announce.yaml").write_text(BLUEPRINT)
    home = {
        "input_select": {"meal": {"options": ["lunch", "dinner"]}},
        "input_number": {"whistles": {"min": 1, "max": 5, "initial": 1}},
        "input_boolean": {"geyser": {"name": "गीज़र"}},
        "script": scripts,
        "automation": [config for config, *_ in rules],
    }
    (folder / "configuration.yaml").write_text(yaml.safe_dump(home, allow_unicode=True, sort_keys=False))


def found_by(server):
    return json.loads(server.call_page("api/announcements"))["found"]


def test_each_message_plays_at_its_first_firing_with_no_models(home_assistant, twins_dir):  # noqa: F811
    core, rules = home_assistant, automations()
    assert len(rules) >= 30
    core.call("set_state", entity="binary_sensor.front", state="off", friendly_name="सामने का दरवाज़ा")
    core.call("set_state", entity="binary_sensor.back", state="off", friendly_name="पीछे का दरवाज़ा")
    core.call("set_state", entity="sensor.tank", state="62.5", unit_of_measurement="%")
    write_home(core.folder, rules)
    core.call("load_home")
    core.call("expose", entity="input_boolean.geyser")
    url, token = core.call("rest_api")
    options = ("--home-assistant-url", url, "--web-uri", "http://127.0.0.1:0", "--engine", "indic-mio")
    secret = {"WYOMING_INDIC_TTS_HOME_ASSISTANT_TOKEN": token}

    with Server(twins_dir, *options, env=secret) as server:
        assert core.call("add", port=server.port) == OURS
        core.call("add_satellite", entity=OURS, language="hi", voice="hi-mio-male")
        wait_for(
            lambda: len({row["source"] for row in found_by(server) if "Rule" in row["source"]}) == len(rules)
        )
        rules = automations(tea="कॉफ़ी तैयार है।")
        write_home(core.folder, rules)
        core.call("act", action="automation.reload")
        wait_for(lambda: "कॉफ़ी तैयार है।" in [row["text"] for row in found_by(server)], "the edit", seconds=60)
        assert "चाय तैयार है।" not in [row["text"] for row in found_by(server)]
        write_home(core.folder, rules, SCRIPTS | {"sleep": {"sequence": say("सो जाइए।")}})
        core.call("act", action="script.reload")
        wait_for(
            lambda: "सो जाइए।" in [row["text"] for row in found_by(server)], "the new script", seconds=60
        )
        wait_for(
            lambda: all_ready(server),
            lambda: [row for row in found_by(server) if row["state"] != "ready"],
            500,
        )
        assert token not in server.log

    for name in ("models", "built", "cache"):
        shutil.rmtree(twins_dir / name, ignore_errors=True)
    with Server(twins_dir, *options, "--uri", f"tcp://127.0.0.1:{server.port}", env=secret) as server:
        core.call("act", action="input_number.set_value", entity_id="input_number.whistles", value=4)
        core.call("act", action="input_select.select_option", entity_id="input_select.meal", option="dinner")
        for config, entity, state in rules:
            core.call("begin_with_state", entity=entity, state=state)
            core.finish().assert_audible()
            assert server.stood_in() == [], config
        replies = [core.call("reply_to", text=text, language="hi") for text in ("गीज़र चालू करो", "अगड़म बगड़म")]
        assert len(set(replies)) == 2
        for reply in replies:
            core.speak(OURS, reply, "hi", voice="hi-mio-male").assert_audible()
            assert server.stood_in() == [], reply
        core.speak(OURS, "यह बात कहीं नहीं लिखी है।", "hi", voice=VOICE)
        assert server.stood_in() == [VOICE]


def all_ready(server):
    time.sleep(0.5)  # a listing takes CPU time from the rendering
    return all(row["state"] == "ready" for row in found_by(server))


@pytest.mark.parametrize(
    ("group", "state"), [("system-admin", "connected"), ("system-users", "not-admin"), (None, "refused")]
)
def test_what_a_real_core_makes_of_each_token(home_assistant, tmp_path, group, state):  # noqa: F811
    url, token = home_assistant.call("rest_api", group=group or "system-admin")
    announcer = SimpleNamespace(settings=Settings(data_dir=tmp_path, auto_prepare=False), catalog=CATALOG)

    async def connect():
        home = HomeAssistant(url, token if group else token[::-1], announcer)
        running = asyncio.create_task(home.run())
        while home.status()["state"] == "connecting":
            await asyncio.sleep(0.02)
        assert home.status()["state"] == state
        if home.is_connected:
            await home.clear_cache()
        running.cancel()

    asyncio.run(connect())


@pytest.mark.parametrize(
    "template",
    [
        "{{ '24.5' | round }} {{ 2.675 | round(2) }} {{ 7.3 | round(1, 'half') }} {{ 7.31 | round(1, 'ceil') }}",
        "{{ '7.9' | int }} {{ 'x' | int(3) }} {{ 'x' | float(2) }} {{ 'x' | round(default='no') }}",
        "{{ 22 | ordinal }} {{ 113 | ordinal }} {{ 'Yes' | bool }} {{ iif(none, 'a', 'b', 'c') }}",
        "{{ 'a_b' | regex_replace('_', ' ') | title }} {{ average(1, 2) }} {{ max([1, 5]) }} {{ 'a b/c' | urlencode }}",
        "{{ states.sun | map(attribute='name') | join }} {{ state_attr('sun.sun', 'friendly_name') }}",
        "{{ '3' | multiply(2) }} {{ 'a' is is_number }} {{ area_name('x') }}",
        "{{ 25.50 | string ~ '0' }}",
    ],
)
def test_our_filters_agree_with_home_assistants(home_assistant, tmp_path, template):  # noqa: F811
    home_assistant.call("set_state", entity="sun.sun", state="above_horizon", friendly_name="Sun")
    announcer = SimpleNamespace(settings=Settings(data_dir=tmp_path), catalog=CATALOG)
    message = asyncio.run(HomeAssistant(*home_assistant.call("rest_api"), announcer).expand(template))
    assert [each.text for each in message.sentences] == [home_assistant.call("render", text=template)]


def test_the_server_learns_from_its_own_traffic(tmp_path):
    with ScriptedServer(tmp_path / "data", "--web-uri", "http://127.0.0.1:0") as server:
        for number in (4, 6):
            server.say(f"Your locker code is {number}.")
            server.say(f"The cooker has whistled {number} times.")
        (row,) = wait_for(lambda: found_by(server))
    assert (row["text"], row["total"]) == ("The cooker has whistled … times.", 19)
