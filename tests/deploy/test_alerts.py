"""promtool plays each fault over a healthy cluster's series, and only that fault's alert may fire."""

import json
import subprocess

import pytest
from deploy.manifests import SERVICES, build, named
from servers import program

CALLS = 'idiomary_rpc_seconds_count{{service="searcher", method="Search", code="{}"}}'.format
WITHIN = 'idiomary_rpc_seconds_bucket{{service="searcher", method="Search", le="{}"}}'.format
READY = 'idiomary_ready{{service="{}", pod="{}"}}'.format
AGE, DEGRADED = 'idiomary_index_age_seconds{service="indexer"}', "idiomary_degraded_answers_total"
BACKEND = 'idiomary_backend_up{{service="searcher", backend="{}"}}'.format

# A value for each minute: a start, a step and a count.
HEALTHY = {
    **{READY(name, "a"): "1+0x30" for name in SERVICES},
    READY("matcher", "starting"): "0+0x30",
    CALLS("OK"): "0+100x30",
    CALLS("NOT_FOUND"): "0+50x30",
    CALLS("UNAVAILABLE"): "0+1x30",
    CALLS("RESOURCE_EXHAUSTED"): "7+0x30",
    WITHIN("2.5"): "0+99x30",
    WITHIN("5.0"): "0+100x30",
    WITHIN("+Inf"): "0+100x30",
    DEGRADED: "3+0x30",
    BACKEND("elasticsearch"): "1+0x30",
    BACKEND("ray"): "1+0x20 0 1+0x8",
    AGE: "600+0x30",
}
FAULTS = [
    (None, None, {}),
    ("IdiomaryServiceDown", "matcher", {READY("matcher", "a"): "1 1 0+0x28"}),
    ("IdiomaryServiceDown", "indexer", {READY("indexer", "a"): "1 1 stale"}),
    ("IdiomaryCallsFailing", "searcher", {CALLS("UNAVAILABLE"): "0+20x30"}),
    ("IdiomaryOverloaded", "searcher", {CALLS("RESOURCE_EXHAUSTED"): "0+1x30"}),
    ("IdiomarySearchSlow", "", {WITHIN("2.5"): "0+80x30"}),
    ("IdiomaryAnswersDegraded", "", {DEGRADED: "0+1x30"}),
    ("IdiomaryBackendDown", "", {BACKEND("elasticsearch"): "1 1 0+0x28"}),
    ("IdiomaryBackendDown", "", {BACKEND("ray"): " ".join("10000" * 6)}),
    ("IdiomaryOwnersMissing", "", {'idiomary_own_segments{service="searcher"}': "0 3+0x29"}),
    ("IdiomaryIndexStale", "", {AGE: "7000+60x30"}),
]


@pytest.fixture
def rules():
    return named(build("monitoring"), "PrometheusRule")["idiomary"]["spec"]


@pytest.mark.parametrize(("alert", "service", "changes"), FAULTS, ids=[f"{a}-{s}" for a, s, _ in FAULTS])
def test_a_fault_fires_its_alert_and_no_other(alert, service, changes, rules, tmp_path):
    labels = f'{{alertname="{alert}"' + (f', service="{service}"}}' if service else "}")
    firing = {
        "expr": 'count by (alertname, service) (ALERTS{alertstate="firing"})',
        "eval_time": "25m",
        "exp_samples": [{"labels": labels, "value": 1}] if alert else [],
    }
    series = [{"series": name, "values": values} for name, values in (HEALTHY | changes).items()]
    case = {"interval": "1m", "input_series": series, "promql_expr_test": [firing]}
    (tmp_path / "rules.yaml").write_text(json.dumps(rules))
    (tmp_path / "test.yaml").write_text(json.dumps({"rule_files": ["rules.yaml"], "tests": [case]}))
    done = subprocess.run(
        [program("promtool"), "test", "rules", "test.yaml"], cwd=tmp_path, capture_output=True, text=True
    )
    assert not done.returncode, done.stdout + done.stderr


def test_every_alert_has_a_fault(rules):
    assert {rule["alert"] for rule in rules["groups"][0]["rules"]} == {
        alert for alert, _, _ in FAULTS if alert
    }
