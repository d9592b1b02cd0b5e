"""Run the command line, or, under a Supervisor, the server as an add-on."""

import asyncio
import os
import socket
import sys
from functools import partial
from urllib.parse import urlsplit

from .. import PROGRAM, cli
from ..cli.logs import configure_logging
from ..cli.options import settings_from
from ..errors import PlainError
from ..models.machine import require_supported_machine
from .options import variables_from


def serve_as_addon(token: str, arguments: list[str]) -> None:
    settings = settings_from(arguments)
    configure_logging(settings.debug)
    require_supported_machine()
    from ..server.run import exit_soon, serve
    from .supervisor import Supervisor

    supervisor = Supervisor(os.environ.get("SUPERVISOR_API", "http://supervisor"), token)
    uri = f"tcp://{socket.gethostname()}:{urlsplit(settings.uri).port}"
    asyncio.run(serve(settings, partial(supervisor.announce, uri), supervisor.clear_speech_cache, exit_soon))


def main() -> int:
    # Taken out of the environment, since the token opens Home Assistant's API and no worker needs it.
    token = os.environ.pop("SUPERVISOR_TOKEN", None)
    os.environ.pop("HASSIO_TOKEN", None)  # its older name
    if not token:
        return cli.main()
    try:
        os.environ.update(variables_from(settings_from([]).data_dir / "options.json"))
        command, *arguments = sys.argv[1:] or ["serve"]
        if command != "serve":
            return cli.main()
        serve_as_addon(token, arguments)
    except PlainError as error:
        print(f"{PROGRAM}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
