"""A client of the dashboard's API, written from its documentation."""

import json
import struct

import httpx
import numpy as np
from websockets.sync.client import connect


def create_client(url):
    base, _, token = url.partition("?token=")
    return httpx.Client(base_url=base, headers={"authorization": f"Bearer {token}"}, timeout=300, trust_env=False)


def connect_live_socket(url, **options):
    return connect(url.replace("http", "ws", 1).replace("/?", "/api/live?"), max_size=None, proxy=None, **options)


def decode_messages(data):
    """Return the concatenated messages of `data`, by kind."""
    messages, offset = {}, 0
    while offset < len(data):
        (length,) = struct.unpack_from("<I", data, offset)
        message = json.loads(data[offset + 4 : offset + 4 + length])
        offset += 4 + length
        for array in message["arrays"]:
            values = np.frombuffer(data, array["type"], np.prod(array["shape"]), offset)
            message[array["name"]] = values.reshape(array["shape"])
            offset += values.nbytes + -values.nbytes % 8
        messages[message["kind"]] = message
    return messages


def wait_for_message(socket, kind, **request):
    while True:
        socket.send(json.dumps(request))
        if message := decode_messages(socket.recv(180)).get(kind):
            return message
