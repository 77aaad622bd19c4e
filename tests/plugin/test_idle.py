import json
import subprocess
import sys

SESSION = """
import json, sys
sockets = []
sys.addaudithook(lambda event, _: event in WATCHED and sockets.append(event))
import pytest
code = pytest.main(["-q", *sys.argv[1:]])
print(json.dumps({"code": code, "modules": list(sys.modules), "sockets": sockets}))
"""
WATCHED = ("socket.__new__", "socket.connect", "socket.getaddrinfo", "subprocess.Popen")


def test_an_unused_plugin_imports_nothing_heavy_and_opens_no_connection(pytester, monkeypatch):
    # Other installed plugins may load what they like, and would hide what ours does.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile("def test_unrelated(): assert 1 + 1 == 2")
    pytester.makepyprojecttoml("[tool.factmorph]\nnot-read = 1")

    def session(*arguments):
        command = [sys.executable, "-c", f"WATCHED = {WATCHED}{SESSION}", *arguments]
        return json.loads(subprocess.check_output(command, text=True).splitlines()[-1])

    without, idle = session(), session("-p", "factmorph")
    added = set(idle["modules"]) - set(without["modules"])
    assert (idle["code"], idle["sockets"]) == (0, [])
    assert {name for name in added if name.partition(".")[0] not in sys.stdlib_module_names} == {
        "factmorph",
        "factmorph.errors",
        "factmorph.pytest_plugin",
        "factmorph.shell",
        "lazy_loader",
    }
