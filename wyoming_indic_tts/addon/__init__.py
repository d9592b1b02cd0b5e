"""The image's entry point, and what the server does in addition as a Home Assistant add-on."""
