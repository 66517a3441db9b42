"""Which servers to trust, for both transports: the ones that kubectl trusts."""

from __future__ import annotations

import ssl

from operators_installer.kube.transport import CannotConnect

_PARTIAL_CHAIN = 0x80000  # ssl.VERIFY_X509_PARTIAL_CHAIN, which Python 3.9 has no name for


def trusting(ca_file: str | None) -> ssl.SSLContext:
    """A context that checks the certificate and the host. Without a file, the system's authorities count."""
    # Not create_default_context: from Python 3.13 on it rejects the older CAs that clusters still have.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.hostname_checks_common_name = False
    context.verify_flags |= _PARTIAL_CHAIN  # the file may hold an intermediate without its root
    if not ca_file:
        context.load_default_certs()
        return context
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise CannotConnect(f"{ca_file} is not a CA certificate: {error}") from error
    return context
