"""An exec source: one JSON object comes in on stdin, and one goes out on stdout."""

import json
import sys

SITES = {
    "ams": {"city": "Amsterdam", "timezone": "Europe/Amsterdam"},
    "nyc": {"city": "New York", "timezone": "America/New_York"},
}


def answer(call):
    if call["operation"] != "read":
        return {"error": "sites can only be read"}
    code = call["query"]["site"]
    if code not in SITES:
        return {"error": f"there is no site {code}"}
    return {"value": SITES[code]}


json.dump(answer(json.load(sys.stdin)), sys.stdout)
