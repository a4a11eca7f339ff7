"""What the page's script does, without a browser."""

import csv
import io
import zipfile
from urllib.parse import quote

from asd_vam.reports.clinic import Clinic
from asd_vam.web.app import create_app
from asd_vam.web.days import Days


class PageClient:
    def __init__(self, models, clinic=None):
        self.days = Days(clinic or Clinic())
        self.http, self.language = create_app(models, self.days).test_client(), "en"
        self.token = self.http.post("/api/begin").json["token"]
        self.change("GET", "day")

    def request(self, method, path, headers=None, **options):
        headers = {"X-Day": self.token, **(headers or {})}
        return self.http.open(f"/api/{path}?language={self.language}", method=method, headers=headers, **options)

    def change(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.status_code == 200, response.json
        self.day = response.json
        if any(child["stage"] == "working" for child in self.day["children"]):
            self.change("POST", "work")
        return self

    def choose(self, file_name, site=""):
        (model,) = (model for model in self.day["models"] if model["file"].startswith(file_name))
        return self.change("PUT", "model", json={"model": model["key"], "site": site})

    def add(self, file_name, content):
        return self.change("POST", "files", data=content, headers={"X-File-Name": quote(file_name)})

    def child(self, id):
        return next(child for child in self.day["children"] if child["id"] == id)

    def path(self, id):
        return f"children/{self.child(id)['key']}"

    def screen(self, id, **details):
        self.change("PUT", f"{self.path(id)}/details", json=details)
        return self.change("POST", f"{self.path(id)}/ask")

    def stages(self):
        return {child["id"]: child["stage"] for child in self.day["children"]}

    def download_all(self):
        """The archive, and the rows of its table."""
        archive = zipfile.ZipFile(io.BytesIO(self.request("POST", "reports").data))
        self.change("GET", "day")
        return archive, list(csv.DictReader(io.StringIO(archive.read("results.csv").decode("utf-8-sig"))))
