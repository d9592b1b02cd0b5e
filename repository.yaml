name: Indic TTS
