import json
import os
import subprocess
import sys

from tests.support.scenario import write_scenario


def test_it_works_where_no_cache_can_be_written(tmp_path):
    """A file stands where each cache folder would be, which stops even root. numba may look only there."""
    (blocked := tmp_path / "blocked").touch()
    caches = {
        name: str(blocked / "cache") for name in ("HOTSTOVE_CACHE", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    }
    environment = {
        **os.environ,
        **caches,
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator,UserWideCacheLocator",
    }
    command = [sys.executable, "-m", "hotstove", "optimize", write_scenario(tmp_path), "--json"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["status"] == "optimal"
