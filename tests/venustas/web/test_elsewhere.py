"""The pages from a second browser and another machine, and a server that is stopped at work."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from itertools import count

import httpx
import psutil
import pytest
from web_fixtures import eventually, program, searched_study, serve  # noqa: F401
from websockets.sync.client import connect

from venustas.web.guard import STUDY_HEADER

# ruff: noqa: F811

_QUIET_FIREFOX = {  # so that it asks nothing of any other host
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
_VOTER = """
import json, sys, httpx
link, study = sys.argv[1:]
address = link.partition("?")[0]
client = httpx.Client(base_url=address, follow_redirects=True, trust_env=False, timeout=60)
seen = [client.get("/").status_code, client.get(link).status_code]
client.headers["venustas-study"] = study
pair = client.get("/api/questions").json()[0]
vote = {key: pair[key] for key in ("left", "right", "source")}
vote |= {"id": "v1", "winner": "left", "voter": "Bo"}
seen.append(client.get(pair["pictures"][0]).status_code)
seen.append(client.post("/api/votes", json=vote).status_code)
print(json.dumps(seen + [client.get("/setup").status_code]))
"""


@contextmanager
def running(*words, **options):
    with subprocess.Popen(list(map(str, words)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def server(folder, *options):
    return sys.executable, "-m", "venustas", "serve", folder.path, "--port=0", "--json", *options


@contextmanager
def firefox(profile):
    """Yields a function that opens an address or runs a script, through WebDriver BiDi."""
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in _QUIET_FIREFOX.items())
    (profile / "user.js").write_text("\n".join(lines))
    words = "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"
    options = {"stderr": subprocess.PIPE, "env": os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}}
    with running(program("firefox-esr", "firefox"), *words, **options) as process:
        address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))[0]
        with connect(f"{address}/session", proxy=None, max_size=None) as socket:
            numbers, faults = count(), []

            def call(method, **params):
                socket.send(
                    json.dumps({"id": (n := next(numbers)), "method": method, "params": params})
                )
                while (answer := json.loads(socket.recv(60))).get("id") != n:
                    if answer.get("params", {}).get("type") == "javascript":
                        faults.append(answer["params"]["text"])
                return answer["result"]

            call("session.new", capabilities={})
            call("session.subscribe", events=["log.entryAdded"])
            tab = call("browsingContext.getTree")["contexts"][0]["context"]

            def do(text):
                if text.startswith("http"):
                    return call("browsingContext.navigate", context=tab, url=text, wait="complete")
                script = f"(($) => {text})((selector) => document.querySelector(selector))"
                done = call(
                    "script.evaluate", expression=script, target={"context": tab}, awaitPromise=True
                )
                return done["result"].get("value")

            yield do
            assert not faults


def test_firefox_votes_stars_edits_turns_and_sets_up(serve, tmp_path_factory, tmp_path):
    web = serve(searched_study(tmp_path_factory))
    form = web.folder.forms.ids()[0]
    with firefox(tmp_path) as do:
        do(web.url)
        eventually(lambda: do("$('#left').ariaDisabled") == "false")
        do("$('#left').click()")
        eventually(web.folder.votes.standing)

        do(f"{web.url}/browse")
        do(f"{web.url}/form?id={form}")
        do("$('h1 .star').click()")
        eventually(web.folder.forms.starred)
        do("$('#viewer').dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowLeft'}))")
        # With WebGL or, where this Firefox has none, by the server's pictures.
        eventually(lambda: do("$('.moved') !== null || $('#picture').src.includes('azimuth=55')"))
        do("history.back()")
        eventually(lambda: do(f"$('.forms .star[data-id={form}]')?.ariaPressed") == "true")

        do(f"{web.url}/edit?id={form}")
        eventually(lambda: do("$('#picture').dataset.id") == form)
        do("Object.assign($('.master input'), {value: 40}).dispatchEvent(new Event('change'))")
        do("$('#save').click()")
        (edited,) = eventually(lambda: web.folder.forms.ids("edited"))
        eventually(lambda: do("$('#picture').dataset.id") == edited)

        for path, part in (("search", "#winners"), ("make", "#viewer"), ("setup", "#samples img")):
            do(f"{web.url}/{path}")
            eventually(lambda part=part: do(f"$('{part}') !== null"))


def test_a_colleague_on_another_machine_can_vote_and_no_more(tmp_path_factory):
    """Each machine is a network namespace of this test's own, and a virtual cable joins the two."""
    needed = all(map(shutil.which, ("unshare", "nsenter", "ip")))
    cable = "ip link add here type veth peer name there"
    if not needed or subprocess.run(["unshare", "-rn", *cable.split()]).returncode:
        pytest.skip("this machine allows no network namespaces")
    folder, piped = searched_study(tmp_path_factory), {"stdout": subprocess.PIPE}

    def inside(machine):
        return "nsenter", "--preserve-credentials", "-U", "-n", "-t", str(machine.pid)

    with ExitStack() as stack:
        waiting = "sh", "-c", "echo; exec sleep 600"
        host = stack.enter_context(running("unshare", "-rn", *waiting, **piped))
        host.stdout.readline()
        guest = stack.enter_context(running(*inside(host), "unshare", "-n", *waiting, **piped))
        guest.stdout.readline()
        for machine, commands in (
            (host, f"{cable} netns {guest.pid}"),
            (host, "ip addr add 192.0.2.1/24 dev here; ip link set here up"),
            (guest, "ip addr add 192.0.2.2/24 dev there; ip link set there up"),
        ):
            subprocess.run([*inside(machine), "sh", "-ec", commands], check=True)

        def from_the_guest(code, *words):
            command = [*inside(guest), sys.executable, "-c", code, *words]
            return subprocess.run(command, capture_output=True, text=True)

        shared = stack.enter_context(running(*inside(host), *server(folder, "--share"), **piped))
        (link,) = json.loads(shared.stdout.readline())["shares"]
        assert link.startswith("http://192.0.2.1:")
        assert json.loads(from_the_guest(_VOTER, link, folder.token).stdout) == [
            403,
            200,
            200,
            200,
            403,
        ]
        assert folder.votes.counts() == {"Bo": 1}
        shared.kill()

        subprocess.run([*inside(host), "ip", "link", "set", "lo", "up"], check=True)
        private = stack.enter_context(running(*inside(host), *server(folder), **piped))
        port = json.loads(private.stdout.readline())["port"]
        knock = f"import socket; socket.create_connection(('192.0.2.1', {port}), 10)"
        assert "ConnectionRefusedError" in from_the_guest(knock).stderr


def test_stopping_the_server_during_a_solid_is_quiet_and_leaves_nothing(tmp_path_factory):
    folder, piped = searched_study(tmp_path_factory), subprocess.PIPE
    order = {"form": folder.forms.ids()[0], "product": "print", "suffix": ".stl"}
    with running(*server(folder), stdout=piped, stderr=piped) as process:
        url, headers = json.loads(process.stdout.readline())["url"], {STUDY_HEADER: folder.token}
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as client:
            client.post("/api/make", json=order | {"options": {"size": "200mm"}}).raise_for_status()
        (worker,) = eventually(psutil.Process(process.pid).children)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode == 0
    assert not worker.is_running() and not list(folder.path.glob(".venustas-*"))
