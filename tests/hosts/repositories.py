"""Bare repositories, made with few processes."""

import subprocess


def commit_to(folder, files, branch="main"):
    """Add a commit that holds just these files. With None, the repository is only made."""
    if is_new := not folder.exists():
        for name in ("objects", "refs"):
            (folder / name).mkdir(parents=True)
        (folder / "HEAD").write_text("ref: refs/heads/main\n")
        (folder / "config").write_text("[core]\nbare = true\n")
    if files is None:
        return
    script = f"commit refs/heads/{branch}\ncommitter A <a@example.test> now\ndata 6\nChange\n"
    if not is_new and (folder / "refs/heads" / branch).exists():
        script += f"from refs/heads/{branch}^0\ndeleteall\n"
    for path, text in files.items():
        script += f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n"
    command = ["git", "--git-dir", folder, "fast-import", "--quiet", "--date-format=now"]
    subprocess.run(command, input=script.encode(), check=True)
