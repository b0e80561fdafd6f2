"""Stands in for a program with the tap: it sends restep the stream in a file."""

import os
import socket
import sys
from pathlib import Path

with socket.socket(fileno=int(os.environ["RESTEP_TAP"].split()[0])) as channel:
    channel.recv(1)
    channel.sendall(Path(sys.argv[1]).read_bytes())
