"""Measure a home of 500 automations and 3,000 entities: `python -m tests.home_assistant.large_home`."""

import asyncio
import tempfile
import time
from pathlib import Path

from tests.home_assistant.test_connection import running, until
from tests.support.home_assistant_fake import FakeHomeAssistant, speak

MESSAGES = (
    "Room {n} needs cleaning. Please see to it.",
    "{{{{ trigger.to_state.name }}}} is {{{{ 'open' if trigger.to_state.state == 'on' else 'shut' }}}}.",
    "{{{{ ['Hello.', 'Welcome.', 'Come in.'] | random }}}} Door {n} has opened.",
    "Room {n} is at {{{{ states('sensor.heat_{n}') | round }}}} degrees.",
    "Tank {n} is {{{{ states('sensor.tank_{n}') }}}} percent full. "
    "{{% if now().hour < 12 %}}Good morning.{{% else %}}Good evening.{{% endif %}}",
)


def large_home():
    """Every automation speaks, through two scripts, and two in five say a number."""
    home = FakeHomeAssistant()
    home.add_assistant("Ghar", "hi", "hi-mio-male")
    home.script("say", speak("{{ text }}", "en-mio-female"))
    home.script(
        "warn", {"action": "script.say", "data": {"text": "{{ opening | default('Listen.') }} {{ text }}"}}
    )
    for n in range(500):
        for entity, state, unit in (
            ("sensor.heat", "24.5", "°C"),
            ("sensor.tank", "60", "%"),
            ("sensor.power", "90", "W"),
        ):
            home.set_state(f"{entity}_{n}", state, unit_of_measurement=unit)
        for entity in ("binary_sensor.door", "light.lamp", "switch.plug"):
            home.set_state(f"{entity}_{n}", "off", friendly_name=f"{entity.partition('.')[2]} {n}")
        home.automate(
            f"Rule {n}",
            {"action": "light.turn_on", "target": {"entity_id": f"light.lamp_{n}"}},
            {"action": "script.warn", "data": {"text": MESSAGES[n % len(MESSAGES)].format(n=n)}},
            triggers={"trigger": "state", "entity_id": f"binary_sensor.door_{n}"},
        )
    for entity in list(home.states)[1:]:
        home.register(entity)
    home.exposed = [f"light.lamp_{n}" for n in range(60)]
    return home


async def measure(fake, folder):
    """The fake's own CPU time is counted too."""
    cpu, on_loop = time.process_time(), time.thread_time()

    def report(what):
        nonlocal cpu, on_loop
        print(
            f"{what}: {time.process_time() - cpu:.2f} s of CPU, {time.thread_time() - on_loop:.2f} s on the loop"
        )
        cpu, on_loop = time.process_time(), time.thread_time()

    async with running(fake.url, fake.token, folder) as (home, announcer):
        finished, find = asyncio.Queue(), home._following._finder.find
        loop = asyncio.get_running_loop()

        def find_and_tell(*arguments):
            found = find(*arguments)
            loop.call_soon_threadsafe(finished.put_nowait, None)
            return found

        home._following._finder.find = find_and_tell
        while not announcer.followed:
            await asyncio.sleep(0.2)
        report(f"First reading ({len(set(announcer.found))} sentences)")
        while not finished.empty():
            finished.get_nowait()
        await asyncio.sleep(60)
        report("A minute with no change")
        home._changed.set()
        await finished.get()
        report("The look at the states that comes every ten minutes")
        fake.automate("Rule 0", speak("Edited."))
        await finished.get()
        await until(lambda: len(announcer.followed) > 1)
        report("One edited automation")


if __name__ == "__main__":
    with large_home() as fake, tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(fake, Path(folder)))
