"""The real command: killed, out of room, at a deadline, and behind nginx as the manual sets it up."""

import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
import requests
import trustme
from school import LECTURE, blattwerk
from visitors import OPEN, Fields, links, served

from blattwerk.background import Busy, Worker

pytestmark = pytest.mark.slow
MANUAL = Path(__file__).parents[3] / "docs" / "site.md"


class Student:
    def __init__(self, link, **options):
        self.session, self.options = requests.Session(), options | {"timeout": 120}
        self.address = f"{self.session.get(link, **self.options).url}b"
        self.form = Fields(self.session.get(self.address, **self.options).text).values

    def post(self, **fields):
        with self.session:
            form = {name: value for name, value in self.form.items() if not name.startswith("seen-")}
            return self.session.post(self.address, form | fields, **self.options)


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    raise AssertionError("It never happened.")


def test_no_hand_in_with_a_receipt_is_lost_to_kill_9(school):
    receipts = {id: [] for id in ("s1", "s2", "s3")}

    def hand_in(id, student):
        with suppress(requests.RequestException):
            for answer in count(1):
                if "/receipts/" in (url := student.post(q1_variance=answer).url):
                    receipts[id].append((answer, url[-12:]))

    with served(school) as server, ThreadPoolExecutor() as pool:
        addresses = links(school, server.address)
        for id in receipts:
            pool.submit(hand_in, id, Student(addresses[id]))
        try:
            wait_for(lambda: all(len(each) >= 3 for each in receipts.values()))
        finally:
            server.kill()
    # `served` has read the output to its end, so no worker has outlived the server.
    results = school.grade().results
    assert not results.problems
    for id, given in receipts.items():
        assert all(any(code in file.file for file in results.files) for _, code in given)
        assert int(results.students[id].parts["q1_variance"].answer) >= given[-1][0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a running process's files")
def test_without_room_there_is_no_receipt_and_with_room_it_goes_on(school):
    import resource

    with served(school) as server:
        student = Student(links(school, server.address)["s1"])
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (2000, resource.RLIM_INFINITY))
        refused = student.post(q1_variance="4711")
        assert refused.status_code == 507
        assert 'value="4711"' in refused.text
        assert not [path for path in (school.root / "submissions").rglob("*") if path.is_file()]
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert "This hand-in counts" in student.post(q1_variance="4711").text

        second = blattwerk("serve", "--port", 0, cwd=school.root)
        assert (second.returncode, "already being served" in second.stderr) == (2, True)

        # With no visitor, the server's own clock collects a draft.
        Student(links(school, server.address)["s2"]).post(q1_variance="1", action="save")
        school.set(f"{OPEN}due = 2021-01-01\n{LECTURE}")
        wait_for(lambda: list(school.root.glob("submissions/b/site/s2/*-draft-*")))
    assert server.returncode == 0
    assert "the deadline collected their draft: s2." in blattwerk("grade", "b", cwd=school.root).stdout


def test_a_worker_that_hangs_is_replaced():
    worker = Worker(60, 1)
    try:
        assert worker.call(abs, -1) == 1
        worker._seconds = 0.05
        with pytest.raises(Busy):
            worker.call(time.sleep, 60)
        worker._seconds = 60
        assert worker.call(abs, -2) == 2
    finally:
        worker.close()


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx on PATH")
def test_behind_nginx_the_site_has_tls_and_no_log_has_a_token(school, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(tmp_path / "site.pem")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (block,) = re.findall(r"(?ms)^```nginx\n(.*?)^```", MANUAL.read_text(encoding="utf-8"))
    block = re.sub(r"/etc/ssl/\S+;", f"{tmp_path}/site.pem;", block).replace("443", f"127.0.0.1:{port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    own = (
        "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
        + f"access_log {tmp_path}/access.log;"
    )
    command = ["nginx", "-c", tmp_path / "nginx.conf", "-e", tmp_path / "error.log"]
    addresses = links(school, f"https://localhost:{port}")
    with served(school) as server:
        block = block.replace("http://127.0.0.1:8000", server.address)
        main = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ {own} {block} }}"
        (tmp_path / "nginx.conf").write_text(main, encoding="utf-8")
        with subprocess.Popen(command) as nginx:
            try:
                wait_for((tmp_path / "pid").exists)
                student = Student(addresses["s1"], verify=str(trusted))
                assert all(cookie.secure for cookie in student.session.cookies)
                student.options["headers"] = {"Origin": f"https://localhost:{port}"}
                assert "This hand-in counts" in student.post(q1_variance="8/3").text
                server.terminate()
                server.wait()
                assert requests.get(addresses["s2"], verify=str(trusted), timeout=60).status_code == 502
            finally:
                nginx.terminate()
    logs = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("*.log"))
    assert "/sheets/b" in logs
    assert not any(link[-32:] in logs + server.log for link in addresses.values())
