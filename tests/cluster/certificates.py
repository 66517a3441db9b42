"""A root authority, an intermediate, one serving certificate for loopback, and the key that signs tokens."""

import ipaddress
from datetime import datetime, timedelta, timezone

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from tests.cluster.files import write_atomically
from tests.cluster.ports import LOOPBACK
from tests.cluster.state import State

ROOT, INTERMEDIATE = "operators-installer local cluster", "operators-installer intermediate"


def write_certificates(state: State) -> None:
    root_key, intermediate_key, serving_key, token_key = (
        ec.generate_private_key(ec.SECP256R1()) for _ in range(4)
    )
    signs_certificates = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=True,
        crl_sign=True,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    loopback_names = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address(LOOPBACK))]
    root, intermediate = (
        _draft(name, key, ROOT, root_key)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(signs_certificates, critical=True)
        .sign(root_key, hashes.SHA256())
        for name, key in ((ROOT, root_key), (INTERMEDIATE, intermediate_key))
    )
    serving = (
        _draft("localhost", serving_key, INTERMEDIATE, intermediate_key)
        .add_extension(x509.SubjectAlternativeName(loopback_names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(intermediate_key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    write_atomically(state.ca_certificate, root.public_bytes(pem))
    write_atomically(state.intermediate_certificate, intermediate.public_bytes(pem))
    write_atomically(state.serving_certificate, serving.public_bytes(pem) + intermediate.public_bytes(pem))
    for path, key in (state.serving_key, serving_key), (state.service_account_key, token_key):
        key_format = serialization.PrivateFormat.TraditionalOpenSSL
        write_atomically(path, key.private_bytes(pem, key_format, serialization.NoEncryption()), 0o600)


def _draft(
    name: str, key: ec.EllipticCurvePrivateKey, issuer: str, issuer_key: ec.EllipticCurvePrivateKey
) -> x509.CertificateBuilder:
    now = datetime.now(timezone.utc)
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]))
        .issuer_name(x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, issuer)]))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=365))
        # Python 3.13 and later refuse certificates without these two.
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), critical=False
        )
    )
