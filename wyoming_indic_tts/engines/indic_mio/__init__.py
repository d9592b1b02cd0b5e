"""Indic-Mio: a Qwen3 model that turns text into MioCodec's codes, and that codec's decoder."""
