"""The OpenAI-compatible routes, as the official client, wyoming_openai and LiveKit use them."""

import json
import socket
import subprocess

import pytest

from tests.support.addon import free_port
from tests.support.client import Client
from tests.support.home_assistant import Clip
from tests.support.paths import tool
from tests.support.server import Server, wait_for

TEXT = "दरवाज़े पर कोई है। बाहर 24°C है।"
KEY = "made-up"
OFFICIAL_CLIENT = """
import json, sys, openai
url, key, text, folder = sys.argv[1:]
client = openai.OpenAI(base_url=url, api_key=key, max_retries=0)
(model,) = client.models.list()
for form in ("mp3", "opus", "aac", "flac", "wav", "pcm"):
    speech = client.audio.speech.with_streaming_response
    with speech.create(model=model.id, voice="alloy", input=text, response_format=form) as reply:
        reply.stream_to_file(f"{folder}/speech.{form}")
errors = []
for caller, voice in ((client, "hi-nobody"), (client.with_options(api_key="wrong"), "alloy")):
    try:
        caller.audio.speech.create(model="tts-1", voice=voice, input=text)
    except openai.APIStatusError as error:
        errors.append([type(error).__name__, error.code, error.param])
print(json.dumps(errors))
"""
LIVEKIT = """
import asyncio, sys
from livekit.plugins import openai

async def main(url, key, text):
    speaker = openai.TTS(base_url=url, api_key=key)
    frame = await speaker.synthesize(text).collect()
    await speaker.aclose()
    sys.stdout.buffer.write(frame.to_wav_bytes())

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    options = ("--engine", "espeak", "--http-uri", "http://127.0.0.1:0", "--http-key", KEY)
    with Server(tmp_path_factory.mktemp("data"), *options) as server:
        server.url = f"http://127.0.0.1:{server.http_port}/v1"
        yield server


def test_the_official_client_gets_every_format_and_understands_the_errors(server, tmp_path):
    command = [
        tool("openai-clients") / "bin/python",
        "-P",
        "-c",
        OFFICIAL_CLIENT,
        server.url,
        KEY,
        TEXT,
        tmp_path,
    ]
    errors = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert errors == [
        ["BadRequestError", "voice_not_found", "voice"],
        ["AuthenticationError", "invalid_api_key", None],
    ]
    said = server.say(TEXT)
    assert (tmp_path / "speech.pcm").read_bytes() == said.pcm
    for form in ("mp3", "opus", "aac", "flac", "wav"):
        clip = Clip((tmp_path / f"speech.{form}").read_bytes()).assert_audible()
        assert clip.seconds == pytest.approx(said.seconds, abs=0.1)


def test_livekits_plugin_gets_speech_with_its_default_settings(server):
    command = [tool("openai-clients") / "livekit/bin/python", "-P", "-c", LIVEKIT, server.url, KEY, TEXT]
    clip = Clip(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout).assert_audible()
    assert clip.seconds == pytest.approx(server.say(TEXT).seconds, abs=0.15)


def test_wyoming_openai_passes_the_speech_on(server):
    port = free_port()
    options = {
        "--uri": f"tcp://127.0.0.1:{port}",
        "--tts-openai-url": server.url,
        "--stt-openai-url": server.url,
        "--tts-openai-key": KEY,
        "--tts-models": "wyoming-indic-tts",
        "--tts-voices": "hi-espeak",
        "--languages": "hi",
    }
    command = [tool("openai-clients") / "bin/python", "-P", "-m", "wyoming_openai"]

    def is_listening():
        assert proxy.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*command, *(word for option in options.items() for word in option)]) as proxy:
        try:
            wait_for(is_listening)
            with Client(port) as client:
                (voice,) = client.describe()["voices"]
                heard = client.say(TEXT, voice["name"])
        finally:
            proxy.kill()
    assert heard.is_audible and heard.pcm == server.say(TEXT).pcm
