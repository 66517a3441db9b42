"""OLM's kinds of object."""

from operators_installer.kube.resources import Resource
from operators_installer.olm import names

SUBSCRIPTIONS = Resource("operators.coreos.com", "v1alpha1", "subscriptions")
PLANS = Resource("operators.coreos.com", "v1alpha1", "installplans")
CSVS = Resource("operators.coreos.com", "v1alpha1", "clusterserviceversions")
GROUPS = Resource("operators.coreos.com", "v1", "operatorgroups")
CONDITIONS = Resource("operators.coreos.com", "v2", "operatorconditions")
PACKAGES = Resource("packages.operators.coreos.com", "v1", "packagemanifests")

# An all-namespaces operator leaves a large copy of its CSV in every namespace.
ORIGINALS_ONLY = f"!{names.COPIED_FROM}"
