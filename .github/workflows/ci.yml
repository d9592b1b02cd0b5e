name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: ruff and mypy
        run: script/lint

  all-tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The heavy tools are Debian's packages, and building the image and making network namespaces need root.
    container:
      image: python:3.11-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --system --add safe.directory '*'
      - run: script/test --all

  quick-tests:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: script/test

  image:
    name: image (${{ matrix.arch }})
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    steps:
      - uses: actions/checkout@v4
      - run: docker build --platform linux/${{ matrix.arch }} --tag wyoming-indic-tts .
      - name: Stay under 700 MB
        run: test "$(docker image inspect --format '{{.Size}}' wyoming-indic-tts)" -lt 700000000
      - name: Become healthy, speak and stop cleanly
        timeout-minutes: 5
        run: |
          docker run --detach --name tts wyoming-indic-tts --local-files-only
          until [ "$(docker inspect --format '{{.State.Health.Status}}' tts)" = healthy ]; do sleep 2; done
          docker exec tts wyoming-indic-tts say "नमस्ते" --voice hi-espeak -o /tmp/hello.wav
          docker stop --timeout 15 tts
          test "$(docker inspect --format '{{.State.ExitCode}}' tts)" = 0
      - if: failure()
        run: docker logs tts
