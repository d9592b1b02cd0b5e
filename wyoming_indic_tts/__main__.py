import sys


def run() -> int:
    # Imported here, because loading takes long enough for Ctrl-C to fall within it.
    try:
        from .cli import main

        return main()
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(run())
