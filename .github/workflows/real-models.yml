# Run this from the Actions tab to hear the real models. The report and the sounds are its artifact.
name: Real models

on: workflow_dispatch

permissions:
  contents: read

jobs:
  listen:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    env:
      WYOMING_INDIC_TTS_DATA_DIR: ${{ github.workspace }}/../data
      REPORT_DIR: ${{ github.workspace }}/report
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Make room for the models
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /opt/ghc
      - name: Install
        run: mkdir "$REPORT_DIR" && script/setup dev && script/tools reference
      - name: Download and build
        run: script/run download 2>&1 | tee "$REPORT_DIR/download.txt"
      - name: Check the machine and the models
        if: ${{ !cancelled() }}
        run: script/run doctor | tee "$REPORT_DIR/doctor.txt"
      - name: Speak, and let Whisper listen
        if: ${{ !cancelled() }}
        run: bash script/test -m weights -n 0 -rA | tee "$REPORT_DIR/tests.txt"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: real-models
          path: report
