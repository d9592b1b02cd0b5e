"""Print a JSON line for each Wyoming server that comes or goes. Run it only in a test's own namespace."""

import json
import sys

from zeroconf import ServiceBrowser, ServiceStateChange, Zeroconf


def report(zeroconf, service_type, name, state_change):
    event = {"name": name, "gone": state_change is ServiceStateChange.Removed}
    if not event["gone"]:
        info = zeroconf.get_service_info(service_type, name)
        if info is None:
            return
        addresses = info.parsed_addresses()
        event |= {"newest": addresses[0], "addresses": addresses, "port": info.port}
    print(json.dumps(event), flush=True)


with Zeroconf() as zeroconf:
    ServiceBrowser(zeroconf, "_wyoming._tcp.local.", handlers=[report])
    sys.stdin.read()
