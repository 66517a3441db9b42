"""Reading the local cluster's audit log while the API server writes it."""

from tests.cluster import Cluster


def test_a_half_written_last_line_is_left_out(tmp_path):
    cluster = Cluster(tmp_path)
    cluster.state.audit_log.write_text('{"verb": "list"}\n{"verb": "watch"}\n{"verb": "pat')
    assert [entry["verb"] for entry in cluster.audit_entries()] == ["list", "watch"]
