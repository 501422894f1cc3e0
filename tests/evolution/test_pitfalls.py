"""Promise: a pitfall in the briefing claims no more than was seen."""

import pytest

from support.in_process import HookSession


@pytest.mark.parametrize(
    ("failing", "error", "passing", "told"),
    [
        (
            "gh run list --workflow ci.yaml",
            "HTTP 404: workflow ci.yaml not found on the default branch",
            "gh run list",
            ["If you see"],
        ),
        ("go build ./cart", "cart/total.go:9:2: undefined: taxRate", "go test -c -o /dev/null ./cart", []),
    ],
)
def test_a_days_value_or_another_job_is_no_general_advice(palace, project, client, failing, error, passing, told):
    for _ in range(2):
        session = HookSession(palace, project)
        session.run(failing, error)
        session.run(passing)
    assert client.evolve_review()["patterns"][0]["fix"]
    assert [item["text"][:10] for item in client.context()["items"]] == told
