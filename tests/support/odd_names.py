"""Real CSV names, which may misstate their versions."""

from tests.cluster import Bundle

# The package, then name=version for the start, a hop, the pin and usually one more.
CHAINS = {
    "anzo-operator": "anzo-a=1.0.0 anzo-b=2.0.0 anzo-operator=2.0.1 anzo-c=2.0.2",
    "percona-server-mongodb-operator-certified": (
        "percona.v1.11.0=1.11.0 percona.v1.12.0=1.12.0 "
        "percona-server-mongodb-operator.v1=1.13.0 percona.v2=1.14.0"
    ),
    "aikit-operator": (
        "aikit-operator.v2022.1.0=2022.1.0 aikit-operator.v2023.1.0=2023.1.0 "
        "aikit-operator.v2023.3.1=2023.1.52208 aikit-operator.v2023.2.0=2023.2.0"
    ),
    "etcd": (
        "etcdoperator.v0.9.0=0.9.0 etcdoperator.v0.9.2-clusterwide=0.9.2-clusterwide "
        "etcdoperator.v0.9.4-clusterwide=0.9.4-clusterwide etcdoperator.v0.9.4=0.9.4"
    ),
    "aqua-operator-certified": (
        "aqua-operator.2022.4.3=2022.4.3 aqua-operator.2022.4.99=2022.4.99 "
        "aqua-operator.2022.4.348=2022.4.348 aqua-operator.2022.4.1000=2022.4.1000"
    ),
    "apicurito": (
        "apicuritooperator.v0.1.0=0.1.0 apicurito.v1.0.0=1.0.0 apicurito.v1.0.1=1.0.1 apicurito.v1.0.2=1.0.2"
    ),
    "cloud-native-postgresql": (
        "cloud-native-postgresql.v1.18.3=1.18.3 cloud-native-postgresql.v1.18.4=1.18.4 "
        "cloud-native-postgresql.v1.18.5-1=1.18.5+1 cloud-native-postgresql.v1.18.6=1.18.6"
    ),
    "ansible-automation-platform-operator": (
        "aap-operator.v2.4.0-0.1720000000=2.4.0+0.1720000000 "
        "aap-operator.v2.4.0-0.1726111413=2.4.0+0.1726111413 "
        "aap-operator.v2.4.0-0.1730152858=2.4.0+0.1730152858"
    ),
    "local-storage-operator": (
        "lso.v4.11.0=4.11.0 local-storage-operator.v4.12.0-202301042354=4.12.0-202301042354 "
        "local-storage-operator.v4.12.0-202302280915=4.12.0-202302280915 "
        "lso.v4.12.0-202304190215=4.12.0-202304190215"
    ),
    "odf-operator": (
        "odf-operator.v4.20.2-rhodf=4.20.2-rhodf odf-operator.v4.20.3-rhodf=4.20.3-rhodf "
        "odf-operator.v4.20.4-rhodf=4.20.4-rhodf odf-operator.v4.20.10-rhodf=4.20.10-rhodf"
    ),
}


def bundles_of(package):
    return [Bundle(version, name) for name, version in (link.split("=") for link in CHAINS[package].split())]
