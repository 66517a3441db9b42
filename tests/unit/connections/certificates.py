"""Certificates of the shapes that real clusters have."""

import ipaddress
from datetime import datetime, timedelta, timezone

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

LOOPBACK = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
SIGNS_CERTIFICATES = x509.KeyUsage(*(usage == 5 for usage in range(9)))  # the sixth is key_cert_sign


class Certificate:
    """An authority, unless it has `hosts`. An `old` one lacks what strict X.509 checking asks for."""

    def __init__(self, name, issuer=None, hosts=(), old=False, days=1):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        signer, now = issuer or self, datetime.now(timezone.utc)
        draft = (
            x509.CertificateBuilder(
                signer.name, self.name, self.key.public_key(), x509.random_serial_number()
            )
            .not_valid_before(now - timedelta(days=2))
            .not_valid_after(now + timedelta(days=days))
        )
        if hosts:
            draft = draft.add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        else:
            draft = draft.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=not old)
        if not old:
            own = x509.SubjectKeyIdentifier.from_public_key(self.key.public_key())
            signers = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.key.public_key())
            draft = draft.add_extension(own, critical=False).add_extension(signers, critical=False)
        if not (old or hosts):
            draft = draft.add_extension(SIGNS_CERTIFICATES, critical=True)
        self.pem = draft.sign(signer.key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    @property
    def key_pem(self):
        return self.key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
