# The image for amd64 and arm64. Home Assistant's Supervisor builds the add-on from this file too.
FROM docker.io/library/debian:trixie-slim AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates espeak-ng python3 tini tzdata \
    && apt-get clean && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip
RUN python3 -m venv --without-pip /opt/venv
ENV PIP_PYTHON=/opt/venv/bin/python PIP_NO_CACHE_DIR=1
COPY docker/requirements.lock /source/
RUN pip install --only-binary :all: --require-hashes -r /source/requirements.lock
# Piper is GPL-3.0. Build with PIPER=no to leave it out.
ARG PIPER=yes
RUN case "$PIPER" in yes) ;; no) pip uninstall -y piper-tts ;; *) echo "PIPER must be yes or no" >&2; exit 1 ;; esac
COPY pyproject.toml README.md LICENSE NOTICE /source/
COPY wyoming_indic_tts /source/wyoming_indic_tts
RUN pip install --no-deps /source && pip check

FROM base
COPY --from=build /opt/venv /opt/venv
COPY docker/wyoming-indic-tts /usr/local/bin/
RUN useradd --uid 10200 --user-group --home-dir /tmp --shell /usr/sbin/nologin tts \
    && install -d -o tts -g tts /data \
    && chmod 755 /usr/local/bin/wyoming-indic-tts
ENV LANG=C.UTF-8 WYOMING_INDIC_TTS_DATA_DIR=/data WYOMING_INDIC_TTS_URI=tcp://0.0.0.0:10200
# ONNX Runtime would otherwise report to Microsoft.
ENV ORT_DISABLE_TELEMETRY=1
VOLUME /data
EXPOSE 10200
# The server answers while its models are still downloading, so it needs no long grace.
HEALTHCHECK --interval=30s --timeout=20s --start-period=2m \
    CMD ["/opt/venv/bin/python", "-m", "wyoming_indic_tts.server.health"]
ENTRYPOINT ["tini", "-s", "--", "wyoming-indic-tts"]
