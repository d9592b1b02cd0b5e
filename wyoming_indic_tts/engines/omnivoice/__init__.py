"""OmniVoice: a masked-diffusion model that fills a grid of audio codes, conditioned on a reference clip."""
