configuration:
  engines:
    name: Engines
    description: Whose voices are offered. The defaults suit a Raspberry Pi too.
  languages:
    name: Languages
    description: The languages to offer, such as hi, ta and en. Leave it empty for all.
  voice:
    name: Default voice
    description: Used when a request names no voice, such as hi-mio-female or ta-mio-male.
  standby:
    name: Standby
    description: Who speaks while a model is downloading or has failed. With off, such a request fails.
  max_wait:
    name: Longest wait
    description: The standby speaks when you would wait longer than this many seconds for a sentence. To wait for the chosen voice however slow it is, give off.
  auto_prepare:
    name: Prepare messages by itself
    description: Read your automations, scripts and assistants, and make their messages ahead of time so that they play at once.
  cache_size:
    name: Cache size
    description: Megabytes of spoken phrases to keep. 0 turns the cache off.
  rate:
    name: Pace
    description: The pace of every voice. 1 is normal, 0.8 is slower and 1.2 is faster.
  volume:
    name: Volume
    description: How many decibels louder every voice is. 0 is normal, and a negative number is quieter.
  lead_in:
    name: Silence before a message
    description: Seconds of silence before each message. Try 0.5 if a speaker cuts off the first word.
  romanised:
    name: Hindi in Latin letters
    description: With auto (the default), a Hindi voice reads "khana taiyar hai" as Hindi. With off, it reads it as English.
  http_key:
    name: Key for the OpenAI-compatible routes
    description: Setting a key turns on speech for programs such as Open WebUI and Node-RED, on port 10201. They must send it as their API key.
  http_uri:
    name: Address of the OpenAI-compatible routes
    description: Leave this empty unless you need another address than http://0.0.0.0:10201.
  mio_backend:
    name: Indic-Mio back end
    description: onnx (the default) is faster and smaller. litert runs the published bundle and needs over 8 GB of memory.
  mio_precision:
    name: Indic-Mio precision
    description: int8 is the default. int4 is faster and less exact; fp32 is exact and slow.
  mio_streaming:
    name: Indic-Mio streaming
    description: Start playing a phrase while it is still being made. Sooner, but not exact. Left unset, it is decided by a measurement on this machine.
  omnivoice_precision:
    name: OmniVoice precision
    description: int4 is the default. fp32 is exact and needs more memory.
  omnivoice_steps:
    name: OmniVoice steps
    description: More steps take longer and can sound better. The default is 16.
  threads:
    name: Threads
    description: How many processor cores to use. By default, all of them, up to 8.
  seed:
    name: Seed
    description: Another number gives another reading of the same text.
  local_files_only:
    name: Never download
    description: Use only the models that are already on this machine.
  debug:
    name: Debug log
    description: Log more, including the text of each request.
network:
  10200/tcp: Wyoming protocol. Only clients outside this Home Assistant need it, and it has no login.
  10201/tcp: The OpenAI-compatible routes, which are off until you set their key. Only programs outside this Home Assistant need the port.
