"""The approver and the verifier: one loop that observes, assesses, acts, reports and waits."""
