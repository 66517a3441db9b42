"""The pod's own command, when the code comes from ConfigMaps. Any Python 3 must be able to parse it.

Whoever may edit a ConfigMap must not gain the Job's rights, so it runs only bytes that have the chart's hash.
"""

import glob
import hashlib
import sys

try:
    import bz2
except ImportError:
    sys.stderr.write("This Python lacks bz2: set installPlanApproverAndVerifyJobsImage to another image.\n")
    sys.exit(2)

packed = b""
for part in sorted(glob.glob("/opt/operators-installer/code.bz2.*")):
    with open(part, "rb") as file:
        packed += file.read()
if hashlib.sha256(packed).hexdigest() != "HASH_OF_THE_BUNDLE":
    sys.stderr.write("The ConfigMaps do not hold the code that this Job was rendered with: sync again.\n")
    sys.exit(2)
sources = dict(each.split("\n", 1) for each in bz2.decompress(packed).decode().split("\f# ")[1:])
exec(sources["operators_installer/bundle_loader.py"] + "\nstart(sources)", {"sources": sources})
