"""Run the command line, or, under a Supervisor, the server as an add-on."""

import asyncio
import os
import socket
import sys
from functools import partial
from urllib.parse import urlsplit

from .. import PROGRAM, cli
from ..cli.options import ENVIRONMENT_PREFIX, settings_from
from ..errors import PlainError
from .options import variables_from


def serve_as_addon(supervisor_url: str, token: str, arguments: list[str]) -> None:
    settings = settings_from(arguments)
    cli.start_up(settings)
    from ..serve import exit_soon, serve
    from .supervisor import announce

    uri = f"tcp://{socket.gethostname()}:{urlsplit(settings.uri).port}"
    asyncio.run(serve(settings, partial(announce, supervisor_url, token, uri), exit_soon))


def main() -> int:
    # The token opens Home Assistant's API, so it moves to the one variable that workers are not given.
    token = os.environ.pop("SUPERVISOR_TOKEN", None)
    os.environ.pop("HASSIO_TOKEN", None)  # its older name
    if not token:
        return cli.main()
    supervisor_url = os.environ.get("SUPERVISOR_API", "http://supervisor").rstrip("/")
    os.environ[f"{ENVIRONMENT_PREFIX}HOME_ASSISTANT_URL"] = f"{supervisor_url}/core"
    os.environ[f"{ENVIRONMENT_PREFIX}HOME_ASSISTANT_TOKEN"] = token
    try:
        os.environ.update(variables_from(settings_from([]).data_dir / "options.json"))
        command, *arguments = sys.argv[1:] or ["serve"]
        if command != "serve":
            return cli.main()
        serve_as_addon(supervisor_url, token, arguments)
    except PlainError as error:
        print(f"{PROGRAM}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
