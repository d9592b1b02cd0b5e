import logging

from .. import __name__ as package


def configure_logging(debug: bool) -> None:
    # Libraries stay at warnings even with --debug: theirs would bury ours.
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger(package).setLevel(logging.DEBUG if debug else logging.INFO)
