"""Runs an installed `sp-portal demo` away from the checkout: it must harvest and serve styled pages."""

import re
import subprocess
import sys
from urllib.request import Request, urlopen


def get(url: str, language: str = "en") -> str:
    with urlopen(Request(url, headers={"Accept-Language": language}), timeout=60) as reply:
        return reply.read().decode()


with subprocess.Popen([sys.argv[1], "demo", "--port", "0"], cwd="/", stdout=subprocess.PIPE, text=True) as demo:
    try:
        address = next(found[0] for line in demo.stdout or () if (found := re.search(r"http://[\d.:]+", line)))
        page = get(f"{address}/search?q=coral")
        assert "Tidewater" in page
        assets = re.findall(r'"(/static/[^"]+)"', page + get(f"{address}/admin/login/"))
        assert assets
        assert all(get(address + path) for path in assets if path.endswith((".css", ".js")))
        assert "搜索" in get(address, "zh-hans")
    finally:
        demo.terminate()
print("The wheel harvests and serves.")
