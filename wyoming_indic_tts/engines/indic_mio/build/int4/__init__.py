"""The int4 language model: rounded with error compensation, fitted to the int8 model's own speech."""
