"""A Hugging Face cache of the tests' own, with no hub behind it."""

import shutil

from tagbag.features import pretrained


class HubCache:
    def __init__(self, root):
        self.name = f"tests/{root.name.strip('_')}"
        self.folder = root / f"models--{self.name.replace('/', '--')}"

    def publish(self, commit, files):
        """Make ``files`` the main branch, as a newer download would."""
        shutil.copytree(files, self.folder / "snapshots" / commit)
        (self.folder / "refs").mkdir(exist_ok=True)
        (self.folder / "refs" / "main").write_text(commit)
        pretrained._hub_config.cache_clear()
