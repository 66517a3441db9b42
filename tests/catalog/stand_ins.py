"""A copy of a catalog whose bundles install here, since their images cannot be pulled."""

import json
import secrets
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.cluster.catalogs.builder import Bundle, Package, bundle_blob
from tests.cluster.catalogs.reader import property_values
from tests.cluster.olm import GLOBAL_NAMESPACE

CONTENT = ("olm.bundle.object", "olm.csv.metadata")


@contextmanager
def serving_stand_ins(cluster, blobs):
    """Gives the values that name a CatalogSource which every namespace sees."""
    name = f"stand-ins-{secrets.token_hex(4)}"
    with tempfile.TemporaryDirectory() as folder:
        copies = (_stand_in(blob) if blob["schema"] == "olm.bundle" else blob for blob in blobs)
        Path(folder, "catalog.json").write_text("\n".join(map(json.dumps, copies)))
        address = cluster.serve_catalog(folder)
    try:
        cluster.add_catalog_source(name, GLOBAL_NAMESPACE, address)
        yield {"source": name, "sourceNamespace": GLOBAL_NAMESPACE}
    finally:
        cluster.api.delete("CatalogSource", name, GLOBAL_NAMESPACE)


def _stand_in(blob):
    """The resolver reads APIs from the properties, which stay. So no CRD is needed, and none is shared."""
    (identity,) = property_values(blob, "olm.package")
    bundle = Bundle(identity["version"], name=blob["name"], release=identity.get("release", ""))
    stand_in = bundle_blob(Package(blob["package"], [bundle]), bundle)
    kept = [each for each in blob["properties"] if each["type"] not in CONTENT]
    content = [each for each in stand_in["properties"] if each["type"] in CONTENT]
    return stand_in | {"properties": kept + content}
