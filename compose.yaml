services:
  tts:
    build: .
    restart: unless-stopped
    stop_grace_period: 15s
    ports:
      - "10200:10200"
    volumes:
      - data:/data
    environment:
      TZ: Asia/Kolkata
      WYOMING_INDIC_TTS_VOICE: hi-mio-female

volumes:
  data:
