"""Credentials cross the cluster's network sealed (HPKE, RFC 9180) to a key of one node's actor."""

import pickle
from urllib.parse import urlsplit

from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from bidbench.controller.cluster.address import means_this_machine
from bidbench.controller.resolve import Endpoints
from bidbench.errors import InputError

_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


class NodeKey:
    """Made for one actor. The private half never leaves its memory."""

    def __init__(self) -> None:
        self._private = X25519PrivateKey.generate()
        self.public = self._private.public_key().public_bytes_raw()

    def unseal(self, sealed: bytes) -> Endpoints:
        endpoints: Endpoints = pickle.loads(_SUITE.decrypt(sealed, self._private))
        return endpoints


def seal(endpoints: Endpoints, public: bytes) -> bytes:
    for endpoint in endpoints.values():
        url = urlsplit(endpoint.url)
        if endpoint.secret and url.scheme == "http" and not means_this_machine(url.hostname or ""):
            raise InputError(
                f"--ray: nodes would send the credential to {endpoint.url} in clear. "
                "Give --base-url an https:// address, or run without --ray."
            )
    return _SUITE.encrypt(pickle.dumps(endpoints), X25519PublicKey.from_public_bytes(public))
