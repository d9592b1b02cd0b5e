# The Home Assistant add-on. It stands at the root so that the Supervisor, which builds an add-on from its own
# folder alone, has the Dockerfile and the source.
name: Indic TTS
version: "1.2.0"
slug: indic_tts
description: Local text-to-speech for India's languages, with Indic-Mio, OmniVoice, Piper and eSpeak NG
arch:
  - amd64
  - aarch64
init: false  # the image has its own
timeout: 15
discovery:
  - wyoming
homeassistant_api: true  # to read what the home will say, and for tts.clear_cache
watchdog: tcp://[HOST]:[PORT:10200]
ports:
  10200/tcp: null
  10201/tcp: null
ingress: true
ingress_port: 8099
ingress_stream: true  # recordings may be larger than the 16 MB that ingress buffers
panel_icon: mdi:account-voice
environment:
  WYOMING_INDIC_TTS_WEB_URI: http://0.0.0.0:8099
  WYOMING_INDIC_TTS_WEB_ALLOW: 172.30.32.2  # the Supervisor's ingress, which has checked the login
# Matched against the end of a full path. A bare "cache" would also drop a voice of that name.
backup_exclude:
  - "*_indic_tts/models"
  - "*_indic_tts/built"
  - "*_indic_tts/cache"
  - "*_indic_tts/variants"
options:
  engines:
    - indic-mio
    - omnivoice
    - espeak
  languages: []
  standby: piper
  max_wait: "8"
  auto_prepare: true
  cache_size: 500
schema:
  engines:
    - list(indic-mio|omnivoice|piper|espeak)
  languages:
    - str
  voice: str?
  standby: list(espeak|piper|off)
  max_wait: match(^(\d+(\.\d+)?|off)$)
  auto_prepare: bool
  cache_size: int(0,)
  rate: float(0.25,4)?
  volume: float(-60,20)?
  lead_in: float(0,10)?
  romanised: list(auto|off)?
  http_key: password?
  http_uri: str?
  mio_backend: list(onnx|litert)?
  mio_precision: list(int8|int4|fp32)?
  mio_streaming: bool?
  omnivoice_precision: list(int4|fp32)?
  omnivoice_steps: int(1,128)?
  threads: int(1,256)?
  seed: int(0,)?
  local_files_only: bool?
  debug: bool?
