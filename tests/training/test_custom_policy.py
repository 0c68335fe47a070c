"""The policy here is the one that docs/policies.md shows."""

import re
import runpy
import sys
from pathlib import Path

import pytest
from policy_checks import assert_keeps_the_contract, trained, untrained

import unbraid
from unbraid.training import Policy, register_policy
from unbraid.training.policies import registry

PAGE = (Path(__file__).parents[2] / "docs/policies.md").read_text("utf-8")
EXAMPLE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
STAGE = 'kind = "reinforce"\nsteps = 5\nlearning_rate = 0.1\nbaseline = "swap"\ncrop = 50'


def forget_policies():
    registry._registered.clear()
    registry._installed.cache_clear()
    sys.modules.pop("my_package", None)


@pytest.fixture
def example(tmp_path):
    (tmp_path / "example.py").write_text(EXAMPLE)
    yield runpy.run_path(str(tmp_path / "example.py"))
    forget_policies()


@pytest.fixture
def folder(example, tiny_encoder, tiny_corpus, tmp_path):
    policy = f'kind = "nearby"\nencoder = "{tiny_encoder}"\nwindow = 6'
    return trained(tmp_path, tiny_corpus, policy, STAGE)


def test_the_example_keeps_the_contract(example, tiny_encoder):
    assert_keeps_the_contract(untrained(example["NearbySettings"](str(tiny_encoder), 6, 1.0)))


def test_a_registered_policy_is_trained_saved_and_loaded(example, folder):
    policy = unbraid.load_model(folder).scorer
    assert isinstance(policy, example["Nearby"])
    assert policy.bonus > 0.1


def test_a_folder_loads_only_once_its_policy_is_installed(
    folder, tiny_corpus, tmp_path, monkeypatch, cli
):
    forget_policies()
    command = "split", tiny_corpus / "dev/c.ascii.txt", "--model", folder
    status, _, error = cli(*command)
    assert status == 2
    assert "'nearby', is not installed" in error

    site = tmp_path / "site"
    (site / "mine-1.dist-info").mkdir(parents=True)
    (site / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (site / "mine-1.dist-info/entry_points.txt").write_text(
        "[unbraid.policies]\nnearby = my_package:Nearby\n"
    )
    (site / "my_package.py").write_text(EXAMPLE.replace("@register_policy\n", ""))
    monkeypatch.syspath_prepend(site)
    forget_policies()
    status, output, _ = cli(*command)
    assert (status, len(output.splitlines())) == (0, 300)


def test_a_recipe_is_checked_against_the_policys_own_settings(example, tiny_corpus, tmp_path):
    with pytest.raises(unbraid.UnbraidError, match=r"unknown field `malus` - at `\$\.policy`"):
        trained(tmp_path, tiny_corpus, 'kind = "nearby"\nmalus = 1', STAGE)


def test_a_policy_without_settings_of_its_own_is_refused():
    with pytest.raises(unbraid.UnbraidError, match="annotate `settings`"):
        register_policy(type("Bare", (Policy,), {}))
