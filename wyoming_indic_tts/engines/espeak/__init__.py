"""eSpeak NG: robotic, but instant and with nothing to download."""
