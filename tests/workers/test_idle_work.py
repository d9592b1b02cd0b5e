"""Work that nobody asked for gives way to other programs and to live messages, and no other work does."""

import asyncio
import queue
from types import SimpleNamespace

import pytest

from tests.speech.test_priorities import IDLE, LIVE, PAGE, run  # noqa: F401
from tests.support.scripted_engine import ScriptedEngine
from wyoming_indic_tts.engines.base import Phrase, Speaker
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.workers import child, process, throttle
from wyoming_indic_tts.speech.workers import messages as m
from wyoming_indic_tts.speech.workers.scheduler import Scheduler


class Machine:
    """Simulated clocks. A neighbour wants `demand` cores, and gets half of that while a step runs."""

    def __init__(self, monkeypatch, cores=2):
        self.now = self.own = self.others = self.demand = 0.0
        clocks = SimpleNamespace(monotonic=lambda: self.now, process_time=lambda: self.own)
        monkeypatch.setattr(throttle, "time", clocks)
        monkeypatch.setattr(throttle, "others_cpu_seconds", lambda: self.others)
        monkeypatch.setattr(throttle, "_own_cores", lambda: set(range(cores)))
        monkeypatch.setattr(throttle.psutil, "cpu_count", lambda logical: cores)
        self.throttle = throttle.Throttle(threads=2)

    def work_for(self, seconds, step=0.05):
        """Return the share of the time that steps had, and the neighbour's share of what it wanted."""
        began, others, worked = self.now, self.others, 0.0
        while self.now < began + seconds:
            if rest := self.throttle.rest():
                self.now, self.others = self.now + rest + 1e-6, self.others + rest * self.demand
            else:
                with self.throttle.working():
                    self.now, self.own, worked = self.now + step, self.own + step, worked + step
                    self.others += step * self.demand / 2
        spent = self.now - began
        return worked / spent, (self.others - others) / (spent * self.demand)


@pytest.mark.parametrize("step", [0.03, 0.4, 20])
def test_a_busy_neighbour_keeps_most_of_its_speed_and_the_work_still_goes_on(monkeypatch, step):
    machine = Machine(monkeypatch)
    machine.demand = 1
    worked, kept = machine.work_for(1000, step)
    assert kept > 0.85 and worked > 0.15


@pytest.mark.parametrize(("cores", "demand"), [(2, 0.1), (4, 2)], ids=["quiet", "cores to spare"])
def test_it_takes_no_rest_where_it_is_in_nobodys_way(monkeypatch, cores, demand):
    machine = Machine(monkeypatch, cores)
    machine.demand = demand
    assert machine.work_for(10)[0] == pytest.approx(1)


def test_a_long_rest_ends_when_the_neighbour_does(monkeypatch):
    machine = Machine(monkeypatch)
    machine.demand = 1
    machine.work_for(21, step=20)
    machine.demand = 0.01
    assert machine.work_for(10)[0] > 0.9


def test_a_resting_worker_takes_up_a_live_phrase_at_once_and_does_not_rest_in_it(tmp_path):
    sent, settings = [], Settings(tmp_path, threads=1)
    parent = SimpleNamespace(report=sent.append)
    worker = child._Child(parent, "espeak", m.Configure(settings))
    worker._scheduler = scheduler = Scheduler(ScriptedEngine(settings), sent.append, lambda error: error)
    scheduler.obey(m.Speak(1, Phrase("At the gate", "en", Speaker("e", "s", "S", ("en",), ""))))
    scheduler.obey(m.Plan(((1, m.Need()),), is_idle_work=True))
    worker._step()
    live, worker._inbox = m.Plan(((1, m.Need()),)), queue.SimpleQueue()

    def rest_for_ever():
        worker._inbox.put(live)
        return 3600

    worker._throttle.rest = rest_for_ever
    assert worker._next_message(is_busy=True) is live
    scheduler.obey(live)
    assert worker._next_message(is_busy=True) is None and worker._step()
    scheduler.obey(m.Cancel(1))
    # The server is told of the rest, which therefore is not measured as the engine's slowness.
    assert [each.numbers for each in sent if isinstance(each, m.Running)] == [(1,), (), (1,)]


def test_only_idle_work_may_rest_and_it_waits_for_a_small_engines_live_phrase(run, monkeypatch):  # noqa: F811
    plans, send = [], process.Worker.send

    def note(worker, message):
        if isinstance(message, m.Plan) and worker._title != "eSpeak NG":
            plans.append((len(message.turns), message.is_idle_work))
        send(worker, message)

    async def scenario(rig):
        await rig.say("Asked for", PAGE)
        idle = rig.say("Idle gate", IDLE)
        await rig.wait_for("Idle gate")
        assert plans[0] == (1, False) and plans[-1] == (1, True)
        plans.clear()
        await rig.say("The standby speaks.", LIVE, "espeak")
        rig.open_gate()
        await asyncio.gather(idle)
        assert plans[:2] == [(0, False), (1, True)]

    monkeypatch.setattr(process.Worker, "send", note)
    run(scenario)
