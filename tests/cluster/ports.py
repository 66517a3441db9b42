"""Free loopback ports."""

import random
import socket

LOOPBACK = "127.0.0.1"
# Below the kernel's range for outgoing connections, one of which could take the port of a restarting server.
CANDIDATES = range(20000, 32000)


_claims: list[socket.socket] = []


def free_ports(count: int) -> list[int]:
    """Ports on which nothing listens. No other cluster picks them for as long as this process lives."""
    ports: list[int] = []
    while len(ports) < count:
        port = random.SystemRandom().choice(CANDIDATES)  # test runners seed the shared generator
        if claim(port) and _can_bind(port):
            ports.append(port)
    return ports


def claim(port: int) -> bool:
    """Keep other clusters off a port until its server listens. False if it is claimed already."""
    # An abstract socket's name is known to the whole machine, and goes with its process.
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(f"\0operators-installer-port-{port}")
    except OSError:
        holder.close()
        return False
    _claims.append(holder)
    return True


def _can_bind(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0
